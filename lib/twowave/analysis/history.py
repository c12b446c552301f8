"""The next step in a lock's history: a first lock, outcomes attached, or an amendment."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import replace
from pathlib import Path

import msgspec
import numpy as np
lazy import mistune
lazy from bs4 import BeautifulSoup

from twowave import __version__
from twowave.analysis import pins, soundness
from twowave.cohorts import reader
from twowave.cohorts.cohort import Waves
from twowave.errors import Refusal, listing
from twowave.plans import amendments, documents, guards, locks
from twowave.plans.data import READING, Data
from twowave.plans.locks import History, Lock, Relock
from twowave.plans.plan import CohortPlan
from twowave.results import ownership
from twowave.results.result import Result

Hashes = tuple[str, dict[str, str]]  # of a plan, and of its inputs


def first_lock(plan: CohortPlan, waves: Mapping[str, Waves], hashes: Hashes, reason: str) -> Lock:
    waiting = soundness.awaited(plan, waves)
    step = _noted(f"The plan was locked, with {_holding(plan, waves)}.", reason)
    return Lock(
        format_version=documents.FORMAT_VERSION,
        seed=plan.seed,
        resamples=plan.resamples,
        plan_sha256=hashes[0],
        input_sha256=hashes[1],
        locked_with=__version__,
        history=History([step], waiting, waiting, settings=amendments.settings(plan)),
    )


def continued(since: Since, new: Lock, reason: str, decision: list[str]) -> Lock:
    """A first lock, made to follow on from the old one. `decision` is that of the last result."""
    file, old, past, waiting = since.file, since.old, since.old.history, new.history.waiting
    late = {name: new.input_sha256[name] for name in guards.unpinned(file, since.plan, old)}
    old = replace(old, input_sha256=old.input_sha256 | late)
    changes = amendments.between(file.name, old, new, reason, decision)
    # Outcomes that were once attached have been seen, even if they are taken away again.
    blind = [key for key in past.blind if key in past.waiting or key not in waiting]
    steps = list(past.steps) or ["The plan was locked together with its data, outcomes included."]
    superseded, holding = list(past.superseded), _holding(since.plan, since.waves)
    reordered = past.reordered
    if since.only_awaited_data_came(changes):
        reordered = reordered or since.reordered(locks.AWAITED)
        superseded += [change.before for change in changes if change.before]
        steps.append(_noted(f"Data was added, making {holding}. {since.account(changes)}", reason))
        changes = []
    elif changes and not reason:
        amendments.refuse_without_reason(file, changes, since.obstacle())
    elif changes and "data" in waiting and "data" in blind:
        steps.append("An amendment was made, before any outcome was attached.")
    elif changes:
        steps.append(f"An amendment was made, with {holding}.")
    elif reason and not late:
        steps.append(_noted("The lock was lost, and made again from what it left.", reason))
    if late:
        steps.append(f"The lock was extended to {listing(late)}, which the notebook uses.")
    new = replace(new, amendments=[*old.amendments, *map(since.counted, changes)])
    new = new.with_history(steps=steps, blind=blind, superseded=superseded, reordered=reordered)
    return new.with_statements(past.statements).with_history(unpinned=[*past.unpinned, *late])


def recovered(file: Path, new: Lock, result: Result | None) -> Lock | None:
    """A lost lock, from the fullest record that it left. None if it left nothing."""
    private = locks.beside(file, locks.PRIVATE)
    cases = locks.file_sha256(private) if private.is_file() else ""
    copy = pins.load(private)[1] if cases else None
    records = [copy.with_history(cases_sha256=cases)] if copy else []
    records += [_lock_of(result, new)] if result else []
    records += _left_by_renaming(file.parent, new.history.settings["name"])
    if records:
        return max(records, key=lambda each: (len(each.amendments), len(each.history.steps)))
    stated = _stated(file)
    if not (cases or stated):
        return None
    text, hashes = stated or ("", [])
    settings = amendments.settings(documents.parse(text, CohortPlan, file)) if text else {}
    steps = ["An earlier lock was lost, and with it the order of the steps until then."]
    return replace(
        new,
        plan_sha256=locks.sha256(text) if text else "",
        input_sha256={name: sha for name, sha in new.input_sha256.items() if sha in hashes},
        history=History(steps, cases_sha256=cases, settings=settings),
    )


def _left_by_renaming(folder: Path, name: str) -> list[Lock]:
    """The locks of plans of that name, whose own file is gone."""
    owned = {locks.beside(path) for path in folder.glob("*.y*ml")}
    found = [documents.load(path, Lock) for path in folder.glob("*lock.yaml") if path not in owned]
    return [lock for lock in found if lock.history.settings.get("name") == name]


def _stated(file: Path) -> tuple[str, list[str]] | None:
    """The plan's text, unless it had been amended, and each hash. None if there is no statement."""
    for name, mark in locks.STATEMENTS.items():
        if (path := locks.beside(file, name)).is_file() and ownership.holds(path, mark):
            content = path.read_text("utf-8", "replace")
            html = mistune.create_markdown()(content) if path.suffix == ".md" else content
            page = BeautifulSoup(str(html), "html.parser")
            hashes = [found.text for found in page("code")]
            shown = page.pre.text if page.pre and "Amended (" not in content else ""
            # Around a block of text, either form may add one line end.
            texts = shown, shown.removeprefix("\n"), shown.removesuffix("\n")
            return next((text for text in texts if locks.sha256(text) in hashes), ""), hashes
    return None


