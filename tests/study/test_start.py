"""Each guard stops a run with one message, and leaves every file as it was."""

import os
import signal
import subprocess
import sys

import nbformat
import psutil
import pytest

from support import RENDERED, snapshot
from twowave.errors import Refusal
from twowave.plans import locks
from twowave.study import chain, start

COUNTS, INHERITED = "params/data/counts.csv", "params/data/source_form_audit.csv"
AUDIT = "rendered/decomposition/audit.csv"
SECOND = ["run", "params/decomposition/plan.yaml"]
SHRINK = ["notebooks/3_shrinkage.ipynb", "out.ipynb", "-f", "params/shrinkage/lock.yaml"]


def refusal(project, plan):
    """What that plan's first cell says, with no kernel."""
    with pytest.raises(Refusal) as caught:
        start.begin(plan, {"root": project.path})
    return str(caught.value)


@pytest.mark.parametrize(
    ("file", "old", "new", "plan"),
    [
        ("params/shrinkage/plan.yaml", "seed: 20261003", "seed: 1", "shrinkage"),
        ("params/persistence/plan.yaml", "level: 0.8", "level: 0.9", "decomposition"),
        (COUNTS, "train_0001,92", "train_0001,93", "persistence"),
        (INHERITED, "17.635670", "17.635671", "persistence"),
        (AUDIT, "17.635670", "17.635671", "shrinkage"),
        ("lib/twowave/core/scores.py", "2 * loss", "3 * loss", "shrinkage"),
        ("lib/twowave/study/inputs.py", "NEIGHBOURS = 30", "NEIGHBOURS = 9", "persistence"),
        ("lib/twowave/study/benchmark.py", "casefold", "lower", "persistence"),
        ("notebooks/2_decomposition.ipynb", "2 * y.std()", "3 * y.std()", "shrinkage"),
    ],
)
def test_a_changed_file(project, file, old, new, plan):
    project.edit(file, old, new)
    message = project.refuses("run", f"params/{plan}/plan.yaml")
    assert f"{file} has changed: its SHA-256 is" in message


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [rows[1], rows[0], *rows[2:]], "train_0002 stands where train_0001 belongs"),
        (lambda rows: rows[:-1], "train_0150 is missing"),
        (lambda rows: [*rows, rows[0]], "train_0001 is repeated"),
        (lambda rows: [*rows, "dev_0001,1,1,1,1"], "dev_0001 is not a training case"),
        (lambda rows: ["train_0001,-92,57,21,62", *rows[1:]], "train_0001 is a negative count"),
        (lambda rows: ["train_0001,92,57,21,62.5", *rows[1:]], "train_0001 is a fractional count"),
        (lambda rows: ["train_0001,92,inf,21,62", *rows[1:]], "train_0001 is not a finite number"),
    ],
    ids=["reordered", "missing", "repeated", "foreign", "negative", "fractional", "non-finite"],
)
def test_bad_cases(project, change, cause):
    with project.behind_the_hash(COUNTS) as path:
        header, *rows = path.read_text().splitlines()
        path.write_text("\n".join([header, *change(rows)]) + "\n")
    message = refusal(project, "decomposition")
    assert COUNTS in message and cause in message
    if cause.endswith("belongs"):  # the others take the same way to the terminal
        assert project.refuses(*SECOND) == f"twowave: {message}\n"


@pytest.mark.parametrize(
    ("old", "new"), [("19.378722", "19.378724"), ("17.635670", "17.635672"), ("62.000000", "63")]
)
def test_an_inherited_value_that_does_not_reproduce(project, old, new):
    with project.behind_the_hash(INHERITED):
        project.edit(INHERITED, old, new)
    message = refusal(project, "decomposition")
    assert INHERITED in message and f"149 of 150 cases; train_0001 holds {new}" in message


@pytest.mark.parametrize(("old", "new"), [("16.917887", "16.917889"), ("17.635670", "17.635673")])
def test_a_predecessor_crps_that_does_not_reproduce(project, old, new):
    with project.behind_the_hash(AUDIT):
        project.edit(AUDIT, old, new)
    assert f"train_0001 holds {new}" in refusal(project, "shrinkage")


def test_persistence_stops_without_its_amendment(project):
    with project.behind_the_hash("params/persistence/plan.yaml"):
        project.edit("params/persistence/plan.yaml", "holds: additive", "holds: null")
    message = project.refuses("run", "params/persistence/plan.yaml", "--out", "fresh")
    assert "word_count_marginal_crps" in message and "raw CRPS in 0 of 150" in message


