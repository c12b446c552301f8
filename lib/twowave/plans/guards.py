"""The hash guards of a plan. They load no numerical library, so a refusal is immediate."""

from pathlib import Path

from twowave.errors import Refusal
from twowave.plans import code, locks
from twowave.plans import plan as plans
from twowave.plans.data import Data
from twowave.plans.plan import CohortPlan


def require_plan(plan_file: Path, lock: locks.Lock) -> None:
    remedy = locks.amend_or_restore(plan_file)
    locks.require(plan_file, locks.plan_sha256(plan_file), lock.plan_sha256, remedy)


def locked_plan(plan_file: Path, lock: locks.Lock) -> CohortPlan:
    """The plan, if it and all the files that its lock pins are there and unchanged."""
    require_plan(plan_file, lock)
    if lock.history.waiting:
        raise Refusal(
            f"{plan_file} is waiting for {lock.awaited}. Once they are in the data file, attach "
            f"them: {locks.command('lock', plan_file)}"
        )
    plan = plans.load(plan_file)
    for path in data_files(plan_file, plan):
        _require_input(path)
    found = hashes(plan_file, plan, lock)
    for name in unpinned(plan_file, plan, lock):
        del found[name]
    locks.require_all(found, lock.input_sha256, locks.amend_or_restore(plan_file))
    return plan


def data_files(plan_file: Path, plan: CohortPlan) -> list[Path]:
    return [path for data in plan.cohorts.values() for path in data.paths(plan_file.parent)]


def used(plan_file: Path, plan: CohortPlan) -> dict[str, Path]:
    """The plan's own notebook, if it has one, and then the files that it uses."""
    if not plan.notebook:
        return {}
    notebook = plan_file.with_name(plan.notebook)
    ours = [plan_file, locks.beside(plan_file), locks.beside(plan_file, locks.PRIVATE)]
    ours += data_files(plan_file, plan)
    paths = [path for path in code.used_by(notebook) if path not in ours]
    names = {path.relative_to(plan_file.parent).as_posix(): path for path in [notebook, *paths]}
    return {name: path for name, path in names.items() if not name.startswith("rendered/")}


def inputs(plan_file: Path, plan: CohortPlan) -> dict[str, Path]:
    """The files that a lock pins besides the plan, under the names that it gives them."""
    files = used(plan_file, plan)
    data: dict[str, Path] = {}
    for number, path in enumerate(dict.fromkeys(data_files(plan_file, plan)), 1):
        data[f"{path.name} ({number})" if path.name in data | files else path.name] = path
    return data | files


def hashes(plan_file: Path, plan: CohortPlan, lock: locks.Lock | None) -> dict[str, str]:
    """Of the inputs that exist. One that differs only in its line ends keeps the lock's hash."""
    found, pinned = {}, lock.input_sha256 if lock else {}
    for name, path in inputs(plan_file, plan).items():
        if path.suffix in code.SUFFIXES:
            found[name] = code.sha256(path)
        elif path.is_file():
            same = name in pinned and locks.matches(path, pinned[name])
            found[name] = pinned[name] if same else locks.file_sha256(path)
    return found


def unpinned(plan_file: Path, plan: CohortPlan, lock: locks.Lock) -> list[str]:
    """What the notebook uses, and the lock left out because its release pinned no such file."""
    names = [] if lock.pins_modules else list(used(plan_file, plan))[1:]
    return [name for name in names if name not in lock.input_sha256]


def has_come(data: Data, folder: Path) -> bool:
    """Whether a cohort has a file yet. Only one that is marked `later` may have none."""
    paths = data.paths(folder)
    if data.later and not paths[0].exists():
        return False
    for path in paths[:1] if data.later else paths:
        _require_input(path)
    return True


def _require_input(path: Path) -> None:
    if not path.exists():
        raise Refusal(
            f"{path}: no such file. It may also be put beside the plan. If it does not exist "
            "yet, put `later: true` beside its name in the plan, as `new --later` does."
        )
    locks.require_file(path)
