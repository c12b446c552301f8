"""Locks: the seed and hashes that a run must meet, stored as papermill parameters."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec
import yaml

from twowave.errors import Refusal
from twowave.limits import MAX_FILE_BYTES, MAX_RESAMPLES
from twowave.plans import documents
from twowave.plans.data import Data
from twowave.plans.documents import Record


class Relock(Record, frozen=True):
    """An amendment made with `twowave lock --reason`."""

    reason: str
    file: str
    before: str
    after: str


class Lock(Record, frozen=True, kw_only=True, omit_defaults=True):
    format_version: int
    seed: int
    resamples: Annotated[int, msgspec.Meta(ge=1, le=MAX_RESAMPLES)]
    plan_sha256: str
    input_sha256: dict[str, str]
    code_sha256: dict[str, str] = msgspec.field(default_factory=dict)
    predecessor_audit_sha256: str = ""
    audit_sha256: str = ""
    figures_sha256: str = ""
    locked_with: str = ""
    amendments: list[Relock] = msgspec.field(default_factory=list)


STUDY_ONLY = ("code_sha256", "predecessor_audit_sha256", "audit_sha256", "figures_sha256")


class _Quoting(yaml.SafeDumper):
    """Quotes every text value, because papermill would read a hash like 123e456 as a number."""

    def represent_mapping(self, *args: object, **options: object) -> yaml.MappingNode:
        node = super().represent_mapping(*args, **options)  # type: ignore[arg-type]
        for _, value in node.value:
            if value.tag.endswith(":str"):
                value.style = '"'
        return node


def beside(plan_file: Path) -> Path:
    name = "lock.yaml" if plan_file.stem == "plan" else f"{plan_file.stem}.lock.yaml"
    return plan_file.with_name(name)


def load(plan_file: Path) -> Lock:
    path = beside(plan_file)
    documents.require_exists(plan_file)
    if not path.exists():
        raise Refusal(f"{plan_file} is not locked yet. Run: twowave lock {plan_file}")
    return documents.parse(documents.read_text(path), Lock, path)


def dumps(lock: Lock) -> str:
    body = yaml.dump(
        msgspec.to_builtins(lock), Dumper=_Quoting, sort_keys=False, allow_unicode=True, width=1000
    )
    return "# Written by `twowave lock`. These are the notebook's papermill parameters.\n" + body


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def file_sha256(path: Path) -> str:
    require_file(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def plan_sha256(path: Path) -> str:
    return sha256(documents.read_text(path))


def require_file(path: Path) -> None:
    documents.require_exists(path)
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise Refusal(
            f"{path}: {size / 1e6:,.0f} MB is past the limit of {MAX_FILE_BYTES / 1e6:,.0f} MB. "
            "Export only the columns that the plan needs."
        )


def data_file(plan_file: Path, data: Data) -> Path:
    """Where a plan's data is: at its path, or else beside the plan. The hash decides if it fits."""
    stated = plan_file.parent / data.file
    moved = plan_file.with_name(stated.name)
    return moved if moved.is_file() and not stated.exists() else stated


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


def amend_or_restore(plan_file: Path) -> str:
    return f'Restore it, or record the change: twowave lock {plan_file} --reason "..."'
