"""twowave check: do a folder's plan, data and pages agree? It changes nothing."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from twowave.commands import dispatch
from twowave.errors import Refusal
from twowave.plans import guards, locks
from twowave.plans import plan as plans
from twowave.plans.locks import Lock
from twowave.results import verifying
from twowave.results.result import read_if_there
from twowave.results.verifying import AGREES, DIFFERS, PARTLY, UNCHECKED
from twowave.running import statement
from twowave.running.jobs import Options

Finding = tuple[Path, str, str]


def main(options: Namespace) -> int:
    files = [path / "plan.yaml" if path.is_dir() else path for path in options.plans]
    own = [file for file in files if not dispatch.is_study(file)]
    findings = [finding for file in own for finding in _pinned(file, options.out)]
    try:
        planned = dispatch.planned(files, Options(options.out, trust=options.trust))
        made = dispatch.produce(planned, quiet=True)
    except Refusal as refusal:
        if not own:
            raise
        findings += [f for file in own for f in _without_running(file, options.out, str(refusal))]
    else:
        findings += [
            (job.plan_file, AGREES, "with its lock")
            for job in planned
            if job.plan_file not in own and not job.exploratory
        ]
        findings += [(path, *found) for path in made if (found := verifying.compared(path, made))]
    for path, status, note in findings:
        print(f"{status:<14} {path}{f': {note}' * bool(note)}")
    bad = sum(status in (DIFFERS, UNCHECKED) for _, status, _ in findings)
    partly = sum(status == PARTLY for _, status, _ in findings)
    calm = (
        f"Nothing disagrees, but {partly} could be checked only in part."
        if partly
        else "All agree."
    )
    print(f"{bad} of {len(findings)} files disagree or could not be checked." if bad else calm)
    return int(bool(bad))


def _pinned(file: Path, out: Path | None) -> Iterator[Finding]:
    """The plan, its inputs, its statement and the release of its result, against the lock."""
    lock, plan = locks.load(file, Lock), plans.load(file)
    same = locks.plan_sha256(file) == lock.plan_sha256
    amended = f", which records {len(lock.amendments)} amendment(s)" * bool(lock.amendments)
    yield (
        file,
        AGREES if same else DIFFERS,
        f"{'with' if same else 'from'} {locks.beside(file).name}{amended}",
    )
    for name, path in guards.inputs(file, plan).items():
        if not path.is_file():
            yield path, UNCHECKED, "no such file; it may be put beside the plan"
        elif guards.input_sha256(path, plan) == lock.input_sha256.get(name):
            yield path, AGREES, "with the lock"
        else:
            yield path, DIFFERS, "from the lock"
    if (path := locks.beside(file, statement.FILE)).is_file() and lock.history:
        same = locks.file_sha256(path) == lock.history.statement_sha256
        yield path, *((AGREES, "with the lock") if same else (DIFFERS, "from the lock"))
    stored = read_if_there((out or file.parent / "rendered") / plan.name)
    if stored and (found := verifying.origin(stored, lock.locked_with)):
        yield stored.folder / "result.json", *found


def _without_running(file: Path, out: Path | None, why: str) -> Iterator[Finding]:
    """Where nothing can be computed again, the stored files can still be held to each other."""
    folder = (out or file.parent / "rendered") / plans.load(file).name
    if not (stored := read_if_there(folder)):
        yield folder / "result.json", UNCHECKED, f"it is missing or unreadable. {why}"
        return
    lock = locks.load(file, Lock)
    pinned = {"plan": lock.plan_sha256, **lock.input_sha256}
    if any(stored.hashes.get(name) != sha for name, sha in pinned.items()):
        yield (
            folder / "result.json",
            DIFFERS,
            "it was made from another plan or data than the lock's",
        )
    else:
        yield folder / "result.json", UNCHECKED, f"it cannot be computed again. {why}"
    audit = folder / "audit.csv"
    same = audit.is_file() and locks.file_sha256(audit) == stored.hashes.get("audit.csv")
    yield (
        audit,
        *((PARTLY, "it has the hash in result.json") if same else (DIFFERS, "from result.json")),
    )
    yield folder / "report.html", *verifying.box(stored, "only its verdict box was read")
