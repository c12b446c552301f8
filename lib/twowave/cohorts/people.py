"""Joining rows into people, by id. One rule serves long files, repeated rows and two files."""

import re
from collections.abc import Iterable
from itertools import chain, compress
from typing import Annotated

import msgspec
import numpy as np

from twowave.cohorts import cells
from twowave.cohorts.visits import Mask, Visits
from twowave.core.arguments import Floats, Indices
from twowave.errors import Refusal


class Flow(msgspec.Struct, frozen=True):
    """`rows` is the sum of the next six counts, and `people` is the sum of the last six."""

    rows: Annotated[int, "rows of data"] = 0
    notes: Annotated[int, "notes, or rows with no id and no value"] = 0
    left_out: Annotated[int, "left out as no case"] = 0
    filtered: Annotated[int, "left out by `where`"] = 0
    # Someone who is in no other row counts under `people` and `extra` instead.
    other_waves: Annotated[int, "at other waves, or at none"] = 0
    extra: Annotated[int, "further rows of the same people"] = 0
    people: Annotated[int, "people"] = 0
    no_wave: Annotated[int, "in no row that names either wave"] = 0
    neither: Annotated[int, "with neither wave"] = 0
    no_baseline: Annotated[int, "with no baseline"] = 0
    no_followup: Annotated[int, "with no follow-up"] = 0
    no_covariate: Annotated[int, "with a blank in a declared column"] = 0
    analysed: Annotated[int, "analysed"] = 0

    def lines(self) -> list[tuple[int, str, int]]:
        """Each total at level 0 is the one before, less the counts at level 1 between them."""
        totals = ("rows", "people", "analysed")
        return [
            (int(step not in totals), kind.__metadata__[0], getattr(self, step))
            for step, kind in Flow.__annotations__.items()
            if getattr(self, step) or (step in totals and self.rows)
        ]


