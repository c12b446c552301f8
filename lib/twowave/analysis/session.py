"""The first working cell of a notebook: its parameters, the guards, and then the run."""

import ast
from collections.abc import Mapping, Sequence
from copy import replace
from pathlib import Path
from typing import Any

import msgspec

from twowave.analysis import forecasting, soundness
from twowave.analysis.provenance import Provenance
from twowave.analysis.run import Run
from twowave.errors import Refusal, suggest
from twowave.plans import documents, guards, locks
from twowave.plans.plan import Labels
from twowave.results.result import Check

PARAMETERS = ("plan_file", "out", "earlier_verdicts", *locks.Lock.__struct_fields__)
_INJECTED = "# Parameters\n"


def begin(namespace: Mapping[str, Any]) -> Run:
    """Guard and read a user's plan and data. `namespace` holds the notebook's parameters."""
    given = parameters(namespace, PARAMETERS)
    plan_file = path(given, "plan_file")
    if plan_file is None:
        raise Refusal("Set the parameter plan_file to the path of a locked plan.yaml.")
    return opened(plan_file, given)


def opened(plan_file: Path, given: Mapping[str, Any]) -> Run:
    stored = locks.load(plan_file, locks.Lock)
    lock = merged(stored, given)
    # A parameter may ask for more than the lock on disk does, but can never stand in for it.
    plan = guards.locked_plan(plan_file, stored)
    if replace(lock, seed=stored.seed, resamples=stored.resamples) != stored:
        guards.locked_plan(plan_file, lock)
        raise Refusal(f"The notebook's parameters are not those in {locks.beside(plan_file)}.")
    cohorts = soundness.read_all(plan_file.parent, plan)
    bounded = plan.floor is not None or plan.ceiling is not None
    provenance = Provenance(
        lock=lock,
        locked=(lock.seed, lock.resamples) == (plan.seed, plan.resamples),
        checks=[
            Check.of(bool(plan.data.id), "No id is repeated", unless="the plan names no id column"),
            Check.of(bounded, "Every value is within the bounds", unless="the plan declares none"),
        ],
        cautions=soundness.cautions(plan_file, plan, stored, cohorts),
        earlier_verdicts=msgspec.convert(given.get("earlier_verdicts", {}), dict[str, list[str]]),
        out=path(given, "out"),
        sensitivity=f"{plan.name}-sensitivity",
    )
    run = Run(plan, cohorts["data"], forecasting.forecasts(plan), provenance)
    if "validation" not in cohorts:
        return run
    first, second = (Labels.of(data, plan.labels.unit) for data in plan.cohorts.values())
    if first != second:  # the plan's labels are those of the development cohort's waves
        plan = replace(plan, labels=second)
    return replace(run, plan=plan, cohort=cohorts["validation"], development=run)


def parameters(namespace: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """The `known` parameters that are set. Refuses any other, of which papermill only warns."""
    injected = [cell for cell in namespace.get("In", []) if cell.startswith(_INJECTED)]
    for line in ast.parse(injected[-1]).body if injected else []:
        if isinstance(line, ast.Assign):
            if (name := ast.unparse(line.targets[0])) not in known:
                raise Refusal(f"The notebook has no parameter {name!r}.{suggest(name, known)}")
            # Without the tag, papermill's cell comes first, and the defaults then undo it.
            if namespace.get(name) is None and ast.unparse(line.value) != "None":
                raise Refusal("The notebook's first code cell has lost its `parameters` tag.")
    return {name: namespace[name] for name in known if namespace.get(name) is not None}


def merged[L: locks.Lock](lock: L, given: Mapping[str, Any]) -> L:
    """The lock, with each value that was passed as a parameter in its place."""
    passed = {name: given[name] for name in lock.__struct_fields__ if name in given}
    content = msgspec.to_builtins(lock) | passed
    return documents.convert(content, type(lock), "The notebook's parameters")


def path(given: Mapping[str, Any], name: str) -> Path | None:
    return Path(str(given[name])) if name in given else None
