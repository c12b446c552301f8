"""twowave lock"""

import json
import warnings
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from twowave.commands import run
from twowave.errors import Refusal, listing
from twowave.plans import amendments, documents, guards, locks
from twowave.plans import plan as plans
from twowave.plans.locks import History, Lock
from twowave.results import ownership
from twowave.results.publishing import publish
from twowave.results.result import Result
from twowave.running.jobs import Options
from twowave.study import chain, schedule


@dataclass
class _Locked:
    locks: dict[Path, Lock] = field(default_factory=dict)  # the new ones, by plan
    files: dict[Path, bytes] = field(default_factory=dict)  # that go beside them
    pinned: list[Path] = field(default_factory=list)
    wild: list[str] = field(default_factory=list)


def lock(plan: str | Path, reason: str | None = None) -> None:
    """Pin a plan and its data, attach outcomes or, with a `reason`, record an amendment.

    A value that stands far from the rest of its wave is named in a warning.
    """
    for sentence in _lock_all([Path(plan)], reason, Options()).wild:
        warnings.warn(sentence, stacklevel=2)


def main(options: Namespace) -> int:
    chosen = Options(options.out, trust=options.trust, starting=run.announce)
    done = _lock_all(options.plans, options.reason, chosen)
    for file, new in done.locks.items():
        amended = f", with {len(new.amendments)} amendment(s)" if new.amendments else ""
        print(f"Locked {file}{amended}. Its SHA-256 is {new.plan_sha256}.")
        if new.history.steps:
            print(new.history.steps[-1])
    for sentence in done.wild:
        print(sentence)
    for path in done.files:
        if path.suffix == ".npz":
            print(f"{path} holds each case's values. Keep it as private as the data.")
        else:
            print(f"Deposit {path} with a registry now. Only that proves when the plan was locked.")
    print(_next(options.plans, list(done.locks.values())))
    return 0


def _next(files: Sequence[Path], made: list[Lock]) -> str:
    if not made:
        return "Already locked; nothing has changed."
    if awaited := sorted({key for new in made for key in new.history.waiting}):
        names = listing(locks.AWAITED[key] for key in awaited)
        return f"Next, once {names} are in: {locks.command('lock', *files)}"
    if any(map(chain.is_study, files)):
        return f"Next: {locks.command('run')}"
    own = any(name.endswith(".ipynb") for new in made for name in new.input_sha256)
    return f"Next: {locks.command('run', *files)}{' --trust' if own else ''}"


def _lock_all(files: Sequence[Path], reason: str | None, options: Options) -> _Locked:
    reason, done = " ".join((reason or "").split()), _Locked()
    study = {file.resolve() for file in files if chain.is_study(file)}
    for file in files:
        if file.resolve() not in study:
            _lock_own(file, reason, options.out or file.parent / "rendered", done)
    for root in sorted(set(map(chain.root_of, study))):
        done.locks |= schedule.relock(root, study, reason, options)
    texts = {locks.beside(file): locks.dumps(new).encode() for file, new in done.locks.items()}
    private = [locks.beside(f, locks.PRIVATE) for f in files if f.resolve() not in study]
    publish(done.files | texts, private, done.pinned)
    return done


def _lock_own(file: Path, reason: str, out: Path, done: _Locked) -> None:
    """Pin the plan and the data, once the data is seen to fit the plan. Nothing is scored."""
    from twowave.analysis import history, pins, soundness
    from twowave.running import statement

    plan = plans.load(file)
    old = locks.load(file, Lock) if locks.beside(file).exists() else None
    hashes = locks.plan_sha256(file), guards.hashes(file, plan, old)
    if old and (old.plan_sha256, old.input_sha256) == hashes:
        return
    last = ownership.last_result(file, plan.name, old, out)
    waves = soundness.read_so_far(file.parent, plan)
    new = history.first_lock(plan, waves, hashes, reason)
    if old := old or _recovered(file, new, last):
        if not (reason or locks.beside(file).exists() or old.plan_sha256 == new.plan_sha256):
            raise Refusal(
                f"{file} is not shown to be the plan that was locked here, whose lock is gone. "
                'Restore the lock, or say why with --reason "...". For a new study, move away the '
                "old one's results, statement and private file."
            )
        since = history.Since(file, plan, waves, old)
        new = history.continued(since, new, reason, last.decision if last else [])
    if new.history.waiting:
        ownership.require_marked(path := locks.beside(file, locks.STATEMENT), statement.MARK)
        done.files[path] = page = statement.render(plan, documents.read_text(file), new).encode()
        new = new.with_history(statement_sha256=locks.sha256(page))
    if waves:
        path = locks.beside(file, locks.PRIVATE)
        done.files[path] = pins.dumps(pins.of(waves), new)
        new = new.with_history(cases_sha256=locks.sha256(done.files[path]))
    done.locks[file] = new
    done.pinned += [file, *guards.inputs(file, plan).values()]
    done.wild += [line for each in waves.values() for line in soundness.wild(plan, each)]


def _recovered(file: Path, new: Lock, result: Result | None) -> Lock | None:
    """A lost lock, from the fullest record that it left. None if it left nothing."""
    from twowave.analysis import pins
    from twowave.running import statement

    private = locks.beside(file, locks.PRIVATE)
    cases = locks.file_sha256(private) if private.is_file() else ""
    copy = pins.load(private)[1] if cases else None
    records = [copy.with_history(cases_sha256=cases)] if copy else []
    records += [_lock_of(result, new)] if result else []
    if records:
        return max(records, key=lambda each: (len(each.amendments), len(each.history.steps)))
    stated = statement.read(locks.beside(file, locks.STATEMENT))
    if not (cases or stated):
        return None
    text, hashes = stated or ("", [])
    settings = amendments.settings(documents.parse(text, plans.CohortPlan, file)) if text else {}
    steps = ["An earlier lock was lost, and with it the order of the steps until then."]
    return replace(
        new,
        plan_sha256=locks.sha256(text) if text else "",
        input_sha256={name: sha for name, sha in new.input_sha256.items() if sha in hashes},
        history=History(steps, cases_sha256=cases, settings=settings),
    )


def _lock_of(result: Result, new: Lock) -> Lock:
    entries = msgspec.to_builtins([entry for entry in result.amendments if "before" in entry])
    for change in (change for entry in entries for change in entry.get("changes") or []):
        change |= {side: json.dumps(change[side], ensure_ascii=False) for side in ("old", "new")}
    return replace(
        new,
        plan_sha256=result.hashes["plan"],
        input_sha256=ownership.inputs_of(result),
        amendments=msgspec.convert(entries, list[locks.Relock]),
        history=result.history or History(),
    )
