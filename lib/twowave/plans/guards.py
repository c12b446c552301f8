"""The hash guards of any plan. They load no numerical library, so a refusal is immediate."""

from pathlib import Path

from twowave.plans import locks
from twowave.plans import plan as plans
from twowave.plans.locks import Lock
from twowave.plans.plan import Plan
from twowave.study import chain


def locked_plan(plan_file: Path, lock: Lock) -> Plan:
    """The plan, if it and all the files that its lock pins are unchanged."""
    remedy = locks.amend_or_restore(plan_file)
    locks.require(plan_file, locks.plan_sha256(plan_file), lock.plan_sha256, remedy)
    plan = plans.load(plan_file)
    locks.require_all(input_hashes(plan_file, plan), lock.input_sha256, remedy)
    if plan.study:
        remedy = f"If the results still reproduce, `twowave lock {plan_file}` will pin it."
        code = chain.code_hashes(chain.root_of(plan_file), plan.name)
        locks.require_all(code, lock.code_sha256, remedy)
    return plan


def input_hashes(plan_file: Path, plan: Plan) -> dict[str, str]:
    if plan.data:
        path = locks.data_file(plan_file, plan.data)
        return {path.name: locks.file_sha256(path)}
    return chain.input_hashes(chain.root_of(plan_file), plan)
