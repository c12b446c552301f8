"""What a trialist reads besides the verdict: the groups' differences, and the model's terms."""

import re
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from twowave.analysis import describe
from twowave.cohorts.cohort import Cohort
from twowave.core.cases import Cases, level_name
from twowave.core.protocol import Estimate, Model

MOST_CATEGORIES, MOST_GROUPS = 5, 20
_CONTROL = re.compile(r"(?i)(c|ctr?l|cont(rol)?|placebo|sham|tau|usual.*|standard.*|no|none)")


def levels(cohort: Cohort, column: str) -> list[Any]:
    """In the order that the file states, or else sorted, with a likely control first."""
    found = pd.unique(cohort.columns[column]).tolist()
    if set(stated := cohort.levels.get(column, [])) >= set(found):
        return [level for level in stated if level in found]
    return sorted(found, key=lambda level: (not _CONTROL.fullmatch(str(level)), level))


def in_order(cases: Cases, cohort: Cohort) -> Cases:
    """With each category coded against its first level."""
    columns = {
        name: values.reorder_categories(levels(cohort, name))
        for name, values in cases.columns.items()
        if isinstance(values, pd.Categorical)
    }
    return replace(cases, columns={**cases.columns, **columns})


def differences(model: Model, cases: Cases, column: str, confidence: float) -> list[dict[str, Any]]:
    """For each pair of levels: the mean with every case put in one, less that in the other."""
    values = cases.columns[column]
    means = {}
    for level in values.categories if isinstance(values, pd.Categorical) else np.unique(values):
        same = values.copy()
        same[:] = level
        means[level_name(level)] = model.mean(
            replace(cases, columns={**cases.columns, column: same})
        )
    found = []
    for (against, base), (name, mean) in combinations(means.items(), 2):
        gap = Estimate(mean.value - base.value, mean.moves - base.moves)
        ends = describe.interval(gap, confidence)
        if model.log:
            ends = {key: float(np.exp(end)) for key, end in ends.items()} | {"ratio": True}
        found.append({"column": column, "level": name, "against": against, **ends})
    return found


def terms(model: Model, confidence: float, private: str | None) -> list[dict[str, Any]]:
    """Those of the `private` column would name clusters."""
    return [
        {"term": name, **describe.interval(estimate, confidence)}
        for name, estimate in model.terms().items()
        if f"{private} = " not in name
    ]


def summaries(cases: Cases, cohort: Cohort, column: str, confidence: float) -> list[dict[str, Any]]:
    """Each level's size, its means at both waves, its own slope and its regression to the mean."""
    found = []
    for level in levels(cohort, column):
        own = cases.take(np.flatnonzero(cohort.columns[column] == level))
        found.append(
            {
                "column": column,
                "name": level_name(level),
                "cases": len(own),
                "baseline": float(own.baseline.mean()),
                "followup": float(own.followup.mean()),
                **describe.slope(own, confidence),
                "regression_to_the_mean": describe.regression_to_the_mean(own),
            }
        )
    return found
