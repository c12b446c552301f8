"""What the study's plans and locks hold beyond any plan's."""

from pathlib import Path
from typing import Literal

from msgspec import field

from twowave.plans import documents
from twowave.plans.documents import Record
from twowave.plans.locks import Lock
from twowave.plans.plan import Amendment, Plan

Holds = Literal["raw", "additive"] | None


class Step(Record, frozen=True):
    """One line of a study plan, against what this project does for it."""

    planned: str
    done: str
    status: Literal["as planned", "amended", "stand-in"] = "as planned"


class Study(Record, frozen=True, kw_only=True):
    locked: str
    why: str
    caution: str = ""  # what a reader of the verdict must know at once
    cases: int
    id_prefix: str
    inherited_column_holds: Holds = None
    published_reproduction: float | None = None  # the mean of the contrast with that role
    steps: list[Step]
    originals: dict[str, str]


class StudyAmendment(Amendment, frozen=True):
    inherited_column_holds: Holds = None


class StudyPlan(Plan, frozen=True, kw_only=True):
    study: Study
    amendments: list[StudyAmendment] = field(default_factory=list)  # type: ignore[assignment]


class StudyLock(Lock, frozen=True, kw_only=True, omit_defaults=True):
    code_sha256: dict[str, str] = field(default_factory=dict)
    predecessor_audit_sha256: str = ""
    audit_sha256: str = ""
    figures_sha256: str = ""


def load(path: Path) -> StudyPlan:
    return documents.parse(documents.read_text(path), StudyPlan, path)
