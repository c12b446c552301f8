"""What the docs tell a reader to do is done here, from the docs' own text."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot

from support import RENDERED, ROOT, page, result

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)


def test_the_tutorial(tmp_path):
    path = str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]
    for step in re.split(r"(?m)^\$ ", "".join(blocks("docs/tutorial.md", "console")))[1:]:
        command, *shown = step.splitlines()
        printed = subprocess.check_output(
            command, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, text=True
        )
        expected = "..." + "\n".join(shown) + "..."
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed
    assert "after seeing the result" in page(tmp_path / "blues/rendered/blues")


def test_the_exploration(monkeypatch):
    monkeypatch.chdir(ROOT)
    (code,), names = blocks("docs/library.md", "python"), {}
    assert len([line for line in code.splitlines() if line]) == 10
    exec(code, names)
    assert names["raw"].crps.mean() == pytest.approx(32.579884)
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
    assert [target for target in targets if not (path.parent / target).exists()] == []
