"""The commands, at a usual size and at ten times that:  python -m bench.commands"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import pyreadstat

import twowave
from bench.core import FORECASTS, cohort
from bench.timing import alternating, heading, row
from twowave.study import chain

ROOT = Path(__file__).resolve().parents[2]
SIZES = (500, 5000)


def call(*command, status=0):
    path = str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        list(map(str, command)), cwd=ROOT, capture_output=True, env=os.environ | {"PATH": path}
    )
    assert done.returncode == status, done.stderr.decode()


def once(*command, status=0):
    return alternating([partial(call, *command, status=status)], 1)[0]


def reports(scratch):
    def stock():
        for name, link in chain.CHAIN.items():
            notebook, lock = scratch / link.notebook, f"params/{name}/lock.yaml"
            out = ["-p", "out", scratch / "stock"]
            call("papermill", f"notebooks/{link.notebook}", notebook, "-f", lock, *out)
            call("jupyter", "nbconvert", "--to", "html", notebook)

    plans = [chain.plan_path(ROOT, name) for name in chain.CHAIN]
    three = partial(call, "twowave", "run", *plans, "--out", scratch / "three")
    whole = partial(call, "twowave", "run", "--out", scratch / "whole")
    slow, fast, everything = alternating([stock, three, whole], 3)
    for name in chain.CHAIN:
        one, other = (scratch / way / name / "result.json" for way in ("stock", "three"))
        assert one.read_bytes() == other.read_bytes()
    heading("The study", "work", "seconds", "ratio")
    row("three reports by `papermill` and `jupyter nbconvert`", slow, "")
    row("three reports by `twowave run`", fast, f"{slow / fast:.1f}x faster")
    page = everything - fast
    row("the sensitivity page, in addition", page, f"{page / fast:.1f}x the three reports")
    row("`twowave --help`", once("twowave", "--help"), "")
    shutil.copytree(ROOT / "params", scratch / "params")
    changed = chain.plan_path(scratch, "persistence")
    changed.write_text(changed.read_text() + "\n")
    row("a refusal by a hash guard", once("twowave", "run", changed, status=2), "")


def write(scratch, n, suffix):
    x, y = cohort(n)
    table = pd.DataFrame({"id": [f"p{case}" for case in range(n)], "pre": x, "post": y})
    table = table.assign(**{f"item{k}": x.round() for k in range(20)})
    writers = {
        "csv": partial(table.to_csv, index=False),
        "xlsx": partial(table.to_excel, index=False),
        "sav": partial(pyreadstat.write_sav, table),
        "dta": partial(pyreadstat.write_dta, table),
    }
    writers[suffix](path := scratch / f"{n}.{suffix}")
    return path


def new(folder, data):
    columns = ["--id", "id", "--baseline", "pre", "--followup", "post"]
    return once("twowave", "new", folder, "--data", data, *columns, "--floor", 0)


def features(scratch, n):
    for suffix in ("csv", "xlsx", "sav", "dta"):
        yield f"`new` from .{suffix}", new(scratch / f"{suffix}{n}", write(scratch, n, suffix))
    plan, data = scratch / f"csv{n}" / "plan.yaml", scratch / f"{n}.csv"
    one, other = scratch / f"one{n}", scratch / f"other{n}"
    yield "`lock`", once("twowave", "lock", plan)
    yield "`run`", once("twowave", "run", plan, "--out", one)
    yield "`predict`, for as many new cases", once("twowave", "predict", plan, data)
    flags = ["--sensitivity", "--seed", 2, "--out", other]
    yield "`run --sensitivity`", once("twowave", "run", plan, *flags)
    yield "`diff`", once("twowave", "diff", one, other, status=1)


def large_report(scratch, n=50_000):
    def core():
        scores = {name: twowave.evaluate(*cohort(n), name, floor=0) for name in FORECASTS}
        pairs = [(a.crps, b.crps) for a, b in itertools.combinations(scores.values(), 2)]
        pairs += [
            (scores["raw"][s], scores["linear"][s]) for s in ("absolute_error", "interval_score")
        ]
        twowave.compare_many(pairs, seed=1)

    new(scratch / "large", write(scratch, n, "csv"))
    call("twowave", "lock", plan := scratch / "large" / "plan.yaml")
    whole, inside = alternating([partial(call, "twowave", "run", plan), core], 1)
    size = (scratch / "large/rendered/large/report.html").stat().st_size
    heading("A large report", "cases", "seconds", "share in the core", "page (KB)")
    row(f"{n:,}", whole, f"{inside / whole:.0%}", size // 1000)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        reports(Path(folder))
        heading("A user's cohort, 23 columns (s)", "command", *(f"{n:,} cases" for n in SIZES))
        for times in zip(*(features(Path(folder), n) for n in SIZES), strict=True):
            row(times[0][0], *(seconds for _, seconds in times))
        large_report(Path(folder))
