"""The study's code lock, and pinning it again."""

import json
import re
import shutil

import nbformat
import pytest

from support import RENDERED, ROOT, page, result, twowave
from twowave.plans import locks
from twowave.study.chain import StudyLock

PLAN = "params/shrinkage/plan.yaml"
SCORES = "lib/twowave/core/scores.py"


def test_prose_outputs_metadata_and_line_ends_are_free_to_change(project):
    with project.notebook("3_shrinkage.ipynb") as notebook:
        notebook.metadata.kernelspec.name = "not-installed"
        notebook.cells[2].source += " One more sentence."
        notebook.cells[3].execution_count = 7
        notebook.cells[3].outputs = [nbformat.v4.new_output("display_data", {"text/plain": "old"})]
        notebook.cells.append(nbformat.v4.new_code_cell(""))
    for name in (PLAN, SCORES):
        (project / name).write_bytes((project / name).read_bytes().replace(b"\n", b"\r\n"))
    project.edit(SCORES, "def crps(", "# A comment.\n\n\ndef crps(")
    project.edit(SCORES, "Lower is better.", "Less is better.")
    project.run("run", "--out", "fresh")
    old, new = (page(out / "shrinkage").splitlines() for out in (RENDERED, project / "fresh"))
    changed = [line for line, before in zip(new, old, strict=True) if line != before]
    assert len(changed) == 1 and "One more sentence." in changed[0]


def test_changed_code_is_pinned_if_it_reproduces(project):
    project.edit(SCORES, "2 * loss", "2.0 * loss")
    project.run("lock", PLAN)
    assert "Already locked" in project.run("lock", PLAN)
    project.run("run", "params/persistence/plan.yaml")
    remark = project.run("diff", RENDERED, "rendered")
    assert "No change in meaning" in remark and "`persistence` was made with other code" in remark


def test_a_reader_can_reproduce_the_hashes_as_the_page_says(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert twowave("hash", *locks.load(ROOT / PLAN, StudyLock).code_sha256) == 0
    found = result(RENDERED / "shrinkage")
    assert locks.sha256(capsys.readouterr().out) == found["hashes"]["code"]
    keys = re.search(r"result.json</code>: (.*?)\.<", page(RENDERED / "shrinkage"))[1].split(", ")
    figures = json.dumps({key: found[key] for key in keys}, sort_keys=True)
    assert locks.sha256(figures) == found["hashes"]["figures"]


def test_another_folders_notebook_runs_only_if_trusted(project, capsys):
    with project.notebook("sensitivity.ipynb") as notebook:
        notebook.cells[-1].source += "\nprint('theirs')"
    assert twowave("run", project / PLAN, "--sensitivity") == 2
    assert "add --trust" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("lib/twowave/core/scores.py", "round(2 /", "round(3 /", "audit.csv does"),
        (
            "lib/twowave/core/intervals/resampling.py",
            "random.Random(seed).get",
            "random.Random(1).get",
            "resamples",
        ),
        ("lib/twowave/analysis/describe.py", "array.std()", "array.std(ddof=1)", "figures"),
    ],
)
def test_no_reason_pins_code_that_changes_a_result(project, file, old, new, cause):
    project.edit(file, old, new)
    project.edit(PLAN, "level: 0.8", "level: 0.80")
    message = project.refuses("lock", PLAN, "--reason", "please")
    assert cause in message and "not reproduce" in message


def test_an_amendment_needs_a_reason_and_shows_downstream(project):
    plan = "params/decomposition/plan.yaml"
    project.edit(plan, "seed: 20261002", "seed: 7")
    assert "--reason" in project.refuses("lock", plan, "--reason", " ")
    assert "name it" in project.refuses("lock", PLAN, "--reason", "the wrong plan")
    project.run("lock", plan, "--reason", "A <new> seed")
    shutil.rmtree(project / "rendered/sensitivity")
    project.run("run", PLAN)
    for name in ("decomposition", "shrinkage"):
        assert "A &lt;new&gt; seed" in page(project / "rendered" / name).split("</header>")[0]
    (amendment,) = result(project / "rendered/decomposition")["amendments"]
    assert amendment["changes"] == [{"key": "seed", "old": 20261002, "new": 7}]
    assert result(project / "rendered/decomposition")["locked_run"]
