"""A reviewer receives a folder."""

import shutil
import subprocess

import pytest

from support import ROOT, Folder, edit, locked, people, snapshot, twowave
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
    assert last == "All agree." and all(line.startswith("agrees  ") for line in files)
    assert len(files) == 5 + len(list(sent.glob("trial/rendered/trial/figures/*")))


def test_each_edit_is_found_and_named(sent, tmp_path, capsys):
    folder = shutil.copytree(sent, tmp_path / "received")
    edit(folder / PAGE, 'headline">Yes, knowing pre helps', 'headline">Raw is better')
    edit(folder / RESULT, '"ties": 0', '"ties": 1')
    edit(folder / AUDIT, "\n001,5", "\n001,4")
    differing = "\n".join(
        line for line in findings(folder, capsys, 1) if line.startswith("DIFFERS")
    )
    assert differing.count("\n") == 2 and "audit.csv" in differing
    assert (
        "it says 'Raw is better'" in differing and "ties is 1, but a fresh run gives 0" in differing
    )


def compared(sent, folder):
    """Each file's status, with the files that were sent standing in for a fresh run's."""
    fresh = {name: content for name, content in snapshot(sent).items() if "/rendered/" in name}
    made = {folder / name: content for name, content in fresh.items() if "/." not in name}
    found = [*comparing.files(made), *comparing.extras([folder / "trial/rendered"], made)]
    return {finding.path.name: finding.status for finding in found if finding.status != "agrees"}


@pytest.mark.parametrize(
    ("file", "old", "new", "status"),
    [
        (PAGE, "do not show a cause", "show a cause", "DIFFERS"),
        (PAGE, "</style>", ".notice { display: none }</style>", "DIFFERS"),
        (PAGE, "</details>", "Raw is better.</details>", "DIFFERS"),
        (PAGE, "Made with twowave.", "Made with twowave. Raw is better.", "DIFFERS"),
        (PAGE, "</svg>", "<text>Raw is better</text></svg>", "agrees in part"),
        (PAGE, "<main", "<main hidden", "agrees in part"),
        (
            PAGE.replace("report.html", "figures/followup.svg"),
            "</svg>",
            " </svg>",
            "agrees in part",
        ),
    ],
)
def test_other_package_versions_excuse_no_edit(sent, tmp_path, file, old, new, status):
    folder = shutil.copytree(sent, tmp_path / "received")
    edit(folder / RESULT, '"numpy": "', '"numpy": "1')
    edit(folder / PAGE, ", numpy ", ", numpy 1")
    assert compared(sent, folder) == {}
    edit(folder / file, old, new)
    assert compared(sent, folder) == {file.split("/")[-1]: status}


def test_a_file_that_no_run_writes_is_named(sent, tmp_path):
    folder = shutil.copytree(sent, tmp_path / "received")
    shutil.copy(folder / PAGE, folder / "trial/rendered/final.html")
    assert compared(sent, folder) == {"final.html": "agrees in part"}


def test_a_clone_holds_nothing_private_and_agrees_whatever_its_line_ends(sent, tmp_path, capsys):
    work, clone = shutil.copytree(sent, tmp_path / "work"), tmp_path / "clone"
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "core.autocrlf=true"]
    for words in (["init"], ["add", "."], ["commit", "-m", "All"], ["clone", ".", clone]):
        subprocess.run([*git, *words], cwd=work, check=True, capture_output=True)
    before, after = snapshot(sent), snapshot(clone)
    assert before.keys() - after.keys() == {AUDIT, "trial/lock.private.npz"}
    assert after[PAGE] == before[PAGE] and after["data.csv"] != before["data.csv"]
    for name in (PAGE, RESULT, "trial/plan.yaml"):  # as in a folder with no .gitattributes
        (clone / name).write_bytes(after[name].replace(b"\n", b"\r\n"))
    assert compared(sent, clone) == {"audit.csv": "agrees in part"}
    assert twowave("diff", sent / "trial/rendered", clone / "trial/rendered") == 0
    assert twowave("run", clone / "trial/plan.yaml", "--check") == 0


def test_an_earlier_releases_folder_agrees_in_part_unless_a_locked_figure_differs(tmp_path, capsys):
    shutil.copytree(ROOT / "tests/releases/0.2.0/refitted", tmp_path / "trial")
    assert "agrees in part" in findings(tmp_path, capsys, 0)[-1]
    old, new = (read_any(tmp_path / "trial/rendered/refitted") for _ in range(2))
    new.packages["twowave"] = __version__
    new.content["contrasts"][0] |= {"gain_high": 0.5, "low": 0.1, "a later key": 1}
    assert [key[-1] for key in comparing.differences(old, new)] == ["low"]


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
