import matplotlib
import pytest

from support import Folder, copy_project, locked, people

matplotlib.use("Agg")

HOSTILE = '<script>alert(1)</script> $5 or $6 **b** {x} \\frac id="a" url(#b) 1.23456'


@pytest.fixture
def project(tmp_path):
    return copy_project(tmp_path)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A finished run with clusters, dropouts, a log scale, private columns and awkward text."""
    path = tmp_path_factory.mktemp("hostile")
    table = people(60).assign(email="someone@example.org", ip="192.0.2.7")
    table["school"] = [f"@school{case % 12}" for case in range(60)]
    table.loc[:3, "id"] = ["=1+1 <img src=x> $a$", "'=quoted", "001", "NA"]
    table["arm"] = ["_$a$ <i>", "b"] * 30
    table.loc[55:, "post"] = None
    options = ["--cluster", "school", "--scale", "log", "--floor", 0, "--ceiling", 100]
    options += ["--by", "arm"]
    plan = locked(path, table, *options, "--title", HOSTILE, "--unit", "<b>$ or $</b>")
    Folder(path).run("run", plan, "--sensitivity")
    return path
