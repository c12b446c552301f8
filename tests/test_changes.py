"""Reviewing changes: `run --check`, `diff`, and writing all files or none."""

from pathlib import Path

import pytest

from support import RENDERED, snapshot, twowave
from twowave.results.changes import describe
from twowave.results.publishing import publish

RESULT, AUDIT = "rendered/shrinkage/result.json", "rendered/shrinkage/audit.csv"


def test_progress_reaches_the_terminal_and_no_report(project):
    project.edit("lib/twowave/progress.py", "delay=2", "delay=0")
    del project.environment["TQDM_DISABLE"]
    output = project.run("run", "--check")
    assert "Permutation test:   0% done" in output and "are up to date" in output


def test_check_names_what_is_stale_and_writes_nothing(project):
    project.edit("rendered/index.html", "1.01", "2.01")
    (project / AUDIT).unlink()
    (project / "rendered/left-over.html").touch()
    before = snapshot(project.path)
    lines = project.run("run", "--check", status=1).splitlines()
    assert [line.split("rendered/")[1] for line in lines if line.startswith("  ")] == [
        "shrinkage/audit.csv is missing",
        "index.html differs",
        "left-over.html is not an output; remove it",
    ]
    assert snapshot(project.path) == before


def test_wording_and_versions_are_no_change_in_meaning(project, capsys):
    project.edit("rendered/persistence/report.html", "Method", "Methods")
    project.edit(RESULT, '"numpy": "', '"numpy": "1')
    assert twowave("diff", RENDERED, project / "rendered") == 0
    output = capsys.readouterr().out
    assert "No change in meaning" in output and "page of `persistence` differs" in output


def test_a_diff_names_verdicts_figures_hashes_and_cases(project, capsys):
    project.edit(RESULT, '"verdict": "not_separated"', '"verdict": "second_better"')
    project.edit(RESULT, '"low": -1.23522', '"low": 0.5')
    project.edit(RESULT, '"audit.csv": "5746', '"audit.csv": "0000')
    project.edit(AUDIT, "16.242301", "17.242301")
    project.edit(AUDIT, "train_0150", "@all|`x`")
    (project / "rendered/sensitivity/result.json").unlink()
    assert twowave("diff", RENDERED, project / "rendered") == 1
    output = capsys.readouterr().out
    for expected in [
        "**The verdict changed** from `not_separated` to `second_better`.",
        "| `contrasts / raw, linear, crps / low` | `-1.23522` | `0.5` |",
        "| `audit.csv` | `574694ac",
        "| `train_0001` | `linear_persistence_crps` | `16.242301` | `17.242301` |",
        "Cases added (1): `` @all|`x` ``",
        "### `sensitivity`\n\nRemoved.",
    ]:
        assert expected in output
    assert "persistence`\n" not in output


def test_a_diff_notices_order_alone(project):
    header, *rows = (project / AUDIT).read_text().splitlines(keepends=True)
    (project / AUDIT).write_text("".join([header, *reversed(rows)]))
    markdown, different = describe(RENDERED / "shrinkage", project / "rendered/shrinkage")
    assert different and "another order" in markdown


def test_a_diff_of_something_else_is_an_error(project):
    assert "no such folder" in project.refuses("diff", "rendered", "nowhere")
    assert "no result.json" in project.refuses("diff", "rendered", "params")
    (project / RESULT).write_text("{")
    assert "not a twowave result" in project.refuses("diff", "rendered", "rendered")


def test_a_full_disk_leaves_everything_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"old")
    write = Path.write_bytes

    def until_full(path, content):
        write(path, content)
        if content == b"too much":
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", until_full)
    with pytest.raises(OSError, match="No space"):
        publish({tmp_path / "a": b"new", tmp_path / "b/c/d": b"too much"})
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"old")]
