"""twowave check: do a folder's plan, data and pages agree? It changes nothing."""

import io
import json
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from twowave.commands import choosing
from twowave.errors import Refusal
from twowave.plans import guards, locks
from twowave.plans import plan as plans
from twowave.plans.locks import Lock
from twowave.results import boxes, changes
from twowave.results.result import Result, read_if_there
from twowave.running.jobs import Options

AGREES, PARTLY, DIFFERS, UNCHECKED = "agrees", "agrees in part", "DIFFERS", "NOT CHECKED"
Finding = tuple[Path, str, str]


def main(options: Namespace) -> int:
    files = [path / "plan.yaml" if path.is_dir() else path for path in options.plans]
    own = [file for file in files if not choosing.is_study(file)]
    findings = [finding for file in own for finding in _pinned(file)]
    try:
        planned = choosing.planned(files, Options(options.out, trust=options.trust))
        made = choosing.produce(planned, quiet=True)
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
        findings += [(path, *_compared(path, made)) for path in made]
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


def _pinned(file: Path) -> Iterator[Finding]:
    """The plan and each of its inputs, against the lock."""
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
    yield folder / "report.html", *_page(stored, "only its verdict box was read")


def _compared(path: Path, made: Mapping[Path, bytes]) -> tuple[str, str]:
    """A stored file against the same one made afresh."""
    if path.is_file() and path.read_bytes() == made[path]:
        return AGREES, "byte for byte, with a fresh run"
    folder = path.parent.parent if path.parent.name == "figures" else path.parent
    stored, fresh = read_if_there(folder), made.get(folder / "result.json")
    if not (stored and fresh):
        return DIFFERS, "from a fresh run" if path.is_file() else "it is missing"
    now = Result.of(json.loads(fresh), path)
    versions = "" if stored.packages == now.packages else "it was made with other package versions"
    if not path.is_file():
        return (
            (PARTLY, f"it is not there, but {versions}")
            if versions and path.suffix == ".svg"
            else (DIFFERS, "it is missing")
        )
    if path.name == "result.json":
        return _result(stored, now, versions)
    if path.suffix == ".csv":
        close = _close(path, made[path]) and locks.file_sha256(path) == stored.hashes.get(path.name)
        return (
            (AGREES, "with a fresh run, but for rounding")
            if close
            else (DIFFERS, "from a fresh run")
        )
    if path.name == "report.html" and (versions or boxes.disagreement(stored)):
        return _page(stored, f"only its verdict box was read, since {versions}")
    return (PARTLY, f"not compared, since {versions}") if versions else _text(path, made[path])


def _result(stored: Result, now: Result, versions: str) -> tuple[str, str]:
    for path, (old, new) in changes.differences(stored, now).items():
        rounded = (
            isinstance(old, float) and isinstance(new, float) and np.isclose(old, new, 1e-9, 0)
        )
        if not rounded and path not in [("hashes", "audit.csv"), ("hashes", "development.csv")]:
            return DIFFERS, f"{' / '.join(path)} is {old!r}, but a fresh run gives {new!r}"
    if not versions and (stored.conclusion, len(stored.checks)) != (
        now.conclusion,
        len(now.checks),
    ):
        return DIFFERS, "its conclusion or its checks are not those of a fresh run"
    return AGREES, "in every figure, with a fresh run"


def _page(stored: Result, note: str) -> tuple[str, str]:
    fault = (
        boxes.disagreement(stored) if (stored.folder / "report.html").is_file() else "it is missing"
    )
    return (DIFFERS, fault) if fault else (PARTLY, note)


def _text(path: Path, fresh: bytes) -> tuple[str, str]:
    lines = zip(path.read_bytes().splitlines(), fresh.splitlines(), strict=False)
    first = next((number for number, (old, new) in enumerate(lines, 1) if old != new), None)
    if path.read_bytes().splitlines() == fresh.splitlines():
        return AGREES, "with a fresh run, but for line ends"
    return (
        DIFFERS,
        f"from a fresh run, first at line {first}" if first else "from a fresh run, in length",
    )


def _close(path: Path, fresh: bytes) -> bool:
    """Another processor may give other last digits."""
    try:
        old, new = (pd.read_csv(file, dtype={"id": str}) for file in (path, io.BytesIO(fresh)))
        size = new.select_dtypes("number").abs().to_numpy().max()
        pd.testing.assert_frame_equal(old, new, check_exact=False, rtol=1e-9, atol=1e-12 * size)
    except (AssertionError, ValueError):
        return False
    return True
