"""The next step in a lock's history: a first lock, outcomes attached, or an amendment."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from twowave import __version__
from twowave.analysis import pins, soundness
from twowave.cohorts.reader import Waves
from twowave.errors import Refusal, listing
from twowave.plans import amendments, documents, guards, locks
from twowave.plans.data import READING, Data
from twowave.plans.locks import Change, History, Lock, Relock
from twowave.plans.plan import CohortPlan


def first_lock(file: Path, plan: CohortPlan, waves: Mapping[str, Waves], reason: str) -> Lock:
    waiting = soundness.awaited(plan, waves)
    step = _noted(f"The plan was locked, with {_holding(plan, waves)}.", reason)
    return Lock(
        format_version=documents.FORMAT_VERSION,
        seed=plan.seed,
        resamples=plan.resamples,
        plan_sha256=locks.plan_sha256(file),
        input_sha256=guards.hashes(file, plan, None),
        locked_with=__version__,
        history=History([step], waiting, waiting, settings=amendments.settings(plan)),
    )


def next_lock(
    file: Path,
    plan: CohortPlan,
    waves: Mapping[str, Waves],
    old: Lock,
    reason: str,
    decision: list[str],
) -> Lock:
    """`decision` is that of the last result."""
    new = replace(first_lock(file, plan, waves, ""), input_sha256=guards.hashes(file, plan, old))
    past, now, holding = old.history, new.history, _holding(plan, waves)
    late = {name: new.input_sha256[name] for name in guards.unpinned(file, plan, old)}
    old = replace(old, input_sha256=old.input_sha256 | late)
    changes = amendments.between(file.name, old, new, reason, decision)
    since = _Since(file, plan, past, _old_pins(file, plan, old), pins.of(waves), Counter())
    # Outcomes that were once attached have been seen, even if they are taken away again.
    blind = [key for key in past.blind if key in past.waiting or key not in now.waiting]
    steps = list(past.steps) or ["The plan was locked together with its data, outcomes included."]
    superseded = list(past.superseded)
    if changes and past.waiting:
        since.count_the_unread(changes[0].changes or [])
    if changes and since.only_awaited_data_came(changes):
        superseded += [change.before for change in changes if change.before]
        steps.append(_noted(f"Data was added, making {holding}. {since.account(changes)}", reason))
        changes = []
    elif changes and not reason:
        amendments.refuse_without_reason(file, changes, since.obstacle())
    elif changes:
        unseen = "data" in now.waiting and "data" in blind
        when = "before any outcome was attached" if unseen else f"with {holding}"
        steps.append(f"An amendment was made, {when}.")
    elif reason and not late:
        steps.append(_noted("The lock was lost, and made again from what it left.", reason))
    if late:
        steps.append(f"The lock was extended to {listing(late)}, which the notebook uses.")
    kept = replace(past, steps=steps, blind=blind, superseded=superseded)
    new = replace(new, amendments=[*old.amendments, *map(since.counted, changes)], history=kept)
    return new.with_history(
        waiting=now.waiting, settings=now.settings, unpinned=[*past.unpinned, *late]
    )


@dataclass
class _Since:
    """What has become of the cases since the last lock."""

    file: Path
    plan: CohortPlan
    past: History
    before: pins.Pins | None  # None if the private file is gone
    after: pins.Pins
    unread: Counter[tuple[str, str]]  # by cohort: who went or changed through a reading key

    def count_the_unread(self, edits: list[Change]) -> None:
        """New cases were never pinned, so only another reading shows what a key did to them."""
        for key, data in self.plan.cohorts.items():
            for other in _other_readings(data, key, edits):
                with suppress(Refusal):
                    seen = pins.of({key: soundness.read(self.file.parent, self.plan, other)})
                    counts = pins.compare(seen, self.after, key, filling=True)
                    self.unread |= Counter({(key, k): counts[k] for k in ("went", "changed")})
                    if self.unread:
                        break

    def counts(self, keys: list[str]) -> dict[str, int]:
        """How many came, went and changed in those cohorts, awaited values aside."""
        total = dict.fromkeys(["came", "went", "changed"], 0)
        for key in keys:
            found = pins.compare(
                self.before or {}, self.after, key, filling=key in self.past.waiting
            )
            for kind in total:
                total[kind] += max(found[kind], self.unread[key, kind])
        return total

    def only_awaited_data_came(self, changes: list[Relock]) -> bool:
        if not self.past.waiting or self.before is None:
            return False
        for change in changes:
            resaved = change.changes and amendments.only_how_saved(change.changes)
            if not (resaved or self._cohorts_in(change)):
                return False
        every = self.counts(list(self.plan.cohorts))
        closed = self.counts([key for key in self.plan.cohorts if key not in self.past.waiting])
        return not (every["went"] or every["changed"] or closed["came"])

    def account(self, changes: list[Relock]) -> str:
        parts = ["All that had been pinned was unchanged in value."] if self.before else []
        came = self.counts(list(self.plan.cohorts))["came"]
        parts.append(f"Cases enrolled since the step before: {came:,}.")
        if edits := changes[0].changes:
            parts.append(
                f"To match how the file is saved, the plan's {listing(c.key for c in edits)} "
                f"changed. Until then the plan's SHA-256 was {changes[0].before}."
            )
        return " ".join(parts)

    def obstacle(self) -> str:
        """Why awaited data cannot just be attached, as the end of a sentence."""
        if self.past.waiting and self.before is None:
            return f", and {locks.beside(self.file, locks.PRIVATE)} is not there to show how"
        counts = self.counts(list(self.plan.cohorts))
        if not (self.past.waiting and (counts["changed"] or counts["went"])):
            return ""
        whose = "by how the file is now read" if self.unread else "of the pinned cases"
        return f": {whose}, {counts['changed']:,} changed in value and {counts['went']:,} went"

    def counted(self, change: Relock) -> Relock:
        keys = self._cohorts_in(change)
        if not keys or self.before is None:
            return change
        cases = self.counts(keys)
        # Another order of the rows draws other resamples.
        ids = [name for name in self.before if name in (f"{key}/id" for key in keys)]
        reordered = not all(np.array_equal(self.before[k], self.after.get(k, [])) for k in ids)
        return replace(change, cases=cases, can_move_verdict=any(cases.values()) or reordered)

    def _cohorts_in(self, change: Relock) -> list[str]:
        """Those that are read from its file or, if that is no longer an input, were."""
        cohorts, path = self.plan.cohorts, guards.inputs(self.file, self.plan).get(change.file)
        dropped = "validation" not in cohorts and "validation/id" in (self.before or {})
        if dropped and not change.after:
            return ["validation"]
        return [key for key, data in cohorts.items() if path in data.paths(self.file.parent)]


def _other_readings(data: Data, cohort: str, edits: list[Change]) -> Iterator[Data]:
    """With each changed key as it was, or part of the way back, and then with all of them."""
    old = {
        key: json.loads(edit.old)
        for edit in edits
        for key in (*READING, "round_floats")
        if edit.key in (f"data.{key}", f"{cohort}.{key}") and not key.endswith("encoding")
    }
    settings = msgspec.to_builtins(data)
    tries = [old] if old else []
    tries += [{key: value} for key, value in old.items() if len(old) > 1]
    tries += [{k: n} for k in old if k.endswith("skip_rows") for n in range(settings[k] or 0)]
    for keys in tries:
        given = {key: value for key, value in (settings | keys).items() if value is not None}
        with suppress(Refusal):
            yield documents.convert(given, Data, cohort)


def _old_pins(file: Path, plan: CohortPlan, old: Lock) -> pins.Pins | None:
    """None unless the lock pinned no data, or the private file is the one that it names."""
    private = locks.beside(file, locks.PRIVATE)
    if old.history.waiting and old.input_sha256.keys() <= guards.used(file, plan).keys():
        return {}
    if private.is_file() and locks.file_sha256(private) == old.history.cases_sha256:
        return pins.load(private)[0]
    return None


def _holding(plan: CohortPlan, waves: Mapping[str, Waves]) -> str:
    """What there is of each cohort, in words."""
    parts = []
    for key in plan.cohorts:
        whose = "" if key == "data" else f"{key} "
        if key not in waves:
            parts.append(f"no {whose}data")
            continue
        x, y = (np.isfinite(wave).sum() for wave in (waves[key].baseline, waves[key].followup))
        parts.append(f"{x:,} {whose}baselines and {f'{y:,}' if y else 'no'} outcomes")
    return ", and ".join(parts)


def _noted(step: str, reason: str) -> str:
    return f"{step} Note: {reason}" if reason else step
