"""Descriptive figures of a cohort. None of them bears on a verdict."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from twowave.cohorts.cohort import Cohort, known
from twowave.core import FEW_VALUES, Cases, Distributions, Estimate, Floats, Indices, level_name
from twowave.core.bounds import Scaled
from twowave.core.fits import slopes
from twowave.core.intervals.bootstrap import student
from twowave.plans.plan import CohortPlan, Plan

THIRDS = ("lowest", "middle", "highest")
FEWEST_UNITS = 4  # for an interval
MOST_CATEGORIES, MOST_GROUPS = 5, 20  # that are compared with each other
MOST_SHOWN = 6  # groups, as lines in one plot
_CONTROL = re.compile(r"(?i)(c|ctr?l|cont(rol)?|placebo|sham|tau|usual.*|standard.*|no|none)")
_FIVE_NUMBERS = ("minimum", "lower_quartile", "median", "upper_quartile", "maximum")


class Description:
    """What can be said of a cohort before any forecast, as a whole and by group."""

    def __init__(self, plan: Plan, cohort: Cohort, cases: Cases) -> None:
        self.plan, self.cohort, self.cases = plan, cohort, cases
        # The column whose levels only a group may name.
        self.private = plan.data.cluster if isinstance(plan, CohortPlan) else None
        self.values = np.unique(cohort.followup)
        self.few_values = few_values(cohort.followup)
        self.few_baselines = few_values(np.append(cohort.baseline, cohort.left))
        self.one_measure = one_measure(cohort.baseline, cohort.followup)
        self.brier = self.few_values and np.diff(self.values).tolist() == [1]  # CRPS is that score

    @cached_property
    def waves(self) -> dict[str, Any]:
        x, y = self.cohort.baseline, self.cohort.followup
        return {
            **{n: _ordinary(v) for n, v in [("baseline", x), ("followup", y), ("change", y - x)]},
            "correlation": slopes.slope(x, y) * float(x.std() / y.std()),
            **slope(self.cases, self.plan.confidence),
        }

    def answer(self, value: float) -> str:
        """A value of the measure, in the user's word for it if there is one."""
        number, words = f"{value:z.6g}", self.cohort.answers
        if value not in words:
            return number
        return words[value] if len(words) == len(self.values) == 2 else f"{number} ({words[value]})"

    def counts(self, columns: dict[str, Floats]) -> pd.DataFrame:
        """How often each value comes in each column."""
        found = pd.DataFrame({name: pd.Series(v).value_counts() for name, v in columns.items()})
        return found.sort_index().fillna(0).astype(int).rename(index=self.answer)

    @cached_property
    def crossed(self) -> pd.DataFrame:
        """The counts of follow-ups, with a row for each baseline or, of many, for each third."""
        x, y = self.cohort.baseline, self.cohort.followup
        parts = {self.answer(v): x == v for v in np.unique(x)} if self.few_baselines else thirds(x)
        return self.counts({name: y[part] for name, part in parts.items()}).T

    @cached_property
    def attrition(self) -> dict[str, Any]:
        """How many people lack a wave, and the baselines of those who left and who stayed."""
        cohort, flow = self.cohort, self.cohort.flow
        found = {
            "dropped": flow.people - flow.no_wave - flow.analysed,
            **{key: getattr(flow, key) for key in ("no_followup", "no_baseline", "neither")},
            "stayed": _ordinary(cohort.baseline),
            "left": _ordinary(cohort.left) if len(cohort.left) else None,
        }
        if self.group:
            stayed, left = cohort.columns[self.group], cohort.left_columns[self.group]
            found["by_group"] = [
                {"name": level_name(k), "stayed": (stayed == k).sum(), "left": (left == k).sum()}
                for k in dict.fromkeys([*self.levels[self.group], *left[known(left)]])
            ]
        return found

    @cached_property
    def levels(self) -> dict[str, list[Any]]:
        """Of each column of groups, of few categories or of two numbers. Groups come first.

        Levels are in the order that the file states, or else sorted, with a likely control first.
        """
        found, by = {}, [entry.by for entry in self.plan.named if entry.by]
        columns = self.cohort.columns
        for name in sorted(self.plan.columns, key=lambda k: (k not in by, columns[k].dtype != "O")):
            seen = pd.unique(columns[name]).tolist()
            categorical = columns[name].dtype == "O" and name != self.private
            if name in by or categorical or len(seen) == 2:
                stated = [level for level in self.cohort.levels.get(name, []) if level in seen]
                seen.sort(key=lambda level: (not _CONTROL.fullmatch(str(level)), level))
                found[name] = stated if len(stated) == len(seen) else seen
        return found

    @property
    def group(self) -> str | None:
        """The column to show the cohort by."""
        return next((name for name, all_ in self.levels.items() if len(all_) <= MOST_SHOWN), None)

    @property
    def compared(self) -> list[str]:
        """The columns whose levels are few enough to compare with each other."""
        most = {entry.by: MOST_GROUPS for entry in self.plan.named}
        return [k for k, all_ in self.levels.items() if len(all_) <= most.get(k, MOST_CATEGORIES)]

    @cached_property
    def groups(self) -> list[dict[str, Any]]:
        """Each level's size, its means at both waves, its slope and its regression to the mean."""
        found = []
        for column in dict.fromkeys(filter(None, [self.group, *self.compared])):
            for level in self.levels[column]:
                own = self.cases.take(np.flatnonzero(self.cohort.columns[column] == level))
                entry = {"column": column, "name": level_name(level), "cases": len(own)}
                entry |= {"baseline": own.baseline.mean(), "followup": own.followup.mean()}
                entry |= slope(own, self.plan.confidence)
                found.append(entry | {"regression_to_the_mean": regression_to_the_mean(own)})
        return found

    @cached_property
    def ends(self) -> dict[str, list[dict[str, Any]]]:
        """Regression to the mean within each group or, under no name, in the whole cohort."""
        own = [g for g in self.groups if g["column"] == self.group]
        found = {g["name"]: g["regression_to_the_mean"] for g in own}
        found = found or {"": regression_to_the_mean(self.cases)}
        return {name: ends for name, ends in found.items() if ends and self.one_measure}


