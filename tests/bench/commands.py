"""The commands, as a plain `pip install` has them:  python -m bench.commands

It installs this checkout, and the last release from Git, each in an environment of its own.
"""

import os
import subprocess
import sys
import tempfile
import time
import venv
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from bench.covariates import cohort
from bench.timing import alternating, heading, row
from twowave.study import chain

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "ef80842"
COLUMNS = ["--id", "id", "--baseline", "pre", "--followup", "post", "--floor", 0]
COVARIATES = [f"--covariate={name}" for name in ("arm", "z0", "z1", "z2", "z3")]


class Install:
    def __init__(self, folder, source):
        venv.create(folder, with_pip=True)
        self.bin = folder / "bin"
        self("pip", "install", "--quiet", "--constraint", ROOT / "requirements.txt", source)

    def __call__(self, program, *arguments, status=0):
        """Seconds, and the peak memory of the largest process, in MiB."""
        environment = os.environ | {"PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}"}
        environment.pop("PYTHONPATH", None)
        command, start = [self.bin / program, *map(str, arguments)], time.perf_counter()
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log)
            _, code, usage = os.wait4(process.pid, 0)
            log.seek(0)
            assert os.waitstatus_to_exitcode(code) == status, log.read().decode()
        return time.perf_counter() - start, usage.ru_maxrss >> (
            20 if sys.platform == "darwin" else 10
        )

    def plan(self, folder, data, *options):
        self("twowave", "new", folder, "--data", data, *COLUMNS, *options)
        return folder / "plan.yaml"


def write(scratch, n):
    x, y, z = cohort(n)
    table = pd.DataFrame(z[:, :4]).add_prefix("z").assign(pre=x, post=y)
    table = table.assign(id=[f"p{case}" for case in range(n)], arm=np.where(z[:, 4] > 0, "a", "b"))
    table.to_csv(path := scratch / f"{n}.csv", index=False)
    return path


def study(now, scratch):
    def stock():
        for name, link in chain.CHAIN.items():
            notebook, lock = scratch / link.notebook, f"params/{name}/lock.yaml"
            out = ["-p", "out", scratch / "stock"]
            now("papermill", f"notebooks/{link.notebook}", notebook, "-f", lock, *out)
            now("jupyter", "nbconvert", "--to", "html", notebook)

    plans = [chain.plan_path(ROOT, name) for name in chain.CHAIN]
    slow, fast = alternating(
        [stock, partial(now, "twowave", "run", *plans, "--out", scratch / "3")], 5
    )
    for name in chain.CHAIN:
        one, other = (scratch / way / name / "result.json" for way in ("stock", "3"))
        assert one.read_bytes() == other.read_bytes()
    heading("The study's three reports", "papermill and nbconvert (s)", "twowave run (s)", "ratio")
    row(slow, fast, f"{slow / fast:.1f}x")


def against_release(now, before, scratch):
    heading("A new plan's run", "cases", "0.2.0 (s)", "now (s)", "ratio")
    for n in (400, 4000, 100_000):
        data, runs = write(scratch, n), []
        for k, way in enumerate((before, now)):
            plan = way.plan(scratch / f"{k}-{n}", data, *COVARIATES)
            way("twowave", "lock", plan)
            runs.append(partial(way, "twowave", "run", plan))
        old, new = alternating(runs, 3)
        row(f"{n:,}", old, new, f"{new / old:.2f}")


def growth(now, scratch):
    heading("`lock` and `run`", "cases", "seconds", "peak (MiB)")
    for n in (100_000, 1_000_000):
        plan = now.plan(scratch / f"large{n}", write(scratch, n), *COVARIATES)
        seconds, peaks = zip(*(now("twowave", step, plan) for step in ("lock", "run")), strict=True)
        row(f"{n:,}", sum(seconds), max(peaks))


def features(now, scratch, n):
    data, folder = write(scratch, n), scratch / f"features{n}"
    plan, other = folder / "plan.yaml", scratch / f"other{n}"
    parameters = ["-p", "plan_file", plan, "-p", "out", other]
    for name, command in {
        "`new`": ["twowave", "new", folder, "--data", data, *COLUMNS, *COVARIATES],
        "`lock`": ["twowave", "lock", plan],
        "`run`": ["twowave", "run", plan],
        "`check`": ["twowave", "check", plan],
        "`predict`, for as many new cases": ["twowave", "predict", plan, data],
        "the report by papermill": [
            "papermill",
            "notebooks/cohort.ipynb",
            scratch / "a.ipynb",
            *parameters,
        ],
        "`diff`": ["twowave", "diff", folder / "rendered", other],
        "`run --sensitivity`": ["twowave", "run", plan, "--sensitivity"],
    }.items():
        yield name, now(*command)[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        subprocess.run(["git", "archive", "-o", scratch / "old.zip", RELEASE], cwd=ROOT, check=True)
        now, before = Install(scratch / "now", ROOT), Install(scratch / "old", scratch / "old.zip")
        study(now, scratch)
        sizes = (400, 4000, 100_000)
        heading("Five covariates (s)", "command", *(f"{n:,} cases" for n in sizes))
        for times in zip(*(features(now, scratch, n) for n in sizes), strict=True):
            row(times[0][0], *(seconds for _, seconds in times))
        against_release(now, before, scratch)
        growth(now, scratch)
