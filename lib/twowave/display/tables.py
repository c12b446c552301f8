"""Tables with plain names and sensible digits. Their layout and captions are in the templates."""

from collections.abc import Collection

import numpy as np
from markupsafe import Markup

from twowave.analysis.run import Run
from twowave.display.text import macro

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
    folds = [run.evaluation.fold(run.forecasts[name], case) for name in names]
    listed = run.about.few_values and all(np.isin(f.values, run.about.values).all() for f in found)
    sizes = {*map(len, folds), *(len(f.values) for f in found)}
    one_from_each = len(sizes) == 1 and not any(np.ptp(f.weights) for f in found)
    table = macro("tables.html.j2", "worked_case")
    return table(run, case, list(names), found, listed, folds[0] if one_from_each else None)