class People:
    """Everyone in the wanted rows, in the order of their first row at a declared wave."""

    def __init__(self, files: list[Visits]) -> None:
        self.files = files
        if len(files) > 1:
            _align(*files)
        for file in files:
            file.measure()
            _require_ids(file)

        first = dict.fromkeys(chain(*(compress(f.ids, f.wanted & f.named) for f in files)))
        first.pop("", None)
        at_waves = len(first)
        first.update(dict.fromkeys(chain(*(compress(f.ids, f.wanted & ~f.named) for f in files))))
        first.pop("", None)
        self.ids = list(first)
        if len(files) == 1 and self.ids == files[0].ids:
            self.whose = {files[0]: np.arange(len(first))}
        else:
            number = dict(zip(first, range(len(first)), strict=True)) | {"": -1}
            self.whose = {
                f: np.where(f.wanted, [number.get(id_, -1) for id_ in f.ids], -1) for f in files
            }
        self.values: dict[str, Floats] = {}
        self.rows: dict[str, tuple[Visits, Indices]] = {}
        for file in files:
            for role, values in file.values.items():
                rows = self.only(file, ~np.isnan(values), file.measures[role])
                self.values[role] = np.where(rows < 0, np.nan, values[rows])
                self.rows[role] = file, np.where(rows < 0, self.first(file, [file.at[role]]), rows)
        joined = sum(int((whose >= 0).sum()) for whose in self.whose.values()) > len(self.ids)
        if len(self.values) == 2 and (joined or len(files) > 1 or files[0].wave):
            self._require_true_pairs()
            self._require_one_spelling()
        self.flow = self._flow(at_waves)

    def first(self, file: Visits, choices: Iterable[Mask]) -> Indices:
        """Each person's first row of the first choice that has one, or -1."""
        found, whose = np.full(len(self.ids), -1), self.whose[file]
        for choice in reversed(list(choices)):
            rows = np.flatnonzero(choice & (whose >= 0))[::-1]
            found[whose[rows]] = rows
        return found

    def only(self, file: Visits, chosen: Mask, column: str) -> Indices:
        """Likewise, where nobody may have two."""
        found, whose, table = self.first(file, [chosen]), self.whose[file], file.table
        rows = np.flatnonzero(chosen & (whose >= 0))
        if len(repeats := rows[found[whose[rows]] != rows]):
            row = repeats[0]
            wave = f" at wave {cells.text(table.cells[file.wave][row])!r}" if file.wave else ""
            long = "" if file.wave else "If each row is one wave, pass --wave and --value. "
            raise Refusal(
                f"{table.path}: id {file.ids[row]!r}{wave} is repeated, in rows "
                f"{table.rows[found[whose[row]]]} and {table.rows[row]}, each with a value of "
                f"{table.name(column)!r}. {long}If a column tells such rows apart, choose with "
                "--where COL=VALUE (in a plan, `where: {COL: VALUE}` under data); or pass "
                f"{table.data.advice('leave_out', [int(table.rows[row])])}."
            )
        return found

    def _require_true_pairs(self) -> None:
        (early, before), (late, after) = self.rows["baseline"], self.rows["followup"]
        data = early.table.data
        # The id 99 is somebody's even where the value 99 is missing.
        nobody = cells.BLANKS | {cells.key(code) for code in data.missing if not code.isdecimal()}
        nobody -= set(map(cells.key, data.keep))
        both = ~np.isnan(self.values["baseline"] + self.values["followup"])
        paired = both & ((before != after) | (early is not late))
        for person in np.flatnonzero(paired).tolist():
            if (id_ := self.ids[person]).casefold() in nobody:
                raise Refusal(
                    f"{early.table.where(early.id or '', before[person])} is {id_!r}, which means "
                    f"no id, so the follow-up in row {late.table.rows[after[person]]} may be "
                    "another person's. Fill in the ids; if it is a real id, pass "
                    f"{data.advice('keep', [id_])}."
                )

    def _require_one_spelling(self) -> None:
        no_x, no_y = np.isnan(self.values["baseline"]), np.isnan(self.values["followup"])
        late, after = self.rows["followup"]
        strangers = np.flatnonzero(no_x & ~no_y).tolist()
        waiting = {_loosely(self.ids[p]): p for p in np.flatnonzero(no_y & ~no_x) if strangers}
        for person in strangers if waiting else []:
            other = waiting.get(_loosely(self.ids[person]))
            row = int(late.table.rows[after[person]])
            if other is not None and row not in late.table.data.keep_rows:
                raise Refusal(
                    f"{late.table.path}, row {row}: are {self.ids[person]!r} and "
                    f"{self.ids[other]!r} the same id? Each has just the wave that the other "
                    "lacks. Spell them alike; if they are two people, pass "
                    f"{late.table.data.advice('keep_rows', [row])}."
                )

    def _flow(self, at_waves: int) -> Flow:
        rows = notes = left_out = filtered = other_waves = theirs = 0
        for file, whose in self.whose.items():
            rows += file.size + file.table.notes + file.table.left_out
            notes += file.table.notes + int((file.wanted & file.named & (whose < 0)).sum())
            left_out += file.table.left_out
            filtered += int((~file.wanted).sum())
            other_waves += int((file.wanted & ~file.named & (whose < at_waves)).sum())
            theirs += int(((file.named & (whose >= 0)) | (whose >= at_waves)).sum())
        people = len(self.ids)
        return Flow(
            rows, notes, left_out, filtered, other_waves, theirs - people, people, people - at_waves
        )


def _align(first: Visits, second: Visits) -> None:
    """Two files agree on how ids are written, and on whom `where` leaves out."""
    floats = [all(id_.endswith(".0") for id_ in file.ids if id_) for file in (first, second)]
    if floats == [False, True]:
        second.ids = [id_.removesuffix(".0") for id_ in second.ids]
    elif floats == [True, False]:  # a lock may have pinned the first file's spelling
        second.ids = [f"{id_}.0" if id_.isdecimal() else id_ for id_ in second.ids]
    rejected = [
        set(compress(file.ids, ~file.wanted)) - set(compress(file.ids, file.wanted))
        for file in (first, second)
    ]
    for file, ids in zip((second, first), rejected, strict=True):
        if ids:
            file.wanted &= np.array([id_ not in ids for id_ in file.ids])


def _require_ids(file: Visits) -> None:
    if file.id and "" in file.ids:
        held = ~np.isnan(list(file.values.values())).all(axis=0)
        if (nameless := held & (np.array(file.ids, object) == "")).any():
            at = int(nameless.argmax())
            raise Refusal(
                f"{file.table.where(file.id, at)} is blank, but a row with a value needs its id. "
                f"Fill it in{file.table.or_leave_out(at)}."
            )


def _loosely(id_: str) -> tuple[str, ...]:
    """An id without what exports change: case, punctuation, leading zeros and a final .0."""
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub(r"[.,]0+$", "", cells.key(id_)))
    return tuple(part.lstrip("0") for part in parts) or (id_,)