def test_a_misspelt_parameter_in_the_lock(project):
    project.edit("params/shrinkage/lock.yaml", "seed:", "sede:")
    assert "`sede`. Did you mean 'seed'?" in project.refuses("run")


def test_a_misspelt_parameter_to_papermill(project):
    with project.notebook("3_shrinkage.ipynb") as notebook:
        notebook.cells[2:2] = [nbformat.v4.new_code_cell(f"a = {k}") for k in range(2)]
    output = project.run(*SHRINK, "-p", "resample", 500, module="papermill", status=1)
    assert "no parameter 'resample'. Did you mean 'resamples'?" in output


def test_a_lost_parameters_tag(project):
    with project.notebook("3_shrinkage.ipynb") as notebook:
        notebook.cells[1].metadata.tags = []
    assert "`parameters`" in project.refuses("run", "params/shrinkage/plan.yaml")
    assert "`parameters` tag" in project.run(*SHRINK, module="papermill", status=1)


def test_a_plan_that_needs_another_is_not_run_when_that_fails(project):
    project.edit("params/decomposition/lock.yaml", '\naudit_sha256: "b', '\naudit_sha256: "c')
    assert "decomposition: audit.csv does not reproduce" in project.refuses("run")


def end_with(project, source):
    """Make the persistence notebook end with `source`, under a lock that allows it."""
    key = "notebooks/1_persistence.ipynb"
    before = chain.code_hashes(project.path, "persistence")[key]
    with project.notebook("1_persistence.ipynb") as notebook:
        notebook.cells[-1].source = source
    after = chain.code_hashes(project.path, "persistence")[key]
    project.edit("params/persistence/lock.yaml", before, after)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import os; os._exit(1)", "the kernel died"),
        ("import sys; sys.exit(0)", "stopped before the end"),
        ("1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_notebook_that_does_not_finish(project, source, cause):
    end_with(project, source)
    message = project.refuses("run", "params/persistence/plan.yaml", "--out", "fresh")
    assert "1_persistence.ipynb" in message and cause in message


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_ctrl_c(project, stop):
    end_with(project, "import sys, time; sys.stderr.write('busy'); time.sleep(99)")
    (scratch := project / ("long" * 30)).mkdir()
    project.environment["TMPDIR"] = str(scratch)
    process = project.start("run", start_new_session=True)
    assert process.stderr.read(4) == "busy"  # as progress does, it reaches the terminal
    kernels = psutil.Process(process.pid).children()
    connections = [file.read_text() for file in scratch.glob("*/*/connection.json")]
    assert connections and all('"transport": "ipc"' in text for text in connections)
    os.killpg(process.pid, stop)
    assert process.stderr.read() == "\ntwowave: interrupted. No file was left half written.\n"
    assert process.wait() == 130
    assert kernels and not any(kernel.is_running() for kernel in kernels)
    assert snapshot(project / "rendered") == snapshot(RENDERED)
    assert not list(scratch.iterdir())


def test_the_sensitivity_notebook_is_guarded_too(project):
    project.edit("params/shrinkage/plan.yaml", "confidence: 0.95", "confidence: 0.5")
    output = project.run("notebooks/sensitivity.ipynb", "out.ipynb", module="papermill", status=1)
    assert "plan.yaml has changed" in output


def test_the_published_mean_is_checked(project):
    with project.behind_the_hash(SECOND[1]):
        project.edit(SECOND[1], "3.245309", "3.245308")
    assert "It gives 3.245309, not 3.245308" in project.refuses(*SECOND, "--out", "fresh")


@pytest.mark.parametrize("arguments", [["--help"], ["run"]])
def test_help_and_hash_guards_load_nothing_heavy(project, arguments):
    project.edit(COUNTS, "92", "93")
    command = [sys.executable, "-X", "importtime", "-m", "twowave", *arguments]
    done = subprocess.run(command, cwd=project.path, capture_output=True, text=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "twowave.commands.cli" in loaded
    assert not loaded & {"numpy", "pandas", "matplotlib", "jupyter_client"}


def test_a_changed_training_file(project):
    (project / "train.csv").write_text("id\n")
    message = project.refuses("run", "--benchmark", "train.csv")
    assert locks.sha256("id\n") in message and "720aea3c" in message
