"""What the docs tell a reader to do is done here, from the docs' own text."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from matplotlib import pyplot

from support import RENDERED, ROOT, page, result, words
from twowave import read_result

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(name):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def shell(block, folder):
    path = str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]
    for step in re.split(r"(?m)^\$ ", block)[1:]:
        command, *shown = step.splitlines()
        printed = subprocess.check_output(
            command, shell=True, cwd=folder, env=os.environ | {"PATH": path}, text=True
        )
        expected = "..." + "\n".join(shown).rstrip(".") + "..."
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


def follow(name, folder):
    """Do as a page says. A block that starts `# in FILE` goes into that plan or notebook."""
    for language, block in blocks(name):
        target = re.match("# in (.*)", block)
        if language == "console":
            shell(block, folder)
        elif language == "yaml":
            plan = yaml.safe_load((folder / target[1]).read_text("utf-8")) | yaml.safe_load(block)
            (folder / target[1]).write_text(yaml.safe_dump(plan), "utf-8")
        elif language == "python" and target:
            notebook = nbformat.read(folder / target[1], 4)
            place = next(
                k for k, cell in enumerate(notebook.cells, 1) if "session.begin" in cell.source
            )
            plot = "import matplotlib.pyplot as plt\nplt.plot(run.cohort.baseline);"
            notebook.cells[place:place] = map(nbformat.v4.new_code_cell, (block, plot))
            nbformat.write(notebook, folder / target[1])
        elif language == "python":
            subprocess.run([sys.executable, "-c", block], cwd=folder, check=True)


def test_the_first_minute(tmp_path):
    follow("README.md", tmp_path)
    assert result(tmp_path / "blues/rendered/blues")["answer"] == "Yes, knowing bdi.pre helps"


def test_a_trial(tmp_path):
    follow("docs/trial.md", tmp_path)
    top = words(page(tmp_path / "gums/rendered/gums").split("</header>")[0])
    assert "Yes, knowing BL.PD.avg helps" in top and "amended after a result" in top
    changed = "The plan's confidence was “0.95”, and is now “0.9”."
    assert f"90% intervals.” {changed} This came after" in top
    assert (tmp_path / "gums/statement.md").exists()


def test_yes_no_answers(tmp_path):
    follow("docs/scales.md", tmp_path)
    said = words(re.sub(r"(?s)<pre>.*?</pre>", "", page(tmp_path / "lungs/rendered/lungs")))
    assert "The follow-up was good in 76% of the 50 cases whose baseline was good" in said
    assert not any(
        absent in said for absent in ("third of", "est third", "quartile", "80%", "Regression to")
    )


def test_from_a_frame(tmp_path):
    follow("docs/jupyter.md", tmp_path)
    found = read_result(tmp_path / "weights/rendered/weights")
    assert found.content["differences"][1]["estimate"] == pytest.approx(8.66, abs=0.005)
    assert "Cannot tell" in found._repr_html_() and 'report.html"' in found._repr_html_()


def test_a_panel(tmp_path):
    follow("docs/panel.md", tmp_path)
    assert "There, 1983 is read from 1985." in page(tmp_path / "wages/rendered/wages")


def test_ones_own_model(folder):
    follow("docs/own-model.md", folder.path)
    plan, report = "batting/plan.yaml", folder / "batting/rendered/batting"
    assert "Is a KNeighborsRegressor" in page(report) and (report / "figures/plot.png").exists()
    assert "add --trust" in folder.refuses("run", plan)
    assert "NOT CHECKED" in folder.run("check", "batting", status=1)
    predict = ["predict", plan, "batting.csv", "--forecast"]
    assert "add --trust" in folder.refuses(*predict, "neighbours")
    assert "best passes over neighbours" in folder.run(*predict, "best")
    before = page(report)
    folder.run("run", plan, "--trust", "--sensitivity")
    unlinked = [line for line in page(report).splitlines() if "batting-sensitivity/" not in line]
    assert unlinked == before.splitlines() and page(report) != before
    assert "Only the scores of neighbours" in page(report.with_name("batting-sensitivity"))
    folder.edit("batting/report.ipynb", "Regressor(25)", "Regressor(5)")
    assert "report.ipynb has changed" in folder.refuses("run", plan, "--trust")


def test_checking_a_folder(tmp_path):
    shutil.copytree(ROOT / "params/data", tmp_path / "params/data")
    follow("docs/checking.md", tmp_path)
    assert list(result(tmp_path / "words/rendered/words")["methods"]) == ["linear", "log_scale"]


def test_the_exploration(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(dict(blocks("docs/library.md"))["python"], names)
    assert names["comparison"].first_mean == pytest.approx(32.579884)
    assert names["left"].lines and names["right"].patches
    pyplot.close("all")


@pytest.mark.parametrize("plan", ["persistence", "decomposition", "shrinkage"])
def test_the_readme_gives_the_computed_estimates(plan):
    primary = next(c for c in result(RENDERED / plan)["contrasts"] if c["primary"])
    estimate = "{mean:.2f} ({low:.2f} to {high:.2f})".format(**primary).replace("-", "−")
    assert estimate in (ROOT / "README.md").read_text("utf-8")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_resolve(path):
    targets = re.findall(r"\]\((?!https:)(.*?)\)", path.read_text("utf-8"))
    for file, _, anchor in (target.partition("#") for target in targets):
        linked = path.parent / file if file else path
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)
