"""The hash guards of a plan. They load no numerical library, so a refusal is immediate."""

from pathlib import Path

from twowave.errors import Refusal, listing
from twowave.plans import code, locks
from twowave.plans import plan as plans
from twowave.plans.locks import Lock
from twowave.plans.plan import CohortPlan

AWAITED = {"data": "the outcomes", "validation": "the validation cohort's outcomes"}


def require_plan(plan_file: Path, lock: Lock) -> None:
    remedy = locks.amend_or_restore(plan_file)
    locks.require(plan_file, locks.plan_sha256(plan_file), lock.plan_sha256, remedy)


def locked_plan(plan_file: Path, lock: Lock) -> CohortPlan:
    """The plan, if it and all the files that its lock pins are there and unchanged."""
    require_plan(plan_file, lock)
    if lock.history and lock.history.waiting:
        raise Refusal(
            f"{plan_file} is waiting for {listing(map(AWAITED.__getitem__, lock.history.waiting))}."
            f" Once they are in the data file, attach them: {locks.command('lock', plan_file)}"
        )
    plan = plans.load(plan_file)
    files = inputs(plan_file, plan)
    found = {name: input_sha256(path, plan) for name, path in files.items()}
    for name, path in files.items():
        if found[name] != (expected := lock.input_sha256.get(name)):
            require_same_line_ends(plan_file, path, expected)
    locks.require_all(found, lock.input_sha256, locks.amend_or_restore(plan_file))
    return plan


def inputs(plan_file: Path, plan: CohortPlan) -> dict[str, Path]:
    """The files that a lock pins besides the plan, under the names that it gives them."""
    paths = [path for data in plan.cohorts.values() for path in data.paths(plan_file.parent)]
    paths += [plan_file.with_name(plan.notebook)] if plan.notebook else []
    files: dict[str, Path] = {}
    for number, path in enumerate(dict.fromkeys(paths), 1):
        files[f"{path.name} ({number})" if path.name in files else path.name] = path
    return files


def input_sha256(path: Path, plan: CohortPlan) -> str:
    if path.name == plan.notebook:
        return code.notebook_sha256(path)
    require_input(path)
    return locks.file_sha256(path)


def require_input(path: Path) -> None:
    if not path.exists():
        raise Refusal(
            f"{path}: no such file. It may also be put beside the plan. If it does not exist "
            "yet, put `later: true` beside its name in the plan, as `new --later` does."
        )
    locks.require_file(path)


def require_same_line_ends(plan_file: Path, path: Path, expected: str | None) -> None:
    """Git and editors convert line ends unasked, and nothing else would show it."""
    plain = path.read_bytes().replace(b"\r\n", b"\n")
    for name, ending in [("LF", b"\n"), ("CRLF", b"\r\n")]:
        if locks.sha256(plain.replace(b"\n", ending)) == expected:
            raise Refusal(
                f"{path} has changed, but only in its line ends: it was locked with {name}. "
                f"In Git, `* -text` in .gitattributes prevents that. "
                f"{locks.amend_or_restore(plan_file)}"
            )
