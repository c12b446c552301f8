"""The published study is reproduced, by every way in."""

import re
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest

from support import PLANS, RENDERED, ROOT, TRAIN, needs_text, page, result, snapshot
from twowave.plans import locks

DECOMPOSITION = "b9dec6d552f116ecef9344b4ae8762dbbd1ac1b458bc2fb296aed5295ec0aa8d"
SHRINKAGE = "574694ac2c15bf9cd53ca44101f265457553cdcc30b7ca309d5bb64e2ff2417a"
METHODS = {
    "raw": [32.579884, 46.073333, 0.8, 141.8, 196.8],
    "additive": [40.672695, 56.08, 0.806667, 149.96, 264.626667],
    "linear": [31.572068, 44.764717, 0.8, 135.446964, 193.983356],
    "source_form": [37.427386, None, None, None, None],
    "unchanged": [None, 55.58, None, None, None],
}
EARLIER = {
    "additive source_form crps": [3.245309, 1.831384, 4.82131, 96, 0, 54],
    "raw additive crps": [-8.092811, -15.719421, -1.507037, 71, 0, 79],
    "raw additive absolute_error": [-10.006667, -19.46, -1.1665, 70, 6, 74],
    "unchanged additive absolute_error": [-0.5, -0.58, -0.42, 0, 75, 75],
    "raw additive interval_score": [-67.826667, -133.660167, -14.959, 54, 1, 95],
}
LATER = {
    "raw linear crps": [1.007816, -1.23522, 3.013792, 94, 0, 56],
    "additive linear crps": [9.100627, 3.791154, 15.105854, 93, 0, 57],
    "source_form linear crps": [5.855318, 1.795265, 10.527257, 85, 0, 65],
    "raw source_form crps": [-4.847502, -11.308398, 0.630052, 71, 0, 79],
    "raw linear absolute_error": [1.308617, -1.591848, 4.045325, 82, 0, 68],
    "raw linear interval_score": [2.816644, -17.5631, 21.154383, 128, 0, 22],
}
SHRINK = ["notebooks/3_shrinkage.ipynb", "out.ipynb", "-f", "params/shrinkage/lock.yaml"]


def test_a_fresh_run_gives_the_committed_bytes_under_any_set_up(project):
    """So each test below that reads rendered/ is a test of the code."""
    shutil.rmtree(project / "rendered")
    for name, content in {
        "setup/matplotlibrc": "font.size: 30\nsavefig.bbox: tight\nlines.linewidth: 9",
        "setup/profile_default/startup/00.py": "raise SystemExit",
        "setup/kernels/python3/kernel.json": '{"argv": ["false"], "language": "python"}',
        "setup/nbconvert/templates/report.html.j2": "not ours",
    }.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(content)
    homes = dict.fromkeys(["MATPLOTLIBRC", "IPYTHONDIR", "JUPYTER_PATH"], str(project / "setup"))
    project.environment |= homes | {"TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONHASHSEED": "7"}
    project.environment |= {"PYTHONUTF8": "0", "OPENBLAS_NUM_THREADS": "1"}
    project.edit("lib/twowave/progress.py", "delay=2", "delay=0")
    del project.environment["TQDM_DISABLE"]
    assert "Bootstrap:   0% done" in project.run("run")  # in the terminal, and in no report
    assert snapshot(project / "rendered") == snapshot(RENDERED)


@pytest.mark.parametrize(
    ("plan", "verdict", "primary", "contrasts", "audit"),
    [
        ("persistence", "second_better", "additive source_form crps", EARLIER, DECOMPOSITION),
        ("decomposition", "first_better", "raw additive crps", EARLIER, DECOMPOSITION),
        ("shrinkage", "not_separated", "raw linear crps", LATER, SHRINKAGE),
    ],
    ids=PLANS,
)
def test_published_figures(plan, verdict, primary, contrasts, audit):
    found = result(RENDERED / plan)
    assert locks.file_sha256(RENDERED / plan / "audit.csv") == audit
    assert (found["cases"], found["verdict"], found["locked_run"]) == (150, verdict, True)
    assert len(found["methods"]) == 4
    for method, means in found["methods"].items():
        assert list(means.values()) == METHODS[method]
    named = {"{first} {second} {score}".format(**c): c for c in found["contrasts"]}
    keys = ("mean", "low", "high", "wins", "ties", "losses")
    assert {name: [c[key] for key in keys] for name, c in named.items()} == contrasts
    assert [name for name, c in named.items() if c["primary"]] == [primary]
    cohort = found["cohort"]
    centres = [cohort[k][m] for k in ("baseline", "followup", "change") for m in ("mean", "median")]
    assert centres == [96.46, 85, 88.533333, 86.5, -7.926667, -0.5]
    assert cohort["correlation"] == 0.304483


