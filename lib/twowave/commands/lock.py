"""twowave lock"""

import json
import shlex
from argparse import Namespace
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from twowave import __version__
from twowave.errors import Refusal
from twowave.plans import guards, locks
from twowave.plans import plan as plans
from twowave.plans.data import Data
from twowave.plans.documents import FORMAT_VERSION
from twowave.plans.locks import Lock, Relock
from twowave.plans.plan import Plan
from twowave.results.publishing import publish
from twowave.running import jobs
from twowave.study import chain


def main(options: Namespace) -> int:
    reason = " ".join((options.reason or "").split())
    loaded = {file: plans.load(file) for file in options.plans}
    changed: dict[Path, Lock] = {}
    for file, plan in loaded.items():
        if plan.data:
            changed |= _lock_cohort(file, plan, plan.data, reason)
    named = {file.resolve() for file, plan in loaded.items() if plan.study}
    for root in sorted(set(map(chain.root_of, named))):
        changed |= _lock_study(root, named, reason)
    publish({locks.beside(file): locks.dumps(lock).encode() for file, lock in changed.items()})
    for file, lock in changed.items():
        amended = f", with {len(lock.amendments)} amendment(s)" if lock.amendments else ""
        print(f"Locked {file}{amended}. Its SHA-256 is {lock.plan_sha256}.")
    following = shlex.join(["twowave", "run", *([] if named else map(str, options.plans))])
    print(f"Next: {following}" if changed else "Already locked; nothing has changed.")
    return 0


def _lock_cohort(file: Path, plan: Plan, data: Data, reason: str) -> dict[Path, Lock]:
    """Pin the plan and the data, once the data is seen to fit the plan. Nothing is scored."""
    if locks.beside(file).exists():
        old = locks.load(file)
        new = _amended(file, plan, old, reason)
        if new == old:
            return {}
    else:
        new = Lock(
            format_version=FORMAT_VERSION,
            seed=plan.seed,
            resamples=plan.resamples,
            plan_sha256=locks.plan_sha256(file),
            input_sha256=guards.input_hashes(file, plan),
        )

    from twowave.cohorts import waves

    waves.cohort(waves.read(locks.data_file(file, data), data), plan)
    return {file: replace(new, locked_with=__version__)}


def _lock_study(root: Path, named: Collection[Path], reason: str) -> dict[Path, Lock]:
    """Re-pin the whole chain, since its plans guard one another, if all of it reproduces."""
    changed: dict[Path, Lock] = {}
    planned: dict[str | None, jobs.Job] = {}
    for name, link in chain.CHAIN.items():
        file = chain.plan_path(root, name)
        if not locks.beside(file).exists():
            raise Refusal(
                f"{locks.beside(file)} is missing. Restore it: it holds what must reproduce."
            )
        old, plan = locks.load(file), plans.load(file)
        edited = locks.plan_sha256(file) != old.plan_sha256
        if edited and file not in named:
            raise Refusal(f"{file} has changed. Restore it, or name it in this command too.")
        new = replace(_amended(file, plan, old, reason), code_sha256=chain.code_hashes(root, name))
        if edited and new.code_sha256 == old.code_sha256:
            # Figures may follow an amended plan, but an amendment never excuses changed code.
            new = replace(new, figures_sha256="")
        if new != old:
            changed[file] = new
        planned[name] = jobs.for_plan(file, plan, new, jobs.Options(), planned.get(link.needs))
    if not changed:
        return {}

    from twowave.running.batch import running

    with running(list(planned.values())) as finished:
        for done in finished:
            if (file := done.job.plan_file) in changed:
                figures = json.loads(done.files["result.json"])["hashes"]["figures"]
                changed[file] = replace(changed[file], figures_sha256=figures)
    return changed


def _amended(file: Path, plan: Plan, old: Lock, reason: str) -> Lock:
    """`old` with today's plan and inputs, and an amendment for each that changed."""
    plan_sha256, inputs = locks.plan_sha256(file), guards.input_hashes(file, plan)
    before = {file.name: old.plan_sha256, **old.input_sha256}
    renamed = next((sha for name, sha in old.input_sha256.items() if name not in inputs), "")
    changes = [
        Relock(reason, name, before.get(name, renamed), after)
        for name, after in {file.name: plan_sha256, **inputs}.items()
        if before.get(name, renamed) != after
    ]
    if changes and not reason:
        what = file if changes[0].file == file.name else changes[0].file
        raise Refusal(
            f'{what} has changed since it was locked. Say why with --reason "...", '
            "and the report will show the amendment."
        )
    return replace(
        old,
        seed=plan.seed,
        resamples=plan.resamples,
        plan_sha256=plan_sha256,
        input_sha256=inputs,
        amendments=[*old.amendments, *changes],
    )
