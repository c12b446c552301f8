"""Tables with plain names and sensible digits. Their layout and captions are in the templates."""

from collections.abc import Collection

import numpy as np
from markupsafe import Markup

from twowave.analysis.run import Run
from twowave.core.scores import central, crps, quantile
from twowave.display.text import exact, level, macro, number, percent

FOLD_ROWS = 4

flow = macro("cohort.html.j2", "flow")
cohort = macro("cohort.html.j2", "waves")
distributions = macro("cohort.html.j2", "distributions")
dropout = macro("cohort.html.j2", "dropout")
regression_to_the_mean = macro("cohort.html.j2", "ends")
groups = macro("cohort.html.j2", "groups")
forecasts = macro("tables.html.j2", "forecasts")
primary = macro("tables.html.j2", "primary")
methods = macro("tables.html.j2", "methods")
contrasts = macro("tables.html.j2", "contrasts")
model = macro("tables.html.j2", "model")
coverage_by_third = macro("tables.html.j2", "coverage_by_third")
drift = macro("tables.html.j2", "drift")
crps_parts = macro("tables.html.j2", "crps_parts")


def worked_case(run: Run, case: int, names: Collection[str]) -> Markup:
    """What one case's forecasts are made of, their middle, and their scores."""
    found = [run.distribution(name, case) for name in names]
    observed, like = run.cohort.followup[case], float(run.cohort.followup.std())
    rows = {}
    if run.about.few_values and all(np.isin(f.values, run.about.values).all() for f in found):
        for value in run.about.values:
            chances = [percent(f.weights[f.values == value].sum(), 1) for f in found]
            rows[f"Chance of {run.about.answer(value)}", ""] = chances
    else:
        rows = _fold_rows(run, case, names, like)
        span, (low, _, high) = f"{level(run.plan.level)} interval", central(run.plan.level)
        for title, p in {"Median": 0.5, f"{span}, from": low, f"{span}, to": high}.items():
            rows[title, ""] = [number(quantile(f.values, p, f.weights), like) for f in found]
    rows["CRPS", ""] = [number(crps(f.values, observed, f.weights), like) for f in found]
    return macro("tables.html.j2", "worked_case")(run, case, list(names), rows)


def _fold_rows(run: Run, case: int, names: Collection[str], like: float) -> dict:
    """The first cases of the fold, if each forecast has one equally likely value from each."""
    found = [run.distribution(name, case) for name in names]
    folds = [run.evaluation.fold(run.forecasts[name], case) for name in names]
    sizes = {len(part) for part in (*folds, *(f.values for f in found))}
    if len(sizes) != 1 or any(np.ptp(f.weights) for f in found):
        return {}
    fold, rows = folds[0], {}
    for place, j in enumerate(fold.rows[:FOLD_ROWS]):
        title = f"development row {j + 1}" if run.development else run.case_name(j)
        waves = f"{exact(fold.baseline[place])} → {exact(fold.followup[place])}"
        rows[f"From {title}", waves] = [number(f.values[place], like) for f in found]
    return rows | {(f"… and {len(fold) - len(rows):,} more", ""): ["…"] * len(found)}