def test_published_slopes():
    expected = [22_350, 0.239491, 0.011023, 0.168483, 0.236238, 0.238899, 0.241439, 0.341135]
    assert list(result(RENDERED / "shrinkage")["slopes"].values()) == expected


def test_the_failed_guard_is_shown_first_and_with_its_evidence():
    html = page(RENDERED / "persistence")
    assert "cannot pass as written" in html[: html.index("</header>")]
    assert "is no finding" in html[: html.index("</header>")] and "similar texts" not in html
    assert "<strong>0 of 150</strong>" in html and "<strong>150 of 150</strong>" in html
    assert [c["status"] for c in result(RENDERED / "persistence")["checks"]].count("failed") == 1


def test_shrinkage_reads_no_data_but_the_decomposition_audit(project):
    shutil.rmtree(project / "params/data")
    project.run(*SHRINK, "-p", "out", "fresh", module="papermill")
    assert result(project / "fresh/shrinkage") == result(RENDERED / "shrinkage")


def test_papermill_with_another_seed_is_marked(project):
    project.run(*SHRINK, "-p", "seed", 5, module="papermill")
    assert "This is not the locked run" in (project / "out.ipynb").read_text("utf-8")
    assert snapshot(project / "rendered") == snapshot(RENDERED)


def test_a_plan_runs_after_the_one_it_needs_and_other_resamples_are_marked(project):
    assert "--out" in project.refuses("run", "--resamples", 500)
    project.run("run", "params/shrinkage/plan.yaml", "--resamples", 500, "--out", "other")
    assert {p.name for p in (project / "other").iterdir()} == {"index.html", *PLANS[1:]}
    assert result(project / "other/shrinkage")["locked_run"] is False
    assert "This is not the locked run" in page(project / "other/shrinkage")


@pytest.mark.parametrize(
    "notebook", ["1_persistence", "2_decomposition", "3_shrinkage", "sensitivity"]
)
def test_run_all_needs_no_parameters_and_writes_nothing(project, notebook):
    shutil.rmtree(project / "rendered/persistence")
    before = snapshot(project.path)
    flags = ["--to", "notebook", "--execute", "--stdout"]  # the kernel starts in notebooks/
    assert "interval" in project.run(*flags, f"notebooks/{notebook}.ipynb", module="nbconvert")
    assert snapshot(project.path) == before


@needs_text
def test_the_text_gives_the_same_results(project):
    project.run("run", "params/shrinkage/plan.yaml", "--benchmark", TRAIN, "--out", "recounted")
    found = result(project / "recounted/decomposition")
    assert found["hashes"] == result(RENDERED / "decomposition")["hashes"]
    recount = [c["status"] for c in found["checks"] if c["name"].startswith("The benchmark's")]
    assert recount == ["passed", "not run"]


def test_a_wheel_runs_the_study_outside_the_checkout(tmp_path, folder):
    def python(*arguments):
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path / "dist", ROOT)
    shutil.unpack_archive(next((tmp_path / "dist").glob("*.whl")), tmp_path / "site", "zip")
    folder.environment["PYTHONPATH"] = f"site:{sysconfig.get_path('purelib')}"
    installed = snapshot(tmp_path / "site")
    folder.run("run", "site/twowave/bundled/params/shrinkage/plan.yaml")
    folder.run("run")
    assert snapshot(tmp_path / "rendered") == snapshot(RENDERED)
    assert snapshot(tmp_path / "site") == installed


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebooks_have_parameters_and_no_outputs(path):
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert code[0].metadata.tags == ["parameters"]
    assert not any(cell.outputs or cell.execution_count for cell in code)


def test_nothing_of_the_machine_is_in_rendered():
    for name, content in snapshot(RENDERED).items():
        assert not re.search(rb"/(tmp|home|root|Users)/|Python 3|\r|-0\.000000", content), name
