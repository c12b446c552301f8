"""The next lock of a user's plan: a first one, outcomes attached, or an amendment."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import numpy as np

from twowave import __version__
from twowave.analysis import pins, soundness
from twowave.cohorts import cohort as cohorts
from twowave.cohorts import screen
from twowave.cohorts.reader import Waves
from twowave.errors import listing
from twowave.plans import guards, history, locks
from twowave.plans.documents import FORMAT_VERSION
from twowave.plans.locks import History, Lock, Relock
from twowave.plans.plan import CohortPlan
from twowave.results import ownership
from twowave.results.result import Result

_WHOSE = {"data": "", "validation": "validation "}
Counts = dict[str, dict[str, int]]


@dataclass(frozen=True)
class Present:
    """A plan and its files as they are now, read and screened. A cohort with no file is absent."""

    file: Path
    plan: CohortPlan
    waves: dict[str, Waves]

    @classmethod
    def read(cls, file: Path, plan: CohortPlan) -> "Present":
        found = {}
        for key, data in plan.cohorts.items():
            paths = data.paths(file.parent)
            if paths[0].exists() or not data.later:
                for path in paths[: 1 if data.later else None]:
                    guards.require_input(path)
                found[key] = soundness.read(file.parent, plan, data)
                screen.require_no_codes(found[key])
        present = cls(file, plan, found)
        soundness.require_sound(plan, present.complete())
        return present

    @property
    def waiting(self) -> list[str]:
        return [
            key
            for key in self.plan.cohorts
            if key not in self.waves or np.isnan(self.waves[key].followup).all()
        ]

    def complete(self) -> dict[str, cohorts.Cohort]:
        return {k: cohorts.complete(w) for k, w in self.waves.items() if k not in self.waiting}

    def holding(self, key: str) -> str:
        """What there is of one cohort, in words."""
        if key not in self.waves:
            return f"no {_WHOSE[key]}data"
        waves = self.waves[key]
        baselines, outcomes = (int((~np.isnan(v)).sum()) for v in (waves.baseline, waves.followup))
        known = f"{outcomes:,}" if outcomes else "no"
        return f"{baselines:,} {_WHOSE[key]}baselines and {known} outcomes"


def hashes(file: Path, plan: CohortPlan) -> dict[str, str]:
    """Of the inputs that exist. `Present.read` refuses any other that is due."""
    files = guards.inputs(file, plan).items()
    return {
        name: guards.input_sha256(path, plan)
        for name, path in files
        if path.exists() or name == plan.notebook
    }


def recovered(result: Result) -> Lock:
    """The lock that made a result, as far as the result records it."""
    amendments = [_relock(entry) for entry in result.amendments if "before" in entry]
    return Lock(
        format_version=FORMAT_VERSION,
        seed=result.settings["seed"],
        resamples=result.settings["resamples"],
        plan_sha256=result.hashes["plan"],
        input_sha256=ownership.inputs_of(result),
        amendments=amendments,
        history=result.history,
    )


def next_lock(
    now: Present, old: Lock | None, reason: str, decision: list[str]
) -> tuple[Lock, bytes]:
    """The lock, and the content of its private file. `decision` is that of the last result."""
    plan, pinned = now.plan, pins.of(now.waves)
    private, inputs = pins.dumps(pinned), hashes(now.file, now.plan)
    past = (old.history if old else None) or History()
    holding = ", and ".join(map(now.holding, plan.cohorts))
    amendments, superseded = (list(old.amendments) if old else []), list(past.superseded)
    steps = past.steps or ["The plan was locked together with its data, outcomes included."]
    note = f" Note: {reason}" * bool(reason)
    # Outcomes that were once attached have been seen, even if they are taken away again.
    blind = [key for key in past.blind if key in past.waiting or key not in now.waiting]
    if old is None:
        steps, blind = [f"The plan was locked, with {holding}.{note}"], now.waiting
    else:
        before = _old_pins(now, old)
        changes = history.amendments(now.file, plan, old, inputs, reason, decision)
        since = None  # for each cohort, how many came, went and changed, awaited values aside
        if before is not None:
            changes = [_counted(now, change, before, pinned) for change in changes]
            since = {
                key: pins.compare(before, pinned, key, filling=key in past.waiting)
                for key in plan.cohorts
            }
        if enrolled := _attachment(now, past, changes, since, bool(before)):
            superseded += [change.before for change in changes if change.before]
            steps = [*steps, f"Data was added, making {holding}. {enrolled}{note}"]
        elif changes:
            if not reason:
                _refuse_without_reason(now, past, changes, since)
            amendments += changes
            unseen = "data" in now.waiting and "data" in blind
            when = "before any outcome was attached" if unseen else f"with {holding}"
            steps = [*steps, f"An amendment was made, {when}."]
        elif reason:
            steps = [*steps, f"The lock was lost, and made again from the last result.{note}"]
    settings = history.settings(plan)
    lock = Lock(
        format_version=FORMAT_VERSION,
        seed=plan.seed,
        resamples=plan.resamples,
        plan_sha256=locks.plan_sha256(now.file),
        input_sha256=inputs,
        locked_with=__version__,
        amendments=amendments,
        history=History(
            steps,
            now.waiting,
            blind,
            superseded,
            locks.sha256(private),
            settings,
            past.statement_sha256,
        ),
    )
    return lock, private


def _counted(now: Present, change: Relock, before: pins.Pins, after: pins.Pins) -> Relock:
    """With the change in the cohorts that are read from its file or, if that is gone, were."""
    if change.file == now.file.name or change.file.endswith(".ipynb"):
        return change
    cohorts, path = now.plan.cohorts, guards.inputs(now.file, now.plan).get(change.file)
    keys = [key for key, data in cohorts.items() if path in data.paths(now.file.parent)]
    keys = keys or [key for key in _WHOSE if key not in cohorts and f"{key}/id" in before]
    keys = keys or list(cohorts)
    counts = [pins.compare(before, after, key, filling=False) for key in keys]
    cases = {kind: sum(each[kind] for each in counts) for kind in counts[0]}
    ids = [name for key in keys if (name := f"{key}/id") in before]
    # Another order of the rows draws other resamples.
    same = all(np.array_equal(before[name], after.get(name, [])) for name in ids)
    moves = any(cases.values()) or not same
    return msgspec.structs.replace(change, cases=cases, can_move_verdict=moves)


def _attachment(
    now: Present, past: History, changes: list[Relock], since: Counts | None, any_pinned: bool
) -> str:
    """Words for it, if all that has happened is that awaited data has come. Otherwise nothing."""
    if not (changes and past.waiting) or since is None:
        return ""
    for change in changes:
        edited = change.file == now.file.name
        if change.file == now.plan.notebook or (edited and not _only_saving(change)):
            return ""
    for key, counts in since.items():
        if counts["went"] or counts["changed"] or (counts["came"] and key not in past.waiting):
            return ""
    came = sum(counts["came"] for counts in since.values())
    kept = "All that had been pinned was unchanged in value. " * any_pinned
    edits = "".join(
        f" To match how the file is saved, the plan's {listing(c.key for c in change.changes)} "
        f"changed. Until then the plan's SHA-256 was {change.before}."
        for change in changes
        if change.changes
    )
    return f"{kept}Cases enrolled since the step before: {came:,}.{edits}"


def _only_saving(change: Relock) -> bool:
    return bool(change.changes) and history.only_how_saved(change.changes or [])


def _old_pins(now: Present, old: Lock) -> pins.Pins | None:
    if old.history is None:
        return None
    if old.history.cases_sha256 == locks.sha256(pins.dumps({})):
        return {}
    return pins.load(locks.beside(now.file, pins.FILE), old.history.cases_sha256)


def _refuse_without_reason(
    now: Present, past: History, changes: list[Relock], since: Counts | None
) -> NoReturn:
    why = ""
    if past.waiting and changes[0].file != now.file.name:
        if since is None:
            why = f", and {locks.beside(now.file, pins.FILE)} is not there to show how"
        else:
            went, changed = (sum(c[kind] for c in since.values()) for kind in ("went", "changed"))
            why = f": of the pinned cases, {changed:,} changed in value and {went:,} went"
    history.refuse_without_reason(now.file, changes, why)


def _relock(entry: dict[str, Any]) -> Relock:
    changes = entry.get("changes") and [
        {key: json.dumps(v, ensure_ascii=False) if key != "key" else v for key, v in c.items()}
        for c in entry["changes"]
    ]
    return msgspec.convert(entry | {"changes": changes}, Relock)
