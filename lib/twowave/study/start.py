"""The first working cell of a study notebook: every guard, then the cohort."""

from collections.abc import Mapping
from typing import Any

from twowave.analysis import parameters
from twowave.analysis.records import Check
from twowave.analysis.session import Run, latest_audit
from twowave.errors import Refusal
from twowave.plans import guards
from twowave.plans.locks import Lock
from twowave.study import benchmark, chain, inputs
from twowave.study.inputs import Inputs


def begin(name: str, namespace: Mapping[str, Any]) -> tuple[Run, Inputs]:
    """Guard and read one of the study's plans. `namespace` holds the notebook's parameters."""
    needs = chain.CHAIN[name].needs
    source = "predecessor_audit" if needs else "benchmark"
    given = parameters.given(namespace, [*Lock.__struct_fields__, "root", "out", source])
    root = parameters.path(given, "root") or chain.default_root()
    out, path = parameters.path(given, "out"), parameters.path(given, source)
    plan_file = chain.plan_path(root, name)
    lock = parameters.lock(plan_file, given)
    plan = guards.locked_plan(plan_file, lock)
    if plan.study is None or plan.name != name:
        raise Refusal(f"{plan_file} is not the study's {name} plan.")

    if needs:
        path = path or latest_audit(needs, out, root)
        chain.require_audit(path, lock.predecessor_audit_sha256)
        found = inputs.from_audit(path, plan, plan.study)
        checks = list(found.checks)
    else:
        found = inputs.from_counts(root, plan, plan.study)
        checks = [*found.checks, *benchmark.verify(path, root, plan.study.originals)]
    checks += [
        Check(f"The study's own {what}", "not run", sha, "not shipped; recorded as provenance")
        for what, sha in plan.study.originals.items()
        if what not in (chain.TRAIN, chain.EVALUATOR, chain.COMMIT)
    ]
    return Run(plan, lock, found.cohort, out, checks), found
