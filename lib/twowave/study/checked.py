"""The study's input tables, and the case-by-case guards on them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from twowave.core.arguments import Floats
from twowave.errors import Refusal
from twowave.study.chain import Study

# Half a unit in the sixth decimal, and a little for binary rounding.
STORED = 0.5e-6 + 1e-9


class Table:
    """A table that holds exactly the study's training cases, in order."""

    def __init__(self, path: Path, study: Study) -> None:
        self.path = path
        try:
            self.cells = pd.read_csv(path, dtype=str, na_filter=False)
        except ValueError as error:
            raise Refusal(f"{path} cannot be read as a table: {error}") from None
        self.ids = self._text("id").tolist()
        self._require_ids([f"{study.id_prefix}{case + 1:04d}" for case in range(study.cases)])

    def numbers(self, column: str) -> Floats:
        values = pd.to_numeric(self._text(column), errors="coerce").to_numpy(np.float64)
        self._refuse_any(~np.isfinite(values), column, "is not a finite number")
        return values

    def counts(self, column: str) -> Floats:
        values = self.numbers(column)
        self._refuse_any(values < 0, column, "is a negative count")
        self._refuse_any(values % 1 != 0, column, "is a fractional count")
        return values

    def matches(self, column: str, expected: ArrayLike, roundings: int = 1) -> NDArray[np.bool_]:
        return np.abs(self.numbers(column) - np.asarray(expected)) <= roundings * STORED

    def require(self, column: str, expected: ArrayLike, what: str, roundings: int = 1) -> None:
        matches = self.matches(column, expected, roundings)
        if not matches.all():
            case = int(matches.argmin())
            raise Refusal(
                f"{self.path}: {column} does not reproduce. It matches {what} in {matches.sum()} "
                f"of {len(matches)} cases; {self.ids[case]} holds {self.cells[column][case]}, "
                f"not {np.asarray(expected)[case]:.6f}."
            )

    def _text(self, column: str) -> pd.Series:
        if column not in self.cells:
            raise Refusal(f"{self.path} has no column {column}.")
        return self.cells[column]

    def _refuse_any(self, wrong: NDArray[np.bool_], column: str, problem: str) -> None:
        if wrong.any():
            case = int(wrong.argmax())
            value = self.cells[column][case]
            raise Refusal(f"{self.path}: {column} of {self.ids[case]} {problem}: {value!r}.")

    def _require_ids(self, expected: Sequence[str]) -> None:
        ids = pd.Index(self.ids)
        problems = [
            *(f"id {id_} is repeated" for id_ in ids[ids.duplicated()]),
            *(f"id {id_} is missing" for id_ in pd.Index(expected).difference(ids)),
            *(f"id {id_} is not a training case" for id_ in ids.difference(pd.Index(expected))),
            *(
                f"the ids are out of order: {found} stands where {wanted} belongs"
                for found, wanted in zip(ids, expected, strict=False)
                if found != wanted
            ),
        ]
        if problems:
            raise Refusal(f"{self.path}: {problems[0]}.")
