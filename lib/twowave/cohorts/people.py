"""Joining rows into people, by id. One rule serves long files, repeated rows and two files."""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

import numpy as np

from twowave.cohorts import cells
from twowave.cohorts.cells import Column, Mask
from twowave.cohorts.cohort import Flow, known
from twowave.cohorts.visits import Visits
from twowave.core.arguments import Indices
from twowave.errors import Refusal


class People:
    """Everyone in the wanted rows, in the order of their first row at a declared wave."""

    def __init__(self, files: list[Visits]) -> None:
        self.files = files
        if len(files) > 1:
            _align(*files)
        for file in files:
            file.measure()
        at_waves = (file.ids[file.wanted & file.named] for file in files)
        others = (file.ids[file.wanted & ~file.named] for file in files)
        self.ids = list(filter(None, dict.fromkeys(chain(*at_waves, *others))))
        if not self.ids:
            raise Refusal(f"{files[0].table.path} has no row with an id that meets every `where`.")
        self.whose = {file: np.where(file.wanted, self._numbers(file), -1) for file in files}

        self.values = {"followup": np.full(len(self.ids), np.nan)}
        self.origins: dict[str, Column] = {}
        for file in files:
            for role, column in file.measures.items():
                rows = self.only(file, known(file.values[role]), column)
                self.values[role] = np.where(rows < 0, np.nan, file.values[role][rows])
                self.origins[role] = self.origin(file, column, rows, file.at[role])
        joined = (self.whose[files[0]] >= 0).sum() > len(self.ids)
        if "followup" in self.origins and (joined or len(files) > 1 or files[0].wave):
            self._require_true_pairs()
            self._require_one_spelling()

    def first(self, file: Visits, *choices: Mask) -> Indices:
        """Each person's first row of the first choice that has one, or -1."""
        found, whose = np.full(len(self.ids), -1), self.whose[file]
        for choice in reversed(choices):
            rows = np.flatnonzero(choice & (whose >= 0))[::-1]
            found[whose[rows]] = rows
        return found

    def only(self, file: Visits, chosen: Mask, column: Column) -> Indices:
        """Likewise, where nobody may have two."""
        found, whose = self.first(file, chosen), self.whose[file]
        rows = np.flatnonzero(chosen & (whose >= 0))
        if len(repeats := rows[found[whose[rows]] != rows]):
            row = repeats[0]
            wave = f" at wave {cells.text(file.wave.cells[row])!r}" if file.wave else ""
            long = "" if file.wave else "If each row is one wave, pass --wave and --value. "
            raise file.data.refusal(
                f"{column}: id {file.ids[row]!r}{wave} is repeated, in rows "
                f"{column.rows[found[whose[row]]]} and {column.rows[row]}. {long}If a column tells "
                "such rows apart, pass --where COL=VALUE (in a plan, `where` under data).",
                leave_out=[int(column.rows[row])],
            )
        return found

    def origin(self, file: Visits, column: Column, rows: Indices, *usual: Mask) -> Column:
        """Where each person's cell is. Whoever has none is pointed to a row where it would be."""
        if (rows < 0).any():
            rows = np.where(rows < 0, self.first(file, *usual, file.named), rows)
        numbers = np.where(rows < 0, 0, column.rows[rows])
        return replace(column, rows=numbers, cells=np.empty(0, object))

    def flow(self, declared: list[np.ndarray]) -> Flow:
        # Those at a declared wave come first.
        at_waves = 1 + max(int(whose[f.named].max(initial=-1)) for f, whose in self.whose.items())
        count: dict[str, Any] = Counter(people=len(self.ids), no_wave=len(self.ids) - at_waves)
        for file, whose in self.whose.items():
            count["rows"] += len(whose) + file.table.notes + file.table.left_out
            count["notes"] += file.table.notes + np.sum(file.wanted & file.named & (whose < 0))
            count["left_out"] += file.table.left_out
            count["filtered"] += np.sum(~file.wanted)
            count["other_waves"] += np.sum(file.wanted & ~file.named & (whose < at_waves))
            count["extra"] += np.sum((file.named & (whose >= 0)) | (whose >= at_waves))
        count["extra"] -= count["people"]
        x, y = self.values["baseline"], self.values["followup"]
        count["neither"] = np.sum(~known(x) & ~known(y)) - count["no_wave"]
        count["no_baseline"] = np.sum(known(y) & ~known(x))
        count["no_followup"] = np.sum(known(x) & ~known(y))
        count["analysed"] = np.sum(known(x, y, *declared))
        count["no_covariate"] = np.sum(known(x, y)) - count["analysed"]
        return Flow(**{step: int(number) for step, number in count.items()})

    def _numbers(self, file: Visits) -> Indices:
        if self.ids == file.ids.tolist():  # the usual wide file, which needs no look-up
            return np.arange(len(self.ids))
        number = {id_: person for person, id_ in enumerate(self.ids)}
        return np.fromiter(map(number.get, file.ids, repeat(-1)), np.intp)

    def _require_true_pairs(self) -> None:
        before, after = self.origins["baseline"].rows, self.origins["followup"].rows
        file, data = self.files[0], self.files[0].data
        # The id 99 is somebody's even where the value 99 is missing.
        nobody = cells.BLANKS | {cells.key(code) for code in data.missing if not code.isdecimal()}
        nobody -= set(map(cells.key, data.keep))
        paired = known(*self.values.values()) & ((before != after) | (len(self.files) > 1))
        for person in np.flatnonzero(paired).tolist():
            if file.id and (id_ := self.ids[person]).casefold() in nobody:
                raise data.refusal(
                    f"{replace(file.id, rows=before).where(person)} is {id_!r}, which means no id, "
                    f"so the follow-up in row {after[person]} may be another's. Fill in the ids.",
                    keep=[id_],
                )

    def _require_one_spelling(self) -> None:
        has_x, has_y = known(self.values["baseline"]), known(self.values["followup"])
        after, data = self.origins["followup"], self.files[-1].data
        strangers = np.flatnonzero(has_y & ~has_x).tolist()
        waiting = {_loosely(self.ids[p]): p for p in np.flatnonzero(has_x & ~has_y) if strangers}
        for person in strangers if waiting else []:
            other, row = waiting.get(_loosely(self.ids[person])), int(after.rows[person])
            if other is not None and row not in data.keep_rows:
                raise data.refusal(
                    f"{after.path}, row {row}: are {self.ids[person]!r} and {self.ids[other]!r} "
                    "the same id? Each has just the wave that the other lacks. Spell them alike.",
                    keep_rows=[row],
                )


def _align(first: Visits, second: Visits) -> None:
    """Two files agree on how ids are written, and on whom `where` leaves out."""
    floats = [all(id_.endswith(".0") for id_ in file.ids if id_) for file in (first, second)]
    if floats == [False, True]:
        second.ids[:] = [id_.removesuffix(".0") for id_ in second.ids]
    elif floats == [True, False]:  # a lock may have pinned the first file's spelling
        second.ids[:] = [f"{id_}.0" if id_.isdecimal() else id_ for id_ in second.ids]
    rejected = [set(f.ids[~f.wanted]) - set(f.ids[f.wanted]) for f in (first, second)]
    for file, ids in zip((second, first), rejected, strict=True):
        file.wanted &= np.array([id_ not in ids for id_ in file.ids])


def _loosely(id_: str) -> tuple[str, ...]:
    """An id without what exports change: case, punctuation, leading zeros and a final .0."""
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub(r"[.,]0+$", "", cells.key(id_)))
    return tuple(part.lstrip("0") for part in parts) or (id_,)
