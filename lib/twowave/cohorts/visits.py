"""What each row of one file is: whose, of which wave, wanted or not, and with what value."""

import numpy as np

from twowave.cohorts import cells, numbers, screen, summaries
from twowave.cohorts.cells import Column, Mask
from twowave.cohorts.tables import Table
from twowave.core.arguments import Floats
from twowave.errors import Refusal, suggest


class Visits:
    """The rows of a table. `measures` names the column of each wave, which may be yet to come."""

    def __init__(self, table: Table, measures: dict[str, str], *, new: bool) -> None:
        self.table, self.data, self.columns = table, table.data, table.columns
        self.new = new  # whether these are new cases, to be forecast
        self.measures = {r: self.columns[n] for r, n in measures.items() if n in self.columns}
        self.wave = self.columns.get(self.data.wave or "")
        self.id = self.columns.get(self.data.id or "")
        self.wanted: Mask = np.ones(len(table.first.rows), bool)
        self.at = {role: self._rows_of(role) for role in self.measures}
        self.named: Mask = np.any(list(self.at.values()), axis=0)
        if self.id:
            self.ids = np.fromiter(map(cells.text, self.id.cells), object)
        else:
            self.ids = np.where(self.named, self.named.cumsum().astype(str), "").astype(object)
        self.values: dict[str, Floats] = {}
        self.answers: dict[float, str] = {}
        self.rounded = False  # whether `round_floats` has changed any value
        for name, allowed in self.data.where.items():
            if column := self.columns.get(name):
                values = [allowed] if isinstance(allowed, str) else allowed
                self.wanted &= self._passing(column, values)

    def measure(self) -> None:
        """Read the values of the wanted rows, and stop at a row that is no case."""
        # The waves are read as one, so that they cannot differ in decimal mark or unit.
        columns, used = list(self.measures.values()), np.array(list(self.at.values())) & self.wanted
        waves, rows = np.nonzero(used)
        held = np.array([column.cells for column in columns])[used].tolist()
        values = np.full(used.shape, np.nan)
        values[used], self.data = numbers.read(
            held,
            self.data,
            where=lambda at: columns[waves[at]].where(rows[at]),
            ways_out=lambda at: self._leaving_out(int(rows[at])),
        )
        for (role, column), wave in zip(self.measures.items(), values, strict=True):
            self.values[role] = self.without_codes(wave, column)
            self.answers |= screen.scale_labels(self.values[role], column.labels, self.data)
        # The plan's answers may be those of a declared column instead.
        words = set(map(cells.key, self.data.answers))
        if words and (not self.data.numbers or words & set(map(cells.key, set(held)))):
            self.answers |= {number: word for word, number in reversed(self.data.answers.items())}
        self._require_cases()

    def without_codes(self, values: Floats, column: Column) -> Floats:
        values, rounded = screen.without_codes(values, column, self.data)
        self.rounded |= rounded
        return values

    def _leaving_out(self, at: int) -> dict[str, object]:
        """The setting that passes over a row."""
        row = int(self.table.first.rows[at])
        if at == 0 and not self.table.left_out:
            return {"skip_rows": row - (self.data.header_row or 0)}
        return {"leave_out": [row]}

    def _rows_of(self, role: str) -> Mask:
        if not self.wave:
            return np.ones_like(self.wanted)
        data, labels = self.data, self.data.labels(role)
        each = {label: self.wave.holding([label]) for label in labels}
        rows = np.any(list(each.values()), axis=0)
        if absent := [label for label in labels if not each[label].any()]:
            if role == "baseline" and not (self.new and rows.any()):
                raise Refusal(no_such(self.wave, "wave", absent[0]))
            if role == "followup" and not data.later:
                raise data.refusal(no_such(self.wave, "wave", absent[0]), later=True)
        near = {cells.words(label): label for label in labels}
        declared = set(map(cells.meaning, data.labels("baseline") + data.labels("followup")))
        for cell in dict.fromkeys(self.wave.cells[~rows]):
            meant, label = cells.meaning(cell), near.get(cells.words(cell))
            if isinstance(meant, str) and meant not in declared and label is not None:
                place = self.wave.where(list(self.wave.cells).index(cell))
                remedy = f"spell it so, or give both with --{role} twice (in a plan, as a list)"
                raise Refusal(f"{place} is {cell!r}. If that is wave {label!r}, {remedy}.")
        return rows

    def _passing(self, column: Column, allowed: list[str]) -> Mask:
        passing = column.holding(allowed)
        # A file of new cases need not hold every value that the plan allows.
        for value in allowed if "followup" in self.at or not passing.any() else []:
            if not column.holding([value]).any():
                raise Refusal(no_such(column, "value", value))
        if self.id and len(self.at) == 2 and all(allowed):
            outcomes = self.measures["followup"]
            later = self.at["followup"] if self.wave else ~outcomes.holding(cells.BLANKS)
            # What is recorded only once, such as the arm, holds for the person's follow-up too.
            if column.holding(cells.BLANKS - set(map(cells.key, allowed)))[later].all():
                chosen = set(self.ids[passing])
                passing |= later & np.array([id_ in chosen for id_ in self.ids])
        return passing

    def _require_cases(self) -> None:
        first, data = self.table.first, self.data
        found: dict[int, str] = {}
        apart = summaries.set_apart(first.rows, data.leave_out)
        values = np.array(list(self.values.values()))
        # A long file's rows hold one wave each, and so do its summaries.
        for waves in values[:, None] if self.wave else [values]:
            rows = np.flatnonzero(~np.isnan(waves).all(axis=0))
            captions = self.ids[rows].tolist() if self.id else []
            if not self.id and first not in self.measures.values():
                captions = list(map(cells.text, first.cells[rows]))
            if 2 * captions.count("") >= len(captions):  # with no captions, none stands out
                captions = ["-"] * len(rows)
            kinds = summaries.find(list(waves[:, rows]), captions, np.flatnonzero(apart[rows]))
            found |= {int(first.rows[rows[at]]): kind for at, kind in kinds.items()}
        found = {row: kind for row, kind in found.items() if row not in data.keep_rows}
        if row := next(filter(found.get, found), None):
            fault = f"{first.path}, row {row} looks like a summary: a {found[row]} of other rows."
            raise data.refusal(fault, leave_out=sorted(found), keep_rows=[row])
        if self.id and (nameless := (self.ids == "") & ~np.isnan(values).all(axis=0)).any():
            at = int(nameless.argmax())
            fault = f"{self.id.where(at)} is blank, but a value needs its id. Fill it in."
            raise data.refusal(fault, **self._leaving_out(at))


def no_such(column: Column, what: str, label: str) -> str:
    shown = (column.labels.get(cell, cell) for cell in dict.fromkeys(column.cells))
    present = list(filter(None, dict.fromkeys(" ".join(cells.text(c).split()) for c in shown)))
    hint = "" if cells.is_number(label) else suggest(label, present[:1000])
    hint = hint or f" It holds {cells.some(present, 10) or 'nothing'}."
    return f"{column} has no {what} {label!r}.{hint}"
