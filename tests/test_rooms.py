"""The shape of the library."""

import ast
import subprocess
import sys

import pytest

from support import ROOT

PACKAGE = ROOT / "lib/twowave"
MODULES = [path for path in PACKAGE.rglob("*.py") if not path.name.startswith("__")]
# Each may import only those before it. Nothing but the commands comes after the study.
ROOMS = [
    *["errors", "limits", "progress", "core", "plans", "cohorts", "results", "analysis"],
    *["display", "sensitivity", "running", "study", "commands"],
]


@pytest.mark.parametrize("room", ROOMS)
def test_imports_run_one_way(room):
    paths = [*PACKAGE.glob(f"{room}.py"), *PACKAGE.glob(f"{room}/**/*.py")]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    used = {name.split(".")[1] for name in names if name.startswith("twowave.")}
    assert paths and used <= set(ROOMS[: ROOMS.index(room) + 1])


def test_every_module_has_a_room():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in MODULES} == set(
        ROOMS
    )


def test_importing_alters_nothing_in_a_users_process():
    script = """if True:
        import csv, gc, importlib, logging, pkgutil, signal, sys, twowave
        def state():
            hidden = [name for name, module in sys.modules.items() if module is None]
            level = logging.getLogger("papermill").level
            return hidden, level, csv.field_size_limit(), gc.get_threshold(), signal.getsignal(15)
        before = state()
        for module in pkgutil.walk_packages(twowave.__path__, "twowave."):
            importlib.import_module(module.name)
        print(state() == before)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"
