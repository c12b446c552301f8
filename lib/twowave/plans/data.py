"""Where a cohort's files are, and how to read them."""

import json
import math
import re
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field
from msgspec.structs import asdict

from twowave.errors import Refusal, quoted
from twowave.plans.documents import Record

# Each file's own settings, with what their options take and say. The second's are followup_KEY.
PER_FILE = {
    "encoding": ("NAME", "default: UTF-8, UTF-16 or cp1252"),
    "separator": ("CHAR", "default: comma, semicolon, tab or bar"),
    "decimal": ("MARK", "a point or a comma"),
    "sheet": ("NAME", "default: the sheet that has the columns"),
    "header_row": ("N", "default: the row of the names"),
    "skip_rows": ("N", "further header rows, under the names"),
    "row_names": ("BOOL", "true if rows start with a cell that has no column name, as from R"),
    "leave_out": ("N,N", "rows of the file that are no case"),
    "keep_rows": ("N,N", "rows that are cases, though questioned"),
}
_OF_BOTH = (*PER_FILE, *(f"followup_{key}" for key in PER_FILE), "followup_id")
# Row numbers, and the keys that only say how a file is saved, mean nothing in another file.
ROWS = tuple(key for key in _OF_BOTH if key.endswith(("leave_out", "keep_rows")))
READING = tuple(key for key in _OF_BOTH if key not in ROWS)

# When a setting is the way out of a refusal, if it is not the only one.
_APPLIES_IF = {
    "missing": "it means missing",
    "keep": "it is real",
    "leave_out": "the row is no case",
    "keep_rows": "the row is right as it stands",
    "skip_rows": "the row is part of the header",
    "row_names": "each row starts with its name, as from R",
    "later": "it is yet to be measured",
    "numbers": "you mean elapsed days",
    "categories": "the column holds categories",
    "value_unit": "all values are in that unit",
}

Mark = Literal[".", ","]
_Character = Annotated[str, Meta(min_length=1, max_length=1)]
_Row = Annotated[int, Meta(ge=1)]
_Count = Annotated[int, Meta(ge=0)]


def option(key: str) -> str:
    """The option that sets a key. One that adds to a plural key is singular."""
    if key.endswith(("columns", "categories", "numbers", "answers", "keep_rows", "covariates")):
        key = key.replace("ies", "y").removesuffix("s")
    return "--" + key.replace("_", "-")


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
    numbers: list[str] = field(default_factory=list)
    levels: dict[str, list[str]] = field(default_factory=dict)
    answers: dict[str, float] = field(default_factory=dict)
    later: bool = False
    missing: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    value_unit: str | None = None
    # `new` sets these two. A plan without them keeps the values that it was locked with.
    round_floats: bool = False
    as_shown: bool = False

    encoding: str | None = None
    separator: _Character | None = None
    decimal: Mark | None = None
    sheet: str | None = None
    header_row: _Row | None = None
    skip_rows: _Count | None = None
    row_names: bool | None = None
    leave_out: list[_Row] = field(default_factory=list)
    keep_rows: list[_Row] = field(default_factory=list)

    followup_file: str | None = None
    followup_id: str | None = None
    followup_encoding: str | None = None
    followup_separator: _Character | None = None
    followup_decimal: Mark | None = None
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
        if both := set(self.numbers) & set(self.categories):
            raise ValueError(f"{min(both)!r} cannot hold both numbers and categories")
        if not all(map(math.isfinite, self.answers.values())):
            raise ValueError("each answer needs a finite number")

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

    def second(self) -> Data:
        """The same plan, with the follow-up file's own settings in place of the first's."""
        own = {key: getattr(self, f"followup_{key}") for key in PER_FILE}
        own |= {"id": self.followup_id or self.id, "cluster": None}
        return _Second(**asdict(self) | own)

    def refusal(self, fault: str, **ways_out: object) -> Refusal:
        """A fault, followed by each setting that would answer it."""
        for key, value in ways_out.items():
            opening = f"If {_APPLIES_IF[key]}, pass" if key in _APPLIES_IF else "Pass"
            fault += f" {opening} {self.advice(key, value)}."
        return Refusal(fault)

    def advice(self, key: str, value: object) -> str:
        """A setting in both its spellings, since `new` and `run` show the same messages."""
        name = self.prefix + key if key in PER_FILE else key
        words, planned = [value], value
        if isinstance(value, dict):  # what the plan has already must stay
            words = [f"{word}={number}" for word, number in value.items()]
            planned = getattr(self, key) | value
        elif isinstance(value, list):
            words = [",".join(map(str, value))] if key in ROWS else value
            planned = [*getattr(self, key), *value]
        elif isinstance(value, bool):
            words = [str(value).lower()]
        # argparse takes -1e5, though not -99, for an option.
        typed = " ".join(
            option(name) + ("=" if re.match(r"-(?!\d+$)", str(word)) else " ") + quoted(word)
            for word in words
        )
        if key in ("later", "round_floats"):
            typed = option(name)
        written = json.dumps(planned, ensure_ascii=False)
        return f"{typed} (in a plan, `{name}: {written}` under data)"


class _Second(Data, frozen=True, kw_only=True):
    prefix: ClassVar[str] = "followup_"
