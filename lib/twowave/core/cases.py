"""What a forecast sees: each case's baseline, follow-up and declared columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats, Indices, numbers, paired, same_order, whole
from twowave.core.bounds import Bounds
from twowave.errors import Refusal
from twowave.limits import MIN_CLUSTERS, MIN_MAGNITUDE

Column = Floats | pd.Categorical


@dataclass(frozen=True, eq=False)
class Cases:
    """Some cases of a cohort. The follow-up is NaN wherever it is being forecast."""

    baseline: Floats
    followup: Floats
    bounds: Bounds
    rows: Indices  # where each stands in the whole cohort
    columns: Mapping[str, Column] = field(default_factory=dict)
    clusters: Indices | None = None  # resampled whole
    shifted: bool = False  # whether a fold's forecasts may be one array of errors, shifted
    seed: int = 0  # the plan's, for whatever a forecast draws at random
    folds: Indices | None = None  # cases with one number are held out together
    axes: Any = None  # the pandas index that the cases came with, for other columns to match

    def __len__(self) -> int:
        return len(self.baseline)

    @property
    def frame(self) -> pd.DataFrame:
        """The baseline and the declared columns."""
        return pd.DataFrame({"baseline": self.baseline, **self.columns})

    @property
    def features(self) -> Floats:
        """`frame` as a matrix for any model, with a 0/1 column for each category."""
        return pd.get_dummies(self.frame).to_numpy(np.float64)

    @property
    def units(self) -> Indices:
        """For each case, the number of what is resampled with it: its cluster, or itself."""
        return np.arange(len(self)) if self.clusters is None else self.clusters

    @property
    def fold(self) -> Indices:
        """For each case, the number of what is held out with it: its fold, or itself."""
        return np.arange(len(self)) if self.folds is None else self.folds

    def in_folds(self, count: int) -> Cases:
        """Dealt into that many random folds. Whatever is held out together stays together."""
        return replace(self, folds=deal(self.fold, count, self.seed))

    def take(self, kept: Indices) -> Cases:
        """Those cases as a cohort of their own, with its clusters numbered from 0."""
        part = self.part(kept)
        clusters = None if part.clusters is None else pd.factorize(part.clusters)[0]
        folds = None if self.folds is None else self.folds[kept]
        return replace(part, clusters=clusters, folds=folds)

    def part(self, kept: Indices) -> Cases:
        """Those cases without their folds, which is all that one fit needs."""
        columns = {name: values[kept] for name, values in self.columns.items()}
        clusters = None if self.clusters is None else self.clusters[kept]
        x, y, rows = self.baseline[kept], self.followup[kept], self.rows[kept]
        return Cases(x, y, self.bounds, rows, columns, clusters, self.shifted, self.seed)

    def hidden(self) -> Cases:
        """As a forecast may see them."""
        return replace(self, followup=np.full(len(self), np.nan))

    def coded_like(self, other: Cases) -> Cases:
        """With the kinds and categories that the columns have in `other`."""
        columns: dict[str, Column] = {}
        for name, known in other.columns.items():
            if name not in self.columns:
                raise Refusal(f"The new cases have no column {name!r}.")
            values = self.columns[name]
            if isinstance(known, pd.Categorical):
                given = pd.Categorical(values)
                if unseen := given.categories.difference(known.categories, sort=False).tolist():
                    fault = f"{name!r} has the category {unseen[0]!r}"
                    raise Refusal(f"{fault}, which no fitted case has.")
                values = given.set_categories(known.categories)
            elif isinstance(values, pd.Categorical):
                raise Refusal(f"{name!r} holds numbers in the fitted cases, but not in the new.")
            columns[name] = values
        return replace(self, columns=columns)


def gather(
    baseline: ArrayLike,
    followup: ArrayLike,
    bounds: Bounds,
    columns: Any = None,
    clusters: ArrayLike | None = None,
    folds: Any = None,
    seed: int = 0,
    hold_out: str = "cluster",
) -> Cases:
    """Checked cases. Any clusters are held out whole, unless `hold_out` is "case"."""
    x, y = paired(baseline, followup, ("baseline", "followup"))
    for role, values in [("baseline", x), ("followup", y)]:
        bounds.admit(values, f"{role}[{{}}]".format)
        # Squares of smaller values vanish, and with them every slope and standard error.
        if 0 < max(values.max(), -values.min()) < MIN_MAGNITUDE:
            raise Refusal(f"The {role} is all within ±{MIN_MAGNITUDE}. Give it in a smaller unit.")
    same_order(baseline, clusters, ("baseline", "clusters"))
    codes = None if clusters is None else cluster_codes(clusters, len(x))
    if folds is not None and whole(folds, "folds") < 2:
        raise Refusal(f"At least 2 folds are needed, not {folds}.")
    together = codes if hold_out == "cluster" else None
    named, axes = as_columns(columns, baseline, len(x)), getattr(baseline, "axes", None)
    rows, shifted = np.arange(len(x)), folds is not None
    cases = Cases(x, y, bounds, rows, named, codes, shifted, whole(seed, "seed"), together, axes)
    return cases if folds is None else cases.in_folds(folds)


def deal(units: Indices, hands: int, seed: int) -> Indices:
    """Each case's hand, when its units are shuffled and dealt out in turn."""
    # NumPy keeps this generator the same in every version.
    random = np.random.RandomState([hands, abs(whole(seed, "seed")) % 2**32])
    return (random.permutation(units.max() + 1) % hands)[units]


def as_columns(given: Any, baseline: object, cases: int) -> dict[str, Column]:
    """A frame or a mapping as columns. Text and booleans are categories."""
    if given is not None and not isinstance(given, pd.DataFrame | Mapping):
        raise Refusal(f"Columns must be a frame or a mapping by name, not {type(given).__name__}.")
    columns: dict[str, Column] = {}
    for name, values in ({} if given is None else given).items():
        same_order(baseline, values, ("baseline", repr(name)))
        if np.shape(values) != (cases,):
            raise Refusal(f"{name!r} must hold one value for each of the {cases:,} cases.")
        series = pd.Series(values).infer_objects()
        if series.isna().any():
            raise Refusal(f"{name!r} has no value at position {series.isna().argmax()}.")
        numeric = series.dtype.kind in "iuf"
        columns[str(name)] = numbers(series, repr(name)) if numeric else categories(series)
    return columns


def categories(values: Any) -> pd.Categorical:
    """Any column as categories, in order of first appearance."""
    if isinstance(values, pd.Categorical):
        return values
    codes, names = pd.factorize(np.asarray(values))
    return pd.Categorical.from_codes(codes, pd.Index(names))


def level_name(level: object) -> str:
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def cluster_codes(clusters: ArrayLike, cases: int) -> Indices:
    """Clusters numbered from 0 in order of first appearance."""
    labels = clusters if isinstance(clusters, np.ndarray) else np.asarray(clusters, dtype=object)
    if labels.shape != (cases,):
        raise Refusal(f"clusters must hold one label for each of the {cases} cases.")
    codes, names = pd.factorize(labels)
    if codes.min() < 0:
        raise Refusal(f"clusters has no label at position {codes.argmin()}.")
    if len(names) < MIN_CLUSTERS:
        raise Refusal(f"At least {MIN_CLUSTERS} clusters are needed, not {len(names)}.")
    return codes
