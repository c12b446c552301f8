"""What each row of one file is: whose, of which wave, wanted or not, and with what value."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from twowave.cohorts import cells, codes, numbers, summaries
from twowave.cohorts.tables import FIRST, Table
from twowave.core.arguments import Floats, Indices
from twowave.errors import Refusal, suggest

Mask = NDArray[np.bool_]


class Visits:
    """The rows of a table. `measures` gives the column of each wave that it holds."""

    def __init__(self, table: Table, measures: dict[str, str], *, new: bool) -> None:
        self.table, self.measures, self.size = table, measures, len(table.rows)
        data, self.new = table.data, new  # whether these are new cases, to be forecast
        self.wave = data.wave if data.wave in table.cells else None
        self.id = data.id if data.id in table.cells else None
        self.at = {role: self._rows_of(role) for role in measures}
        self.named: Mask = np.any(list(self.at.values()), axis=0)
        if self.id:
            self.ids = list(map(cells.text, table.cells[self.id]))
        else:
            self.ids = [str(n or "") for n in (np.cumsum(self.named) * self.named).tolist()]
        self.wanted: Mask = np.ones(self.size, bool)
        self.values: dict[str, Floats] = {}
        self.answers: dict[float, str] = {}
        self.unit, self.single = "", False
        for column, allowed in data.where.items():
            if column in table.cells:
                values = [allowed] if isinstance(allowed, str) else allowed
                self.wanted &= self._passing(column, values)

    def holding(self, column: str, labels: Sequence[str]) -> Mask:
        """The rows that hold one of these, be it as a value or as its label."""
        held, named = self.table.cells[column], self.table.labels[column]
        wanted = set(map(cells.meaning, labels))
        fits = {
            cell
            for cell in set(held)
            if cells.meaning(cell) in wanted or cells.meaning(named.get(cell, cell)) in wanted
        }
        return np.fromiter(map(fits.__contains__, held), bool, self.size)

    def measure(self) -> None:
        """Read the values of the wanted rows, and stop at a row that is no case."""
        table = self.table
        used = {role: np.flatnonzero(at & self.wanted) for role, at in self.at.items()}
        positions = np.concatenate([np.empty(0, np.intp), *used.values()])
        ends = np.cumsum([len(rows) for rows in used.values()])

        def where(at: int) -> str:
            column = list(self.measures.values())[int(np.searchsorted(ends, at, side="right"))]
            return table.where(column, positions[at])

        # The waves are read as one, so that they cannot differ in decimal mark or unit.
        joined = [cell for role in used for cell in table.take(self.measures[role], used[role])]
        read = numbers.read(joined, table.data, where, lambda at: table.or_leave_out(positions[at]))
        table.data = replace(table.data, decimal=read.decimal, answers=read.answers)
        self.unit = read.unit
        for (role, rows), end in zip(used.items(), ends, strict=True):
            column, values = self.measures[role], np.full(self.size, np.nan)
            values[rows] = read.values[end - len(rows) : end]
            self.values[role] = self.without_codes(column, values, np.arange(self.size))
            self.answers |= codes.of_answers(table.labels[column], self.values[role], table.data)
        # The plan's answers may be those of a declared column instead.
        if not table.data.numbers or read.worded:
            self.answers |= {number: word for word, number in reversed(read.answers.items())}
        self._require_cases(used)

    def without_codes(self, column: str, values: Floats, positions: Indices) -> Floats:
        table = self.table
        found = codes.apply(
            values, table.labels[column], table.data, lambda at: table.where(column, positions[at])
        )
        self.single |= table.data.round_floats and codes.is_single(values, table.data)
        return found

    def no_such(self, column: str, what: str, label: str) -> str:
        named, held = self.table.labels[column], dict.fromkeys(self.table.cells[column])
        shown = dict.fromkeys(" ".join(cells.text(named.get(cell, cell)).split()) for cell in held)
        present = list(filter(None, shown))
        hint = "" if cells.is_number(label) else suggest(label, present[:1000])
        hint = hint or f" It holds {cells.some(present, 10) or 'nothing'}."
        return f"{self.table.path}: {self.table.name(column)!r} has no {what} {label!r}.{hint}"

    def _rows_of(self, role: str) -> Mask:
        table, data = self.table, self.table.data
        if not self.wave:
            return np.ones(self.size, bool)
        labels = data.labels(role)
        each = [self.holding(self.wave, [label]) for label in labels]
        rows = np.any(each, axis=0)
        for label in compress(labels, [not found.any() for found in each]):
            if role == "baseline" and not (self.new and rows.any()):
                raise Refusal(self.no_such(self.wave, "wave", label))
            if role == "followup" and not data.later:
                later = f" If it is yet to be measured, pass {data.advice('later', True)}."
                raise Refusal(self.no_such(self.wave, "wave", label) + later)
        near = {cells.words(label): label for label in labels}
        declared = set(map(cells.meaning, data.labels("baseline") + data.labels("followup")))
        for cell in dict.fromkeys(compress(table.cells[self.wave], ~rows)):
            meant = cells.meaning(cell)
            if isinstance(meant, str) and meant not in declared and cells.words(cell) in near:
                raise Refusal(
                    f"{table.where(self.wave, table.cells[self.wave].index(cell))} is {cell!r}. If "
                    f"that is wave {near[cells.words(cell)]!r}, spell it so, or give both labels, "
                    f"with --{role} twice (in a plan, as a list)."
                )
        return rows

    def _passing(self, column: str, allowed: list[str]) -> Mask:
        passing = self.holding(column, allowed)
        # A file of new cases need not hold every value that the plan allows.
        for value in allowed if "followup" in self.at or not passing.any() else []:
            if not self.holding(column, [value]).any():
                raise Refusal(self.no_such(column, "value", value))
        if self.id and "followup" in self.at and "baseline" in self.at and all(allowed):
            later = self.at["followup"]
            if not self.wave:
                later = ~self.holding(self.measures["followup"], list(cells.BLANKS))
            # What is recorded only once, such as the arm, holds for the person's follow-up too.
            blanks = cells.BLANKS - set(map(cells.key, allowed))
            if self.holding(column, list(blanks))[later].all():
                chosen = set(compress(self.ids, passing))
                passing |= later & np.array([id_ in chosen for id_ in self.ids])
        return passing

    def _require_cases(self, used: dict[str, Indices]) -> None:
        table = self.table
        found: dict[int, str] = {}
        apart = summaries.set_apart(table.rows, table.data.leave_out)
        for roles in [[role] for role in used] if self.wave else [list(used)]:
            rows = np.flatnonzero(~np.isnan([self.values[role] for role in roles]).all(axis=0))
            measured = 0 in map(table.places.get, self.measures.values())
            first = self.id or ("" if measured else FIRST)
            captions = list(map(cells.text, table.take(first, rows))) if first else []
            if 2 * captions.count("") >= len(captions):  # with no captions, none stands out
                captions = ["-"] * len(rows)
            values = [self.values[role][rows] for role in roles]
            kinds = summaries.find(values, captions, np.flatnonzero(apart[rows]))
            found |= {int(table.rows[rows[at]]): kind for at, kind in kinds.items()}
        found = {row: kind for row, kind in found.items() if row not in table.data.keep_rows}
        if any(found.values()):
            row, every = next(row for row in found if found[row]), sorted(found)
            raise Refusal(
                f"{table.path}, row {row} looks like a summary, not a case: it holds a "
                f"{found[row]} of other rows. Pass {table.data.advice('leave_out', every)}; or, if "
                f"it is a case, {table.data.advice('keep_rows', [row])}."
            )
