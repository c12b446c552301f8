import json
import shutil

import pytest

from support import RENDERED, ROOT, edit, locked, people, scored, twowave
from twowave.commands.diff import describe

RESULT, AUDIT = "rendered/shrinkage/result.json", "rendered/shrinkage/audit.csv"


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


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('headline">Raw is better', 'headline">Additive is better'),
        ("<p>Under the fixed comparison, ignoring", "<p>Using"),
        ("−15.72 to −1.51)", "−15.72 to −7.51)"),
    ],
)
def test_an_edited_verdict_box_is_a_difference(project, old, new):
    project.edit("rendered/decomposition/report.html", old, new)
    markdown, different = describe(RENDERED, project / "rendered")
    assert different and "The new page disagrees with its own result" in markdown


def test_a_diff_of_private_results_names_rows_and_no_one(tmp_path):
    table = people().assign(id=lambda t: "pat" + t["id"], ward=[f"ward{k % 8}" for k in range(40)])
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        scored(locked(tmp_path / name, table, "--cluster", "ward"))
        table = table[1:].assign(ward=table.ward[1:].replace("ward3", "ward9"))
    folders = [tmp_path / name / "trial/rendered" for name in ("old", "new")]
    listed = json.dumps([{"id": "pat001", "mean_without": 1}])  # as 0.1.0 stored influence
    edit(folders[0] / "trial/result.json", '"cases"', f'"influence": {listed}, "cases"')
    markdown, different = describe(*folders)
    assert different and "Cases removed (1): `old row 1`" in markdown
    assert "pat0" not in markdown and "ward" not in markdown


def test_a_figure_that_changed_between_releases_is_still_a_difference(tmp_path):
    shutil.copytree(ROOT / "tests/format_1", tmp_path / "old")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    scored(tmp_path / "new/plan.yaml")
    edit(tmp_path / "old/rendered/trial/result.json", '"wins": 14', '"wins": 13')
    assert (
        "wins` | `13` | `14`" in describe(*(tmp_path / k / "rendered" for k in ("old", "new")))[0]
    )