def distribution(values: ArrayLike) -> dict[str, float]:
    """Count, mean, population spread, and the five numbers by the plans' quantile rule."""
    array = np.ravel(values)
    ordered = Distributions(np.sort(array)[None])
    five = {name: float(ordered.quantile(k / 4)[0]) for k, name in enumerate(_FIVE_NUMBERS)}
    return {"count": array.size, "mean": float(array.mean()), "spread": float(array.std()), **five}


def few_values(values: Floats) -> bool:
    """Whether these are yes/no answers or a short scale, and not just a few cases."""
    return len(pd.unique(values)) <= min(FEW_VALUES, len(values) / 2)


def one_measure(x: Floats, y: Floats) -> bool:
    """False where one wave is a short scale and the other plainly is not, so neither can change."""
    fewer, more = sorted([x, y], key=lambda wave: len(pd.unique(wave)))
    return not few_values(fewer) or len(pd.unique(more)) <= max(3 * len(pd.unique(fewer)), 8)


def slope(cases: Cases, confidence: float) -> dict[str, float | None]:
    """With the jackknife over units (HC3, or CR3 with clusters), which assumes no even spread."""
    scaled, units = Scaled(cases.baseline, cases.followup, cases.bounds), cases.units
    fitted = slopes.slope(scaled.u, scaled.v)
    if units.max() + 1 < FEWEST_UNITS or not np.ptp(cases.baseline):
        return {"slope": fitted, "slope_low": None, "slope_high": None}
    moves = slopes.slopes_without_units(scaled.u, scaled.v, units) - fitted
    found = interval(Estimate(fitted, moves), confidence)
    return {"slope": fitted, "slope_low": found["low"], "slope_high": found["high"]}


def interval(found: Estimate, confidence: float) -> dict[str, float]:
    """By the jackknife, with Student's t."""
    value, count = float(found.value), len(found.moves)
    error = np.sqrt(np.square(found.moves).sum() * (1 - 1 / count))
    reach = float(error * student(confidence, count - 1))
    return {"estimate": value, "low": value - reach, "high": value + reach}


def thirds(baseline: Floats) -> dict[str, Indices]:
    """The cases in each third of the baseline. Equal baselines stay together.

    Where that leaves no even thirds, there are two parts, named by their values.
    """
    values, level, counts = np.unique(baseline, return_inverse=True, return_counts=True)
    reached, n = counts.cumsum(), len(baseline)
    third = (3 * (reached - counts / 2) // n).astype(int)[level]
    if np.bincount(third, minlength=3).min() >= n / 4:
        return {name: np.flatnonzero(third == k) for k, name in enumerate(THIRDS)}
    lower = baseline <= values[np.abs(reached - n / 2).argmin()]
    parts = [np.flatnonzero(part) for part in (lower, ~lower) if part.any()]
    return {_span(baseline[part]): part for part in parts}


def regression_to_the_mean(cases: Cases) -> list[dict[str, Any]]:
    """At either end of the baseline: the mean change, and what the cases' own line expects.

    The line expects everyone's mean change, plus (slope - 1) times the distance from the mean
    baseline. That second part is `regression`. Yes/no answers have none: each can move one way.
    """
    x, y = cases.baseline, cases.followup
    if len(pd.unique(np.append(x, y))) <= 2 or not np.ptp(x):
        return []
    return [
        {
            "third": name,
            "cases": len(part),
            "baseline": x[part].mean(),
            "change": (y - x)[part].mean(),
            "overall": (y - x).mean(),
            "regression": (slopes.slope(x, y) - 1) * (x[part].mean() - x.mean()),
        }
        for name, part in thirds(x).items()
        if name != "middle"
    ]


def _span(values: Floats) -> str:
    ends = (f"{e:z.4g}" if abs(e) < 1000 else f"{e:,.0f}" for e in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))


def _ordinary(values: Floats) -> dict[str, float]:
    """Descriptive medians are the mean of the middle two."""
    return distribution(values) | {"median": float(np.median(values))}
