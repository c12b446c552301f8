"""twowave lock"""

from argparse import Namespace
from pathlib import Path

from msgspec.structs import replace

from twowave.commands import dispatch
from twowave.errors import Refusal, listing
from twowave.plans import documents, guards, locks
from twowave.plans import plan as plans
from twowave.plans.locks import Lock
from twowave.results import ownership
from twowave.results.publishing import publish
from twowave.results.result import Result, read_if_there
from twowave.running.jobs import Options
from twowave.study import chain, schedule


def main(options: Namespace) -> int:
    reason = " ".join((options.reason or "").split())
    study = {file.resolve() for file in options.plans if dispatch.is_study(file)}
    changed: dict[Path, Lock] = {}
    files: dict[Path, bytes] = {}
    for file in options.plans:
        if file.resolve() not in study and (found := _lock_own(file, reason, options.out)):
            changed[file] = found[0]
            files |= found[1]
    for root in sorted(set(map(chain.root_of, study))):
        changed |= schedule.relock(root, study, reason, Options(trust=options.trust))
    files |= {locks.beside(file): locks.dumps(lock).encode() for file, lock in changed.items()}
    publish(files, private=[path for path in files if path.suffix == ".npz"])

    for file, lock in changed.items():
        amended = f", with {len(lock.amendments)} amendment(s)" if lock.amendments else ""
        print(f"Locked {file}{amended}. Its SHA-256 is {lock.plan_sha256}.")
        if lock.history and lock.history.steps:
            print(lock.history.steps[-1])
    for path in files:
        if path.suffix == ".npz":
            print(f"{path} holds each case's values. Keep it as private as the data.")
        elif path.suffix == ".html":
            print(
                f"Deposit {path} with a registry now. It is what can prove when the plan was "
                "locked."
            )
    print(_next(options, changed, bool(study)))
    return 0


def _next(options: Namespace, changed: dict[Path, Lock], study: bool) -> str:
    if not changed:
        return "Already locked; nothing has changed."
    awaited = {key for lock in changed.values() if lock.history for key in lock.history.waiting}
    if awaited:
        names = listing(words for key, words in guards.AWAITED.items() if key in awaited)
        return f"Next, once {names} are in: {locks.command('lock', *options.plans)}"
    own = any(name.endswith(".ipynb") for lock in changed.values() for name in lock.input_sha256)
    return f"Next: {locks.command('run', *([] if study else options.plans), *['--trust'] * own)}"


def _lock_own(file: Path, reason: str, out: Path | None) -> tuple[Lock, dict[Path, bytes]] | None:
    """Pin the plan and the data, once the data is seen to fit the plan. Nothing is scored."""
    from twowave.analysis import forecasting, locking, pins
    from twowave.running import statement

    plan = plans.load(file)
    old = locks.load(file, Lock) if locks.beside(file).exists() else None
    if old and (old.plan_sha256, old.input_sha256) == (
        locks.plan_sha256(file),
        locking.hashes(file, plan),
    ):
        return None
    earlier = _earlier_result(file, plan.name, old, out or file.parent / "rendered")
    old = old or (locking.recovered(earlier) if earlier else None)
    now = locking.Present.read(file, plan)
    lock, private = locking.next_lock(now, old, reason, earlier.decision if earlier else [])
    files = {locks.beside(file, pins.FILE): private} if now.waves else {}
    if lock.history and lock.history.waiting:
        ownership.require_marked(path := locks.beside(file, statement.FILE), statement.MARK)
        if not old and path.exists() and not ownership.holds(path, lock.plan_sha256):
            raise Refusal(
                f"{path} states an earlier form of this plan, whose lock is gone. Restore the "
                "lock, so that its history is kept, or move the statement away."
            )
        described = {name: f.description for name, f in forecasting.forecasts(plan).items()}
        files[path] = statement.render(plan, documents.read_text(file), lock, described).encode()
        pinned = replace(lock.history, statement_sha256=locks.sha256(files[path]))
        lock = replace(lock, history=pinned)
    return lock, files


def _earlier_result(file: Path, name: str, lock: Lock | None, out: Path) -> Result | None:
    """This plan's last result. With no lock, that is any result that no other plan here owns."""
    stored = [r for path in sorted(out.glob("*/result.json")) if (r := read_if_there(path.parent))]
    stored = [result for result in stored if result.verdict and not result.public]
    if lock:
        own = [result for result in stored if result.hashes.get("plan") in lock.hashes]
        return max(own, key=lambda result: len(result.amendments), default=None)
    others = [documents.read_text(path) for path in file.parent.glob("*lock.yaml")]
    orphans = [r for r in stored if not any(r.hashes["plan"] in text for text in others)]
    if out != file.parent / "rendered":  # a shared folder also holds other people's results
        orphans = [result for result in orphans if result.plan == name]
    named = [result for result in orphans if result.plan == name] or orphans
    if len(named) == 1:  # its history may go on under another name
        first = named[0].hashes["plan"]
        named += [r for r in orphans if any(a.get("before") == first for a in r.amendments)]
        return max(named, key=lambda result: len(result.amendments))
    if named:
        raise Refusal(
            f"{out} holds results whose locks are gone: {listing(r.plan for r in named)}. Restore "
            "the lock of this plan, so that its history is kept, or move those results away."
        )
    return None
