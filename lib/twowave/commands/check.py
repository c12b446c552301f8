"""twowave check: do a folder's plan, data and pages agree? It changes nothing."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from twowave import __version__
from twowave.analysis import pins
from twowave.commands import run
from twowave.errors import Refusal
from twowave.plans import guards, locks
from twowave.plans import plan as plans
from twowave.results import comparing, ownership
from twowave.results.comparing import AGREES, DIFFERS, PARTLY, UNCHECKED, Finding
from twowave.results.result import read_if_there
from twowave.running.jobs import Options
from twowave.study import chain


def main(options: Namespace) -> int:
    files = [path / "plan.yaml" if path.is_dir() else path for path in options.plans]
    own = [file for file in files if not chain.is_study(file)]
    folders = {f: (options.out or f.parent / "rendered") / plans.load(f).name for f in own}
    found = [finding for file in own for finding in _against_the_lock(file, folders[file])]
    chosen = Options(options.out, trust=options.trust, starting=lambda _: None)
    try:
        planned = run.jobs_of(files, chosen)
        made = run.produce(planned, chosen)
    except Refusal as refusal:
        if not own:
            raise
        found += [each for file in own for each in _unrun(file, folders[file], str(refusal))]
    else:
        study = {job.plan_file: None for job in planned if job.public}
        found += [Finding(file, AGREES, "with its lock") for file in study]
        found += comparing.files(made)
        found += comparing.extras([job.folder if options.out else job.out for job in planned], made)
    for finding in found:
        print(f"{finding.status:<14} {finding.path}: {finding.note}")
    if bad := sum(finding.status in (DIFFERS, UNCHECKED) for finding in found):
        print(f"{bad} of {len(found)} files disagree or could not be checked.")
    elif partly := sum(finding.status == PARTLY for finding in found):
        print(f"Nothing disagrees, but it agrees in part: {partly} not wholly compared.")
    else:
        print("All agree.")
    return int(bool(bad))


def _against_the_lock(file: Path, folder: Path) -> Iterator[Finding]:
    """The plan, its inputs, its statement, and what its result says that it was made from."""
    lock, plan = locks.load(file, locks.Lock), plans.load(file)

    def held(path: Path, same: bool, note: str = "the lock") -> Finding:
        return Finding(path, AGREES if same else DIFFERS, f"{'with' if same else 'from'} {note}")

    amended = f", which records {len(lock.amendments)} amendment(s)" if lock.amendments else ""
    yield held(file, locks.plan_sha256(file) == lock.plan_sha256, locks.beside(file).name + amended)
    hashes, unpinned = guards.hashes(file, plan, lock), guards.unpinned(file, plan, lock)
    for name, path in guards.inputs(file, plan).items():
        if name not in hashes:
            yield Finding(path, UNCHECKED, "no such file; it may be put beside the plan")
        elif name in unpinned:
            yield Finding(path, PARTLY, "the notebook uses it, but the lock does not pin it")
        else:
            yield held(path, hashes[name] == lock.input_sha256.get(name))
    for name, sha in lock.history.statements.items():
        path = locks.beside(file, name)
        if path.is_file() and (sha or ownership.holds(path, locks.STATEMENTS[name])):
            yield held(path, locks.matches(path, sha))
    if (path := locks.beside(file, locks.PRIVATE)).is_file():
        pins.load(path)  # which refuses one that holds anything but plain arrays
        if locks.file_sha256(path) != lock.history.cases_sha256:
            yield Finding(path, PARTLY, "it belongs to another lock, and was not used")
    if not (stored := read_if_there(folder)):
        return
    path, release = folder / "result.json", stored.release
    late = [] if locks.release(release) >= [0, 3] else lock.history.unpinned
    pinned = {"plan": lock.plan_sha256, **lock.input_sha256}
    if any(stored.hashes.get(name) != sha for name, sha in pinned.items() if name not in late):
        yield Finding(path, DIFFERS, "it was made from another plan or data than the lock's")
    # Another release's page is read only in part, so its claim to be one must be possible.
    elif locks.release(release) < locks.release(lock.locked_with) and not late:
        yield Finding(path, DIFFERS, f"it names twowave {release}, older than its lock's")
    elif locks.release(release) > locks.release(__version__):
        yield Finding(path, UNCHECKED, f"install twowave {release}, which made it")


def _unrun(file: Path, folder: Path, why: str) -> Iterator[Finding]:
    """Where nothing can be computed again, the stored files can still be held to each other."""
    lock = locks.load(file, locks.Lock)
    if lock.history.waiting and not folder.exists():
        yield Finding(folder, PARTLY, f"there is no result until {lock.awaited} are attached")
        return
    yield Finding(folder / "result.json", UNCHECKED, f"it cannot be computed again. {why}")
    if not (stored := read_if_there(folder)):
        return
    audit, page = folder / "audit.csv", folder / "report.html"
    if stored.vouches_for(audit):
        yield Finding(audit, PARTLY, "it has the hash in result.json")
    elif audit.is_file():
        yield Finding(audit, DIFFERS, "from its hash in result.json")
    fault = comparing.misstatement(stored) if page.is_file() else "it is missing"
    yield Finding(page, DIFFERS if fault else PARTLY, fault or "only its verdict box was read")
