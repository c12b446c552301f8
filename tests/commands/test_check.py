"""A reviewer receives a folder."""

import shutil

import pytest

from support import Folder, edit, locked, people, snapshot, twowave
from twowave import __version__
from twowave.results import comparing
from twowave.results.result import read_any

PAGE, RESULT, AUDIT = (
    f"trial/rendered/trial/{n}" for n in ("report.html", "result.json", "audit.csv")
)


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    path = tmp_path_factory.mktemp("sent")
    Folder(path).run("run", locked(path, people(slope=1)))
    return path


def findings(folder, capsys, status):
    before = snapshot(folder)
    assert twowave("check", folder / "trial") == status
    assert snapshot(folder) == before
    return capsys.readouterr().out.splitlines()


def test_an_honest_folder_agrees_file_by_file(sent, capsys):
    *files, last = findings(sent, capsys, 0)
    assert last == "All agree." and len(files) == 10 and all(f.startswith("agrees ") for f in files)


def test_each_edit_is_found_and_named(sent, tmp_path, capsys):
    folder = shutil.copytree(sent, tmp_path / "received")
    edit(folder / PAGE, 'headline">Linear is better', 'headline">Raw is better')
    edit(folder / RESULT, '"ties": 0', '"ties": 1')
    edit(folder / AUDIT, "\n001,5", "\n001,4")
    differing = "\n".join(
        line for line in findings(folder, capsys, 1) if line.startswith("DIFFERS")
    )
    assert differing.count("\n") == 2 and "audit.csv" in differing
    assert (
        "it says 'Raw is better'" in differing and "ties is 1, but a fresh run gives 0" in differing
    )


def test_other_package_versions_excuse_no_edit_to_the_text(sent, tmp_path, capsys):
    folder = shutil.copytree(sent, tmp_path / "received")
    edit(folder / RESULT, '"numpy": "', '"numpy": "1')
    edit(folder / PAGE, ", numpy ", ", numpy 1")
    assert findings(folder, capsys, 0)[-1] == "All agree."
    edit(folder / PAGE, "do not show a cause", "show a cause")
    assert any(
        line.startswith("DIFFERS") and "report.html" in line for line in findings(folder, capsys, 1)
    )


@pytest.mark.parametrize(("file", "old"), [("data.csv", "001,5"), ("trial/plan.yaml", "seed: 1")])
def test_a_plan_or_data_that_is_not_the_locked_one(sent, tmp_path, capsys, file, old):
    folder = shutil.copytree(sent, tmp_path / "received")
    edit(folder / file, old, old + "0")
    (line,) = (line for line in findings(folder, capsys, 1) if line.startswith("DIFFERS"))
    assert file.split("/")[-1] in line


@pytest.mark.parametrize(("release", "status"), [("0.1.0", "DIFFERS"), ("99.0.0", "NOT CHECKED")])
def test_a_result_cannot_hide_behind_another_release(sent, tmp_path, capsys, release, status):
    folder = shutil.copytree(sent, tmp_path / "received")
    edit(folder / RESULT, f'"twowave": "{__version__}', f'"twowave": "{release}')
    (folder / "data.csv").unlink()  # so that no kernel starts
    assert any(f.startswith(status) and release in f for f in findings(folder, capsys, 1))


def test_a_page_must_show_its_amendments(sent):
    stored = read_any(sent / "trial/rendered/trial")
    assert comparing.misstatement(stored) is None
    stored.amendments.append({"reason": "Tidied", "can_move_verdict": True})
    assert "leaves out an amendment" in comparing.misstatement(stored)
