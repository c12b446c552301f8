import nbformat
import pytest

from twowave.plans import code, locks
from twowave.plans.code import bare

SOURCE = '''"""A module."""
def é(a):  # a comment
    """Two
    lines."""

    return f"{a!r:>{9}} # kept", """kept"""
class B: "é"; c = 1
'''


def test_only_what_runs_is_left_in_any_python():
    kept = 'def é(a):\n    return f"{a!r:>{9}} # kept", """kept"""\nclass B: ; c = 1'
    assert bare(SOURCE) == bare(SOURCE.replace("\n", "\r\n")) == kept


@pytest.mark.parametrize(
    ("old", "new"), [("# kept", "# Kept"), ("c = 1", "c = 2"), ("    return", "  return")]
)
def test_any_other_change_shows(old, new):
    assert bare(SOURCE.replace(old, new)) != bare(SOURCE)


def test_a_cell_with_magics_counts_whole():
    assert bare("!echo a # b") == "!echo a # b"


FILES = {
    "model.py": "import helper",
    "helper.py": "",
    "unused.py": "",
    "pkg/__init__.py": "",
    "pkg/deep/fit.py": "import helper",
    "src/other.py": "",
    "my weights.csv": "",
}
MODEL, PACKAGE = ["helper.py", "model.py"], ["helper.py", "pkg/__init__.py", "pkg/deep/fit.py"]


@pytest.mark.parametrize(
    ("source", "used"),
    [
        ("import numpy, model as m", MODEL),
        ("def f():\n    from model import fit", MODEL),
        ("%matplotlib inline\nimport model\nunused = 1", MODEL),
        ("importlib.import_module('model')", MODEL),
        ("%run -i model.py", MODEL),
        ("x = %time __import__('model')", MODEL),
        ("name = 'model.py'\nexec(open(name).read())", MODEL),
        ("from pkg.deep import fit", PACKAGE),
        ("sys.path.append('src')", ["src/other.py"]),
        ("pd.read_csv('my weights.csv')", ["my weights.csv"]),
        ("table.to_csv('my weights.csv'); open('my weights.csv', 'w')", []),
        ("unused = 'model'  # import model", []),
    ],
)
def test_the_files_that_a_notebook_uses(tmp_path, source, used):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    cells = [nbformat.v4.new_code_cell(source)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "report.ipynb")
    assert code.used_by(tmp_path / "report.ipynb") == [tmp_path / name for name in used]


@pytest.mark.parametrize("version", [3, 4])
def test_worksheets_do_not_get_past_the_hash(tmp_path, version):
    path = tmp_path / "report.ipynb"
    path.write_text(f'{{"nbformat": {version}, "cells": [], "worksheets": []}}')
    with pytest.raises(ValueError, match="not a notebook in format 4"):
        code.sha256(path)


def test_reading_code_does_not_repeat_pythons_warnings_about_it(tmp_path, recwarn):
    (path := tmp_path / "model.py").write_text('import other\nlabel = "\\sigma"  # a remark\n')
    (tmp_path / "other.py").touch()
    assert code.sha256(path) == locks.sha256('import other\nlabel = "\\sigma"')
    assert code.used_by(path) == [tmp_path / "other.py"]
    assert not recwarn