def _lock_of(result: Result, new: Lock) -> Lock:
    entries = msgspec.to_builtins([entry for entry in result.amendments if "before" in entry])
    for change in (change for entry in entries for change in entry.get("changes") or []):
        change |= {side: json.dumps(change[side], ensure_ascii=False) for side in ("old", "new")}
    return replace(
        new,
        plan_sha256=result.hashes["plan"],
        input_sha256=ownership.inputs_of(result),
        amendments=msgspec.convert(entries, list[Relock]),
        history=result.history or History(),
    )


class Since:
    """What has become of the cases since the `old` lock."""

    def __init__(self, file: Path, plan: CohortPlan, waves: Mapping[str, Waves], old: Lock) -> None:
        self.file, self.plan, self.waves, self.old = file, plan, waves, old
        self.waiting = old.history.waiting
        self.before, self.after = _old_pins(file, plan, old), pins.of(waves)
        self.counts = {
            key: pins.compare(self.before or {}, self.after, key, filling=key in self.waiting)
            for key in locks.AWAITED
        }
        # New cases were never pinned, so only another reading shows what a key did to them.
        for key in (key for key in waves if key in self.waiting):
            self.counts[key] |= next(filter(None, self._lost_in_reading(key)), Counter())

    def total(self, keys: Iterable[str] = locks.AWAITED) -> dict[str, int]:
        chosen = [self.counts[key] for key in keys]
        return {kind: sum(each[kind] for each in chosen) for kind in ("came", "went", "changed")}

    def only_awaited_data_came(self, changes: list[Relock]) -> bool:
        if not (changes and self.waiting) or self.before is None:
            return False
        for change in changes:
            resaved = change.changes and amendments.only_how_saved(change.changes)
            if not (resaved or self._cohorts_in(change)):
                return False
        every, complete = self.total(), self.total(self.counts.keys() - self.waiting)
        return not (every["went"] or every["changed"] or complete["came"])

    def account(self, changes: list[Relock]) -> str:
        parts = ["All that had been pinned was unchanged in value."] if self.before else []
        parts.append("Cases enrolled since the step before: {came:,}.".format(**self.total()))
        if edits := changes[0].changes:
            parts.append(
                f"To match how the file is saved, the plan's {listing(c.key for c in edits)} "
                f"changed. Until then the plan's SHA-256 was {changes[0].before}."
            )
        return " ".join(parts)

    def obstacle(self) -> str:
        """Why awaited data cannot just be attached, as the end of a sentence."""
        if self.waiting and self.before is None:
            return f", and {locks.beside(self.file, locks.PRIVATE)} is not there to show how"
        _, went, changed = self.total().values()
        told = f": of its cases as now read, {changed:,} changed in value and {went:,} went"
        return told if self.waiting and (changed or went) else ""

    def counted(self, change: Relock) -> Relock:
        keys = self._cohorts_in(change)
        if not keys or self.before is None:
            return change
        cases = self.total(keys)
        moves = any(cases.values()) or self.reordered(keys)
        return replace(change, cases=cases, can_move_verdict=moves)

    def reordered(self, keys: Iterable[str]) -> bool:
        """Whether the pinned cases are in another order, which draws other resamples."""
        return any(self.counts[key]["moved"] for key in keys)

    def _cohorts_in(self, change: Relock) -> list[str]:
        """Those that are read from its file or, if that is no longer an input, were."""
        cohorts, path = self.plan.cohorts, guards.inputs(self.file, self.plan).get(change.file)
        dropped = "validation" not in cohorts and "validation/id" in (self.before or {})
        if dropped and not change.after:
            return ["validation"]
        return [key for key, data in cohorts.items() if path in data.paths(self.file.parent)]

    def _lost_in_reading(self, cohort: str) -> Iterator[Counter[str]]:
        """Against the file as read with the changed keys put back: all, each, or part-way."""
        plan = self.plan
        edits = amendments.changes(self.old.history.settings, amendments.settings(plan))
        old = {
            key: json.loads(edit.old)
            for edit in edits
            for key in (*READING, "round_floats")
            if edit.key in (f"data.{key}", f"{cohort}.{key}") and not key.endswith("encoding")
        }
        now = msgspec.to_builtins(plan.cohorts[cohort])
        tries = [old] if len(old) > 1 else []
        tries += [{key: value} for key, value in old.items()]
        for key in (key for key in old if key.endswith("skip_rows")):
            tries += [{key: fewer} for fewer in range(now[key] or 0)]
        for key in (key for key in old if key.endswith("header_row") and now[key]):
            left_out = key.replace("header_row", "leave_out")  # a second header, under more cases
            tries.append({key: old[key], left_out: [*now[left_out], now[key]]})
        for keys in tries:
            with suppress(Refusal):
                given = {key: value for key, value in (now | keys).items() if value is not None}
                data = documents.convert(given, Data, cohort)
                other = reader.read(self.file.parent, data, plan.columns, plan.predictions)
                counts = pins.compare(pins.of({cohort: other}), self.after, cohort, filling=True)
                yield counts - Counter(came=counts["came"], moved=counts["moved"])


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
