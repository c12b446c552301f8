"""What the fitted kinds share: their declared columns, and the terms that are made of them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from twowave.core.arguments import Floats, Indices, number
from twowave.core.cases import Cases, as_columns, categories, level_name
from twowave.core.protocol import Forecast
from twowave.errors import Refusal, listing, suggest
from twowave.limits import MAX_TERMS


class Designed(Forecast):
    """A forecast from the baseline, any covariates, and a slope and level for each group."""

    columns: list[str]

    def __init__(self, slope: str | float, covariates: Any, by: Any, name: str) -> None:
        self.name, self.given = name, {}
        fitted = isinstance(slope, str) and slope == "fitted"
        self.slope = None if fitted else number(slope, "slope")
        self.uses_baseline = self.slope != 0
        self.columns = []
        self.covariates = [self.declare(*pair) for pair in _each_column(covariates)]
        self.by = None if by is None else self.declare("by", by)
        self.allows_for = list(self.columns)

    def declare(self, role: str, column: Any) -> str:
        """The name of a column that is given by name, or as its values."""
        if isinstance(column, pd.DataFrame):
            if column.shape[1] != 1:
                raise Refusal(f"{role} takes one column, not {column.shape[1]}.")
            column = column.iloc[:, 0]
        if isinstance(column, str):
            name = column
        else:
            label = getattr(column, "name", None)
            free = isinstance(label, str) and self.given.get(label, column) is column
            name = str(label) if free else role
            self.given[name] = column
        self.columns = list(dict.fromkeys([*self.columns, name]))
        return name

    def adjustments(self) -> list[str]:
        """The parts of a description that the groups and covariates add."""
        parts = []
        if self.by:
            parts.append(f"fits each {self.by} its own {'line' if self.slope is None else 'level'}")
        if self.covariates:
            parts.append(f"allows for {listing(self.covariates)}")
        return parts

    def prepare(self, cases: Cases) -> Cases:
        known = {**cases.columns, **as_columns(self.given, cases, len(cases))}
        for name in self.columns:
            if name not in known:
                raise Refusal(f"{self.name} needs the column {name!r}.{suggest(name, known)}")
        columns = {name: known[name] for name in self.columns}
        if self.by:
            columns[self.by] = categories(columns[self.by])
        terms = sum(len(getattr(column, "categories", "1")) for column in columns.values())
        if terms > MAX_TERMS:
            raise Refusal(
                f"{self.name} has {terms:,} numbers and categories in its columns, and the limit "
                f"is {MAX_TERMS}. Is one of them an id or free text?"
            )
        return self.prepare_new(replace(cases, columns=columns))

    def design(self, cases: Cases, start: Floats, origin: float = 0) -> dict[str, Floats]:
        """Each term by name. `start` is the baseline as it enters; groups' slopes turn at `origin`.

        A number is one term. A category is a 0/1 term for each level after the first.
        """
        terms = {k: v for name in self.covariates for k, v in _terms(cases, name).items()}
        groups = _terms(cases, self.by) if self.by else {}
        if self.slope is None:
            # A covariate may itself be called baseline.
            terms["baseline " if "baseline" in terms else "baseline"] = start
            terms |= {f"baseline × {k}": (start - origin) * group for k, group in groups.items()}
        return terms | groups

    def require_categories(self, cases: Cases, folds: Indices | None) -> None:
        """With any fold held out, a category needs one case to move and another to fit."""
        for name in self.allows_for:
            column = cases.columns[name]
            if not isinstance(column, pd.Categorical):
                continue
            count = len(column.categories)
            total = np.bincount(column.codes, minlength=count)
            left = total.copy()
            if folds is not None:
                cells, sizes = np.unique(folds * count + column.codes, return_counts=True)
                np.minimum.at(left, cells % count, total[cells % count] - sizes)
            rarest = int(left.argmin())
            level = column.categories.tolist()[rarest]
            if left[rarest] == 0 and _is_one_cluster(cases, column.codes == rarest):
                raise Refusal(
                    f"{self.name} cannot use {name!r}: all of its category {level!r} lies in one "
                    "cluster, and a cluster is held out whole, so none of it is left to fit. Drop "
                    "that column; the interval already allows for clusters."
                )
            if left[rarest] < 2:
                raise Refusal(
                    f"{name!r} has too few cases in the category {level!r}: 2 must remain outside "
                    "whatever is held out. Merge it with another, or leave its cases out with "
                    "`where`."
                )


def _is_one_cluster(cases: Cases, members: Any) -> bool:
    return cases.clusters is not None and members.sum() > 1 and not np.ptp(cases.clusters[members])


def _each_column(covariates: Any) -> list[tuple[str, Any]]:
    """Whatever was given, as columns, each with the name to use if it has none."""
    if covariates is None:
        return []
    if isinstance(covariates, pd.DataFrame | Mapping):
        return [(str(name), values) for name, values in covariates.items()]
    names = isinstance(covariates, list | tuple) and all(isinstance(c, str) for c in covariates)
    if names and len(set(covariates)) == len(covariates):  # with repeats, they are labels
        return [(name, name) for name in covariates]
    if np.ndim(covariates) < 2:
        return [("covariate", covariates)]
    return [(f"covariate{k}", c) for k, c in enumerate(np.asarray(covariates).T, 1)]


def _terms(cases: Cases, name: str) -> dict[str, Any]:
    column = cases.columns[name]
    if not isinstance(column, pd.Categorical):
        return {name: column}
    levels = list(enumerate(column.categories))[1:]
    return {f"{name} = {level_name(level)}": column.codes == code for code, level in levels}
