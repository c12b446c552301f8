"""Which stored results are a plan's own. A run may replace only those."""

from collections.abc import Container
from pathlib import Path

from twowave.errors import Refusal, listing
from twowave.plans import documents
from twowave.plans.locks import Lock
from twowave.results.result import Result, read_if_there

AUDITS, EXPLORE = ("audit.csv", "development.csv"), "explore.ipynb"
OUTPUTS = ("report.html", "result.json", *AUDITS, "figures")
_ADVICE = "Move it away, or choose another --out."


def require_own(folder: Path, lock: Lock, *, locked_run: bool) -> None:
    """A result is a plan's own if its plan hash is in the history of that plan's lock."""
    present = [path for name in OUTPUTS if (path := folder / name).exists()]
    page, stored = folder / "report.html", read_if_there(folder)
    own_page = page.is_file() and holds(page, *lock.hashes)
    if stored and stored.hashes.get("plan") not in lock.hashes:
        raise Refusal(
            f"{folder} holds the result of another plan, or of this one under a lock that is "
            f"gone. Give this plan another name, or restore that lock. {_ADVICE}"
        )
    if present and not own_page and (page.exists() or not stored):
        raise Refusal(f"{present[0]} was not written by this plan. {_ADVICE}")
    if stored and stored.locked_run and not locked_run:
        raise Refusal(f"{folder} holds the locked result. Give another seed its own --out.")
    if stored and not _within_history(stored, lock):
        raise Refusal(
            f"{folder} holds a result with data or amendments that this lock does not record. "
            f"Restore the lock that made it. {_ADVICE}"
        )


def outdated(folder: Path, made: Container[Path]) -> list[Path]:
    """What the last run wrote, as its result or page shows, and this one does not."""
    stored, page = read_if_there(folder), folder / "report.html"
    written = [folder / name for name in AUDITS if stored and stored.vouches_for(folder / name)]
    figures = folder.glob("figures/*") if page.is_file() else []
    written += [path for path in figures if holds(page, f'href="figures/{path.name}"')]
    return [path for path in written if path not in made]


def require_marked(path: Path, *marks: str) -> None:
    """For a file on its own: it is absent, or holds one of the marks that only we write."""
    if path.exists() and not (path.is_file() and holds(path, *marks)):
        raise Refusal(f"{path} exists, and was not written by this command. Move it away first.")


def holds(path: Path, *marks: str) -> bool:
    content = path.read_bytes()
    return any(mark.encode() in content for mark in marks)


def inputs_of(result: Result) -> dict[str, str]:
    """The hashes of a user's own files."""
    made = ("plan", *OUTPUTS)
    return {k: sha for k, sha in result.hashes.items() if k not in made and not result.public}


def last_result(file: Path, name: str, lock: Lock | None, out: Path) -> Result | None:
    """This plan's last result. With no lock, that is any result that no other plan here owns."""
    stored = [read_if_there(path.parent) for path in sorted(out.glob("*/result.json"))]
    results = [result for result in stored if result and result.verdict and not result.public]
    if lock:
        own = [result for result in results if result.hashes.get("plan") in lock.hashes]
        return max(own, key=lambda result: len(result.amendments), default=None)
    others = [documents.read_text(path) for path in file.parent.glob("*lock.yaml")]
    orphans = [r for r in results if not any(r.hashes["plan"] in text for text in others)]
    if out != file.parent / "rendered":  # a shared folder also holds other people's results
        orphans = [result for result in orphans if result.plan == name]
    own = [result for result in orphans if result.plan == name] or orphans
    if len(own) > 1:
        raise Refusal(
            f"{out} holds results whose locks are gone: {listing(r.plan for r in own)}. Restore "
            "the lock of this plan, so that its history is kept, or move those results away."
        )
    hashes = [result.hashes["plan"] for result in own]  # its history may go on under another name
    own += [r for r in orphans if any(a.get("before") in hashes for a in r.amendments)]
    return max(own, key=lambda result: len(result.amendments), default=None)


def _within_history(stored: Result, lock: Lock) -> bool:
    recorded = [(change.before, change.after) for change in lock.amendments]
    amendments = [(a["before"], a["after"]) for a in stored.amendments if "before" in a]
    same_inputs = {*inputs_of(stored).values()} <= lock.hashes
    return same_inputs and amendments == recorded[: len(amendments)]
