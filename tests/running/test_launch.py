"""A plan's own notebook, with modules beside it."""

import os
import py_compile

import nbformat
import pytest

import twowave
from support import edit, locked, opened, people
from support import twowave as command
from twowave.plans import locks
from twowave.running import batch


def add_cell(notebook, source):
    found = nbformat.read(notebook, 4)
    place = next(k for k, cell in enumerate(found.cells, 1) if "session.begin" in cell.source)
    found.cells.insert(place, nbformat.v4.new_code_cell(source))
    nbformat.write(found, notebook)


@pytest.fixture
def plan(tmp_path):
    plan = locked(tmp_path, people(), "--notebook")
    plan.with_name("model.py").write_text("SLOPE = 1\n")
    add_cell(plan.with_name("report.ipynb"), "import model\nrun.use()")
    twowave.lock(plan, "A model")
    return plan


def test_an_edit_to_a_modules_code_is_an_amendment(plan):
    edit(plan.with_name("model.py"), "1", "1  # in full")
    assert opened(plan).provenance.cautions == []
    edit(plan.with_name("model.py"), "1", "2")
    for step in (opened, twowave.lock):
        with pytest.raises(ValueError, match=r"model\.py has changed"):
            step(plan)
    twowave.lock(plan, "Steeper")
    last = locks.load(plan, locks.Lock).amendments[-1]
    assert (last.file, last.can_move_verdict) == ("model.py", True)


def test_only_pinned_source_runs_and_warnings_reach_the_terminal(plan, capsys):
    """One kernel for all of these, since each takes seconds."""
    model, stale = plan.with_name("model.py"), plan.with_name("stale.txt")
    stale.write_text("SLOPE = 9\n")
    os.utime(stale, ns=(0, model.stat().st_mtime_ns))
    compiled = py_compile.compile(model)
    py_compile.compile(stale, compiled)
    for name in ("tabnanny.py", "hidden.py", "prior.txt", "ipython_config.py"):
        plan.with_name(name).write_text("import os; os._exit(1)")
    source = """if True:
        import importlib, tabnanny, warnings
        warnings.warn(f"the slope is {model.SLOPE}")
        open("made.txt", "w").close(), open("ma" + "de.txt").close()
        try:
            open("pri" + "or.txt")
        except ValueError as refusal:
            warnings.warn(str(refusal))
        importlib.import_module("hid" + "den")"""
    with pytest.raises(ValueError, match=r"uses hidden\.py, which the lock does not pin"):
        batch.run_models(plan.with_name("report.ipynb"), {"plan_file": str(plan)}, source)
    warned = capsys.readouterr().err
    assert "UserWarning: the slope is 1" in warned and "reads prior.txt, which the lock" in warned


def test_new_cases_may_lie_beside_the_plan(plan, capfd):
    edit(plan, "  - raw ", "  - {name: own, custom: true}\n  - raw ")
    add_cell(plan.with_name("report.ipynb"), "import twowave\nrun.use(own=twowave.Linear())")
    twowave.lock(plan, "A model of our own")
    people(7).to_csv(file := plan.with_name("new.csv"), index=False)
    assert command("predict", plan, file, "--forecast", "own", "--trust") == 0
    assert capfd.readouterr().out.count(",own,") == 7


def test_a_path_in_a_variable_or_in_parts_is_pinned(plan):
    (plan.parent / "inputs").mkdir()
    for name in ("prior.json", "inputs/w.csv"):
        (plan.parent / name).write_text("1")
    add_cell(plan.with_name("report.ipynb"), 'PRIOR = "prior.json"')
    add_cell(plan.with_name("report.ipynb"), 'open(PRIOR), read(os.path.join("inputs", "w.csv"))')
    twowave.lock(plan, "Priors")
    assert {"prior.json", "inputs/w.csv"} < locks.load(plan, locks.Lock).input_sha256.keys()


def test_from_python_a_run_is_silent_and_leaves_no_compiled_file(plan, capfd):
    with pytest.raises(ValueError, match="trust=True"):
        twowave.run(plan)
    capfd.readouterr()
    result = twowave.run(str(plan), trust=True)
    assert capfd.readouterr() == ("", "") and not list(plan.parent.rglob("__pycache__"))
    assert len(result.audit) == 40 and "model.py" in result.hashes


def test_an_earlier_releases_lock_runs_and_says_what_it_left_unpinned(plan):
    lock = locks.beside(plan)
    edit(lock, f'  model.py: "{locks.load(plan, locks.Lock).input_sha256["model.py"]}"\n', "")
    with pytest.raises(ValueError, match=r"model\.py has no hash"):
        opened(plan)
    edit(lock, f'locked_with: "{twowave.__version__}"', 'locked_with: "0.2.0"')
    (caution,) = opened(plan).provenance.cautions
    assert "model.py" in caution
    twowave.lock(plan)
    run = opened(plan)
    assert run.provenance.cautions == [caution] and "model.py" in run.provenance.hashes
