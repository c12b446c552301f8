"""Where a cohort's files are, and how to read them."""

import json
import shlex
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field
from msgspec.structs import asdict

from twowave.plans.documents import Record

_SAVED = ("encoding", "separator", "decimal", "sheet", "header_row", "skip_rows", "row_names")
_ROWS = ("leave_out", "keep_rows")
PER_FILE = (*_SAVED, *_ROWS)  # the follow-up file has its own of each, as followup_KEY

# These only say how a file is saved.
READING = (*_SAVED, *(f"followup_{key}" for key in _SAVED))
# These are row numbers, so they too mean nothing in another file.
ROWS = (*_ROWS, *(f"followup_{key}" for key in _ROWS))

_Character = Annotated[str, Meta(min_length=1, max_length=1)]
_Row = Annotated[int, Meta(ge=1)]
_Count = Annotated[int, Meta(ge=0)]
_OPTIONS = {"keep_rows": "keep_row", "categories": "category"}


class Data(Record, frozen=True, kw_only=True):
    """A cohort's file and how to read it. With `wave`, baseline and followup name two waves."""

    file: str
    baseline: str | list[str]
    followup: str | list[str]
    id: str | None = None
    cluster: str | None = None
    wave: str | None = None
    value: str | None = None
    where: dict[str, str | list[str]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    categories: list[str] = field(default_factory=list)
    later: bool = False
    missing: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    value_unit: str | None = None
    round_floats: bool = False

    encoding: str | None = None
    separator: _Character | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    header_row: _Row | None = None
    skip_rows: _Count | None = None
    row_names: bool | None = None
    leave_out: list[_Row] = field(default_factory=list)
    keep_rows: list[_Row] = field(default_factory=list)

    followup_file: str | None = None
    followup_encoding: str | None = None
    followup_separator: _Character | None = None
    followup_decimal: Literal[".", ","] | None = None
    followup_sheet: str | None = None
    followup_header_row: _Row | None = None
    followup_skip_rows: _Count | None = None
    followup_row_names: bool | None = None
    followup_leave_out: list[_Row] = field(default_factory=list)
    followup_keep_rows: list[_Row] = field(default_factory=list)

    prefix: ClassVar[str] = ""

    def __post_init__(self) -> None:
        first, second = self.labels("baseline"), self.labels("followup")
        paired = any(second)  # new cases have no follow-up, and so need no id
        if (self.wave is None) != (self.value is None) or (self.wave and paired and not self.id):
            raise ValueError("the long layout needs all three of id, wave and value")
        if not first or not second:
            raise ValueError("baseline and followup each need a name")
        if not self.wave and len(first + second) > 2:
            raise ValueError("several labels for one wave need the long layout: wave and value")
        if self.two_tables and not self.id:
            raise ValueError("waves in two files or sheets are joined by id, so name its column")
        later = {label.strip().casefold() for label in second}
        shared = [label for label in first if label.strip().casefold() in later]
        if shared and not self.two_tables:
            raise ValueError(f"baseline and followup are both {shared[0]!r}")

    @property
    def two_tables(self) -> bool:
        return bool(self.followup_file or self.followup_sheet)

    def labels(self, role: str) -> list[str]:
        """The column of "baseline" or "followup", or every label of that wave."""
        given = getattr(self, role)
        return [given] if isinstance(given, str) else given

    def label(self, role: str) -> str:
        return " or ".join(self.labels(role))

    def paths(self, folder: Path) -> list[Path]:
        """Each file: at its path, or else beside the plan. The hash decides if it fits."""
        stated = [folder / file for file in (self.file, self.followup_file) if file]
        names = [path.name for path in set(stated)]
        found = []
        for path in stated:
            moved = folder / path.name
            # Two files of one name cannot both be the one beside the plan.
            fits = names.count(path.name) == 1 and moved.is_file()
            found.append(moved if fits and not path.exists() else path)
        return list(dict.fromkeys(found))

    def second(self) -> "Data":
        """The same plan, with the follow-up file's own settings in place of the first's."""
        own = {key: getattr(self, f"followup_{key}") for key in PER_FILE}
        return _Second(**asdict(self) | own)

    def advice(self, key: str, value: object) -> str:
        """A setting in both its spellings, since `new` and `run` show the same messages."""
        prefix = self.prefix if key in PER_FILE else ""
        option = "--" + (prefix + _OPTIONS.get(key, key)).replace("_", "-")
        values = value if isinstance(value, list) else [value]
        typed = [
            shlex.quote(str(one).lower() if isinstance(one, bool) else str(one)) for one in values
        ]
        if key in _ROWS:
            typed = [",".join(typed)]
        # argparse takes -1e5, though not -99, for an option.
        spelt = [option + ("=" if v[0] == "-" and not v[1:].isdigit() else " ") + v for v in typed]
        if key in ("later", "round_floats"):
            spelt = [option]
        if isinstance(value, list):  # what the plan has already must stay
            value = [*getattr(self, key), *value]
        written = json.dumps(value, ensure_ascii=False)
        return f"{' '.join(spelt)} (in a plan, `{prefix}{key}: {written}` under data)"


class _Second(Data, frozen=True, kw_only=True):
    prefix: ClassVar[str] = "followup_"
