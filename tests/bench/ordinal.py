"""The ordinal forecast beside its peers:  python -m bench.ordinal [accuracy|speed|differences]"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from crepes import ConformalPredictiveSystem
from quantile_forest import RandomForestQuantileRegressor
from scipy.optimize import isotonic_regression
from sklearn.linear_model import LinearRegression
from statsmodels.miscmodels.ordinal_model import OrderedModel

import twowave
from bench.cohorts import cohorts, unseen
from bench.timing import heading, row
from bench.worlds import Scale
from twowave import Forecast, Linear, Ordinal, Weighted
from twowave.analysis import forecasting
from twowave.analysis.describe import interval
from twowave.core.bounds import Bounds
from twowave.core.cases import deal, gather
from twowave.core.evaluation import Evaluation
from twowave.core.protocol import Estimate
from twowave.plans.plan import load

FOLDS, SEEDS = 10, (11, 12, 13)


class Forest(Forecast):
    def fit(self, cases):
        forest = RandomForestQuantileRegressor(
            min_samples_leaf=10, max_samples_leaf=None, random_state=0
        ).fit(cases.features, cases.followup)
        shares = list(np.arange(0.5, 200) / 200)
        return lambda new: forest.predict(new.features, shares, interpolation="nearest")


class Isotonic(Forecast):
    """Isotonic distributional regression on the least-squares fit."""

    def fit(self, cases):
        line = LinearRegression().fit(cases.features, cases.followup)
        values = np.unique(cases.followup)
        under = pd.DataFrame(cases.followup[:, None] <= values)
        groups = under.groupby(line.predict(cases.features).round(9))
        shares, sizes = groups.mean(), groups.size().to_numpy()
        curves = [
            isotonic_regression(s, weights=sizes, increasing=False).x for s in shares.T.values
        ]

        def forecast(new):
            centres = line.predict(new.features)
            at_most = np.array([np.interp(centres, shares.index, curve) for curve in curves]).T
            return Weighted(values, np.diff(at_most, prepend=0).clip(0))

        return forecast


class Crepes(Forecast):
    def fit(self, cases):
        line = LinearRegression().fit(cases.features, cases.followup)
        system = ConformalPredictiveSystem().fit(cases.followup - line.predict(cases.features))
        return lambda new: system.predict_cpds(line.predict(new.features))


def candidates(cohort):
    """The forecasts among which `predict: best` chooses, in the plan that `new` writes."""
    with tempfile.TemporaryDirectory() as folder:
        names = {"baseline": "baseline", "followup": "followup"}
        options = names | cohort.bounds | {"covariates": list(cohort.covariates)}
        plan = load(twowave.new(Path(folder, "plan"), cohort.frame, **options))
    forecasts = forecasting.forecasts(plan)
    ordinal = forecasts[plan.primary.second].discrete
    return [forecast for forecast in forecasts.values() if forecast.discrete or not ordinal]


def held_out(cohort, seed):
    """Each forecast's total CRPS. The best is chosen for each fold from the cases outside it."""
    x, y, names = cohort.baseline, cohort.followup, list(cohort.covariates) or None
    cases = gather(x, y, Bounds(**cohort.bounds), columns=cohort.covariates, seed=seed)
    folds, among = deal(cases.rows, FOLDS, seed), candidates(cohort)
    forecasts = {"linear": Linear(covariates=names), "ordinal": Ordinal(covariates=names)}
    forecasts |= {"forest": Forest(), "IDR": Isotonic(), "crepes": Crepes()}
    totals = []
    for fold in range(FOLDS):
        inner = Evaluation(cases.take(np.flatnonzero(folds != fold)))
        forecasts["best"] = min(among, key=lambda f, inner=inner: inner.table(f)["crps"].mean())
        outer = Evaluation(cases.take(np.flatnonzero(folds == fold)), fitted_to=inner.cases)
        totals.append({name: outer.table(f)["crps"].sum() for name, f in forecasts.items()})
    return pd.DataFrame(totals).sum()


def accuracy():
    shown, peers = ["best", "ordinal", "forest", "IDR", "crepes"], ["forest", "IDR", "crepes"]
    heading("CRPS against linear, in %", "cohort", "cases", *shown, "best over the best peer")
    ratios = []
    for cohort in [*cohorts(), *unseen()]:
        totals = sum(held_out(cohort, seed) for seed in SEEDS)
        ratios.append([*totals[shown] / totals["linear"], totals["best"] / totals[peers].min()])
        row(cohort.name, f"{len(cohort.frame):,}", *map(percent, ratios[-1]))
    parts = {"the 18": ratios[:18], "chosen on": ratios[:18:2], "others": ratios[1:18:2]}
    for name, part in (parts | {"unseen": ratios[18:]}).items():
        row(f"geometric mean, {name}", "", *map(percent, np.exp(np.log(part).mean(axis=0))))


def percent(ratio):
    return f"{100 * (ratio - 1):+.1f}"


def speed():
    """CPU seconds. With 100,000 cases, two of statsmodels' folds stand for all 20."""
    heading("20 folds, five covariates", "cases", "measure", "statsmodels", "twowave", "ratio")
    twowave.evaluate([1, 2, 3], [1, 2, 3], "ordinal")
    for n, measure, timed in [
        (2000, "yes/no", 20),
        (2000, "five points", 20),
        (2000, "counts", 20),
        (100_000, "yes/no", 2),
        (100_000, "five points", 2),
    ]:
        cases = Scale(measure, n, 0.6, k=5, folds=20).cases(np.random.default_rng(n))
        x, y, features = cases.baseline, cases.followup, cases.features
        start = time.process_time()
        twowave.evaluate(x, y, Ordinal(covariates=cases.columns), folds=20)
        middle = time.process_time()
        for held in (cases.folds == fold for fold in range(timed)):
            model = OrderedModel(y[~held], features[~held], distr="logit")
            model.fit(method="bfgs", maxiter=1000, disp=0).predict(features[held])
        ours, theirs = middle - start, (time.process_time() - middle) * 20 / timed
        row(f"{n:,}", measure, theirs, ours, f"{theirs / ours:.0f}x")


def differences(trials=1000):
    """Two arms that do not differ, with clusters, if any, each wholly in one arm."""
    heading("Coverage of no difference, in %", "cell", "odds ratio", "difference in means")
    random = np.random.default_rng(SEEDS)
    for world in [
        Scale("yes/no", 30, 0.5),
        Scale("16% yes", 60, 0.5),
        Scale("counts", 60, 0.5),
        Scale("five points", 120, 0.5, clusters=8),
        Scale("yes/no", 200, 0.5, clusters=20),
    ]:
        covered = []
        for cases in (world.cases(random) for _ in range(trials)):
            arms = [replace(cases, columns={"arm": np.full(world.n, arm)}) for arm in (0, 1)]
            model = Ordinal(covariates="arm").model(
                replace(cases, columns={"arm": cases.units % 2})
            )
            one, other = map(model.mean, arms)
            gap = Estimate(other.value - one.value, other.moves - one.moves)
            ends = [interval(estimate, 0.95) for estimate in (model.terms()["arm"], gap)]
            covered.append([end["low"] <= 0 <= end["high"] for end in ends])
        name = f"{world.measure}, {world.n} cases, {world.clusters or 'no'} clusters"
        row(name, *100 * np.mean(covered, axis=0))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, speed, differences)}
    for name in sys.argv[1:] or parts:
        parts[name]()
