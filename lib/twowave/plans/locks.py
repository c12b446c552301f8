"""Locks: the seed and hashes that a run must meet, stored as papermill parameters."""

import hashlib
import re
from collections.abc import Mapping
from copy import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import yaml
from msgspec import field

from twowave.errors import Refusal, listing, quoted
from twowave.limits import MAX_FILE_BYTES, MAX_RESAMPLES
from twowave.plans import documents

PRIVATE, STATEMENT = "lock.private.npz", "statement.html"
# Each form of the statement, with words that only we write in it.
STATEMENTS = {STATEMENT: '<body class="statement">', "statement.md": "Locked with `twowave`"}
AWAITED = {"data": "the outcomes", "validation": "the validation cohort's outcomes"}


class Change(documents.Record, frozen=True):
    """One key of a plan, with its old and new value as JSON."""

    key: str
    old: str
    new: str


class Relock(documents.Record, frozen=True, omit_defaults=True):
    """An amendment made with `twowave lock --reason`. None is what the earlier lock cannot say."""

    reason: str
    file: str
    before: str
    after: str
    changes: list[Change] | None = None
    cases: dict[str, int] | None = None  # how many came, went and changed
    earlier_verdict: str | None = None
    can_move_verdict: bool = True
    earlier_contrast: list[str] | None = None  # the two forecasts which that verdict was about


class History(documents.Record, frozen=True, omit_defaults=True):
    """What a later `lock` needs in order to say what changed. It holds nothing of any case."""

    steps: list[str] = field(default_factory=list)  # what was locked, in order
    waiting: list[str] = field(default_factory=list)  # the cohorts that have no outcomes yet
    blind: list[str] = field(default_factory=list)  # those that had none when it was first locked
    superseded: list[str] = field(default_factory=list)  # hashes replaced with no amendment
    cases_sha256: str = ""  # of the private file
    settings: dict[str, str] = field(default_factory=dict)  # each key of the plan, as JSON
    statement_sha256: str = ""  # of the last page that was written to be deposited
    statement_md_sha256: str = ""  # of the same as Markdown
    unpinned: list[str] = field(default_factory=list)  # files that an earlier release left out
    reordered: bool = False  # whether outcomes came with the pinned rows in another order

    @property
    def statements(self) -> dict[str, str]:
        return dict(zip(STATEMENTS, (self.statement_sha256, self.statement_md_sha256), strict=True))


class Lock(documents.Record, frozen=True, kw_only=True, omit_defaults=True):
    format_version: int
    seed: int
    resamples: Annotated[int, msgspec.Meta(ge=1, le=MAX_RESAMPLES)]
    plan_sha256: str
    input_sha256: dict[str, str]
    locked_with: str = ""
    amendments: list[Relock] = field(default_factory=list)
    history: History = History()

    @property
    def pins_modules(self) -> bool:
        return release(self.locked_with) >= [0, 3]

    @property
    def awaited(self) -> str:
        return listing(AWAITED[key] for key in self.history.waiting)

    def with_history(self, **changes: Any) -> Lock:
        return replace(self, history=replace(self.history, **changes))

    def with_statements(self, hashes: Mapping[str, str]) -> Lock:
        page, source = (hashes[name] for name in STATEMENTS)
        return self.with_history(statement_sha256=page, statement_md_sha256=source)

    @property
    def hashes(self) -> set[str]:
        """Of every plan and input that this lock has ever pinned."""
        earlier = [change.before for change in self.amendments]
        earlier += self.history.superseded
        return {self.plan_sha256, *self.input_sha256.values(), *earlier} - {""}


class _Quoting(yaml.SafeDumper):
    """Quotes every text value, because papermill would read a hash like 123e456 as a number."""

    def represent_mapping(self, *args: object, **options: object) -> yaml.MappingNode:
        node = super().represent_mapping(*args, **options)  # type: ignore[arg-type]
        for _, value in node.value:
            if value.tag.endswith(":str"):
                value.style = "'" if '"' in value.value else '"'
        return node


def beside(plan_file: Path, name: str = "lock.yaml") -> Path:
    """A file that belongs to a plan: `name`, or NAME.`name` for a plan called NAME.yaml."""
    return plan_file.with_name(name if plan_file.stem == "plan" else f"{plan_file.stem}.{name}")


def load[L: Lock](plan_file: Path, kind: type[L]) -> L:
    path = beside(plan_file)
    documents.require_exists(plan_file)
    if not path.exists():
        raise Refusal(f"{plan_file} is not locked yet. Run: {command('lock', plan_file)}")
    return documents.load(path, kind)


def dumps(lock: Lock) -> str:
    content = msgspec.to_builtins(lock)
    body = yaml.dump(content, Dumper=_Quoting, sort_keys=False, allow_unicode=True, width=1000)
    return "# Written by `twowave lock`. These are the notebook's papermill parameters.\n" + body


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def file_sha256(path: Path) -> str:
    documents.require_exists(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def matches(path: Path, expected: str | None) -> bool:
    """Whether a file has that hash, line ends aside: Git and editors convert them unasked."""
    if file_sha256(path) == expected:
        return True
    plain = path.read_bytes().replace(b"\r\n", b"\n")
    return expected in (sha256(plain), sha256(plain.replace(b"\n", b"\r\n")))


def release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def plan_sha256(path: Path) -> str:
    return sha256(documents.read_text(path))


def require_file(path: Path) -> None:
    documents.require_exists(path)
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise Refusal(
            f"{path}: {size / 1e6:,.0f} MB is past the limit of {MAX_FILE_BYTES / 1e6:,.0f} MB. "
            "Export only the columns that the plan needs."
        )


def require(file: object, found: str, expected: str | None, remedy: str) -> None:
    if expected is None:
        raise Refusal(f"{file} has no hash in the lock. {remedy}")
    if found != expected:
        raise Refusal(f"{file} has changed: its SHA-256 is {found}, not {expected}. {remedy}")


def require_all(found: Mapping[str, str], expected: Mapping[str, str], remedy: str) -> None:
    for file, digest in found.items():
        require(file, digest, expected.get(file), remedy)
    if unused := expected.keys() - found.keys():
        raise Refusal(f"{min(unused)} is in the lock but is not part of this run. {remedy}")


def command(*words: object) -> str:
    """A twowave command as it can be pasted into a shell."""
    return " ".join(["twowave", *map(quoted, words)])


def amend_or_restore(plan_file: Path) -> str:
    return f'Restore it, or record the change: {command("lock", plan_file)} --reason "..."'
