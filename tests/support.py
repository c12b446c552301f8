"""Running twowave as a user does, on scratch copies."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from msgspec.structs import replace

from twowave.analysis import forecasting, session
from twowave.analysis.provenance import Provenance
from twowave.analysis.run import Run
from twowave.cohorts.cohort import Cohort
from twowave.commands.cli import main
from twowave.plans import locks
from twowave.plans import plan as plans

ROOT = Path(__file__).resolve().parents[1]
RENDERED = ROOT / "rendered"
TRAIN = ROOT.parent / "shared" / "study" / "train.csv"
PLANS = ("persistence", "decomposition", "shrinkage")


def needs(present, reason):
    """Skip without it, except in CI, where its absence is a failure."""
    return pytest.mark.skipif(not present and not os.environ.get("CI"), reason=reason)


needs_text = needs(TRAIN.exists(), "the benchmark's train.csv is not in ../shared/study")


class Folder:
    """A working directory. If it is a copy of the project, its own lib/ is what runs."""

    def __init__(self, path):
        self.path = path
        # Whether a progress bar shows depends on the machine's speed, and tests read exact output.
        self.environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(["lib", str(ROOT / "lib")]),
            "TQDM_DISABLE": "1",
        }

    def __truediv__(self, name):
        return self.path / name

    def start(self, *arguments, module="twowave", **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(command, cwd=self.path, env=self.environment, **pipes, **options)

    def run(self, *arguments, status=0, module="twowave"):
        process = self.start(*arguments, module=module)
        out, error = process.communicate()
        assert process.returncode == status, error
        return out + error

    def refuses(self, *arguments):
        """The one line of the refusal, having checked that it changed no file."""
        before = snapshot(self.path)
        process = self.start(*arguments)
        _, error = process.communicate()
        assert process.returncode == 2, error
        assert error.startswith("twowave: ") and error.count("\n") == 1, error
        assert snapshot(self.path) == before
        return error

    def edit(self, name, old, new):
        text = (self / name).read_text("utf-8")
        assert old in text
        (self / name).write_text(text.replace(old, new, 1), "utf-8")

    @contextmanager
    def notebook(self, name):
        notebook = nbformat.read(self / "notebooks" / name, 4)
        yield notebook
        nbformat.write(notebook, self / "notebooks" / name)

    @contextmanager
    def behind_the_hash(self, name):
        """Change a file and forge its hash in the locks, to reach the guards that come after."""
        before = locks.file_sha256(self / name)
        yield self / name
        for lock in (self / "params").glob("*/lock.yaml"):
            lock.write_text(lock.read_text().replace(before, locks.file_sha256(self / name)))


def copy_project(path):
    for name in ("lib", "notebooks", "params", "rendered"):
        shutil.copytree(ROOT / name, path / name)
    return Folder(path)


def snapshot(folder):
    files = [p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def result(folder):
    return json.loads((folder / "result.json").read_text("utf-8"))


def page(folder):
    return (folder / "report.html").read_text("utf-8")


def people(n=40, slope=0.6, seed=0):
    random = np.random.default_rng(seed)
    pre = random.normal(50, 10, n).round(1)
    post = (50 + slope * (pre - 50) + random.normal(0, 6, n)).round(1)
    return pd.DataFrame({"id": [f"{case + 1:03d}" for case in range(n)], "pre": pre, "post": post})


def twowave(*arguments):
    """A command in this process, for those that start no kernel."""
    return main(list(map(str, arguments)))


def new(folder, data, *options, baseline="pre", followup="post"):
    columns = ["--baseline", baseline, "--followup", followup]
    return twowave("new", folder, "--data", data, *columns, *options)


def locked(path, table, *options):
    """The path of a locked plan for `table`, in path/trial."""
    table.to_csv(path / "data.csv", index=False)
    assert new(path / "trial", path / "data.csv", "--id", "id", *options) == 0
    assert twowave("lock", path / "trial/plan.yaml") == 0
    return path / "trial/plan.yaml"


def edit(path, old, new):
    Folder(path.parent).edit(path.name, old, new)


def opened(plan, **parameters):
    """A locked plan as its notebook would have it, with no kernel."""
    return session.begin({"plan_file": plan, **parameters})


def scored(plan, **parameters):
    """Write a plan's result and audit where `run` would, and return the run."""
    run = opened(plan, out=plan.parent / "rendered", **parameters)
    run.finish()
    return run


def run_of(x, y, clusters=None, columns=None, resamples=499, **changes):
    """A run on those waves, under the sample plan with some keys changed."""
    file = ROOT / "tests/format_1/plan.yaml"
    defaults = {"floor": None, "ceiling": None, "interval": "refitted", "resamples": resamples}
    plan = replace(plans.load(file), **defaults | changes)
    ids, waves = list(map(str, range(len(x)))), np.array([x, y], float)
    lock = replace(locks.load(file, locks.Lock), seed=1, resamples=resamples)
    cohort = Cohort(ids, *waves, clusters, columns or {})
    return Run(plan, cohort, forecasting.forecasts(plan), Provenance(lock=lock))


def related(n, slope, seed=0, noise=1.0):
    x, error = np.random.default_rng(seed).normal(size=(2, n))
    return x, slope * x + noise * error


def words(html):
    return Markup(html).striptags()
