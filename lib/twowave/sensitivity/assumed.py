"""Runs with no lock: of a pilot, or of a large invented cohort whose waves have one correlation."""

from copy import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from twowave.analysis import forecasting
from twowave.analysis.provenance import Provenance
from twowave.analysis.run import Run
from twowave.cohorts.cohort import Cohort, Waves
from twowave.core import FEW_VALUES, Floats
from twowave.errors import Refusal
from twowave.plans.locks import Lock
from twowave.plans.plan import CohortPlan, Plan
from twowave.sensitivity import samples

CASES, FEWEST_CLUSTERS = 40_000, 200
CLUSTER, ALIKE = 10, 0.1  # the size of clusters not yet seen, and the correlation within them


def unlocked(plan: Plan, cohort: Cohort, validation: Cohort | None = None) -> Run:
    seed, count = plan.seed, plan.resamples
    lock = Lock(format_version=1, seed=seed, resamples=count, plan_sha256="", input_sha256={})
    found = Run(plan, cohort, forecasting.forecasts(plan), Provenance(lock=lock, locked=False))
    return replace(found, cohort=validation, development=found) if validation else found


def run(plan: Plan, r: float, known: Waves | None) -> tuple[Run, dict[str, Any]]:
    """Of the primary pair alone, with what was assumed. No known follow-up is used."""
    known = known if known and known.complete.any() else None
    c, own = plan.primary, plan if isinstance(plan, CohortPlan) else None
    pair = [plan.forecasts[plan.names.index(name)] for name in (c.first, c.second)]
    plan = replace(plan, forecasts=pair, contrasts=[c], predict=None, folds=samples.FOLDS)
    forecasts = forecasting.forecasts(plan).values()
    if outside := [forecast.name for forecast in forecasts if forecast.outside]:
        raise Refusal(f"No correlation says how good {outside[0]} is. That takes a pilot.")
    random, clustered = samples.generator(plan.seed, 8), bool(own and own.data.cluster)
    sizes, alike = _clusters(known) if clustered else ([1], 0.0)
    units, latent = _normal(random, r, sizes, alike)
    if any(forecast.discrete for forecast in forecasts):
        shape, values = ("baseline", known.baseline[known.complete]) if known else _scale(plan)
        x, y = np.quantile(values, ndtr(latent), method="inverted_cdf")
    else:
        shape, (x, y) = plan.scale, np.exp(latent / 2) if plan.scale == "log" else latent + 10
        plan = replace(plan, floor=None, ceiling=None, offset=0.0)
    groups, columns = {entry.by for entry in plan.named}, {}
    for name in plan.columns:
        unseen = np.array(["a", "b"], object) if name in groups else random.normal(size=CASES)
        seen = known.columns[name][known.complete] if known else unseen
        columns[name] = random.choice(seen, len(x))
    labels = units.astype(str).tolist()
    cohort = Cohort(labels, x, y, labels if clustered else None, columns)
    found = unlocked(plan, cohort, cohort if own and own.validation else None)
    return found, {"r": r, "shape": shape, "alike": alike, "known": bool(known)}


def _normal(random: Any, r: float, sizes: Any, alike: float) -> tuple[Any, Floats]:
    """Each case's cluster, and two standard normal waves that correlate at r."""
    count = max(round(CASES / np.mean(sizes)), FEWEST_CLUSTERS)
    units = np.repeat(np.arange(count), random.choice(sizes, count))
    shared, own = random.normal(size=(2, count))[:, units], random.normal(size=(2, len(units)))
    x, noise = alike**0.5 * shared + (1 - alike) ** 0.5 * own
    noise -= x * np.mean(x * noise) / np.mean(x * x)
    return units, np.array([x, r * x + (1 - r * r) ** 0.5 * noise])


def _clusters(known: Waves | None) -> tuple[Any, float]:
    """Their sizes, and the share of the variance of the baseline's ranks that lies between them."""
    if known is None:
        return [CLUSTER], ALIKE
    ranks = pd.Series(known.baseline[known.complete]).rank()
    clusters = ranks.groupby(np.array(known.clusters)[known.complete])
    return clusters.size().to_numpy(), np.fmax(1 - clusters.var().mean() / ranks.var(), 0)


def _scale(plan: Plan) -> tuple[str, Floats]:
    """Equally likely values, for a measure of which only the bounds are known."""
    if plan.floor is None:
        return "even", (5 if plan.ceiling is None else plan.ceiling) - np.arange(5.0)
    if plan.ceiling is not None and plan.ceiling - plan.floor < FEW_VALUES:
        return "even", np.union1d(np.arange(plan.floor, plan.ceiling), plan.ceiling)
    counts = np.log(np.arange(1, 1001) / 1000) // np.log(2 / 3)
    return "counts", np.clip(plan.floor + counts, None, plan.ceiling)
