"""What else the forecasts say: their terms, the groups' differences, and how well they hold."""

from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import asdict

from twowave.analysis.describe import interval, thirds
from twowave.core import Cases, Evaluation, Floats, Linear, level_name
from twowave.core.protocol import Estimate, Forecast, Model, Scorable
lazy from twowave.analysis.run import Run

BINS, MOST_REFITS = 10, 1000


class Diagnostics:
    def __init__(self, run: Run) -> None:
        self.run, self._ends = run, partial(interval, confidence=run.plan.confidence)

    @cached_property
    def adjusted(self) -> dict[str, Any]:
        """The terms and the groups' differences, by the richer forecast of the primary contrast."""
        about, pair = self.run.about, self.run.pair().both[::-1]
        for forecast in sorted(pair, key=lambda f: (-len(f.allows_for), not f.uses_baseline)):
            cases = self._in_order(self.run.evaluation.prepared(forecast)[0])
            if model := forecast.model(cases):
                terms = {k: v for k, v in model.terms().items() if f"{about.private} = " not in k}
                found = self._differences(model, cases, forecast)
                if model.odds and len(about.values) > 2:  # which assume that odds are proportional
                    slope = "fitted" if forecast.uses_baseline else 0
                    plain = Linear(slope, forecast.allows_for, scale="identity")
                    others = self._differences(plain.model(cases), cases, forecast)
                    for entry, other in zip(found, others, strict=True):
                        entry["ancova"] = {key: other[key] for key in ("estimate", "low", "high")}
                return {
                    "fitted": {"name": forecast.name, "log": model.log, "odds": model.odds},
                    "model": [{"term": k, **self._ends(v)} for k, v in terms.items()],
                    "differences": found,
                }
        return {"model": [], "differences": []}

    def _in_order(self, cases: Cases) -> Cases:
        """With each category coded against its first level."""
        columns = dict(cases.columns)
        for name, levels in self.run.about.levels.items():
            if isinstance(column := columns.get(name), pd.Categorical):
                columns[name] = column.reorder_categories(levels)
        return replace(cases, columns=columns)

    def _differences(self, model: Model, cases: Cases, forecast: Forecast) -> list[dict[str, Any]]:
        """For each pair of levels: the mean with every case put in one, less that in the other."""
        found, about = [], self.run.about
        for column in (column for column in about.compared if column in forecast.allows_for):
            levels = about.levels[column]
            means = {level_name(k): model.mean(_all(cases, column, k)) for k in levels}
            for (against, base), (level, mean) in combinations(means.items(), 2):
                ends = self._ends(Estimate(mean.value - base.value, mean.moves - base.moves))
                if model.log:
                    ends = {key: np.exp(end) for key, end in ends.items()} | {"ratio": True}
                found.append({"column": column, "level": level, "against": against, **ends})
        return found

    def coverage_by_third(self, column: str | None = None) -> list[dict[str, Any]]:
        """Of the baseline, or of a declared column of numbers."""
        along = self.run.cohort.columns[column] if column else self.run.cohort.baseline
        hits = {k: t["covered"].to_numpy() for k, t in self.run.scores.items() if "covered" in t}
        return [
            {"third": name, "cases": len(part), "from": along[part].min(), "to": along[part].max()}
            | {"coverage": {method: covered[part].mean() for method, covered in hits.items()}}
            for name, part in thirds(along).items()
        ]

    def under_covered(self) -> dict[str, dict[str, float]]:
        """In each third, the coverages that fall short by more than chance, and than matters."""
        found, level = {}, self.run.plan.level
        for third in self.coverage_by_third():
            least = level - max(2 * (level * (1 - level) / third["cases"]) ** 0.5, 0.05)
            found[third["third"]] = {k: v for k, v in third["coverage"].items() if v < least}
        return found

    @cached_property
    def reliability(self) -> dict[str, pd.DataFrame]:
        """Held-out chances of exceeding each value, in bins, against how often that happened."""
        pair = self.run.pair().both
        return {k: self._bins(f) for k, f in self.run.distributions.items() if f in pair}

    def _bins(self, forecast: Forecast) -> pd.DataFrame:
        evaluation, values = self.run.evaluation, self.run.about.values
        cases, earlier = evaluation.prepared(forecast)
        rows, cuts = cases.rows, (values[:-1] + values[1:]) / 2
        if cases.folds is None and earlier is None:  # each case costs a fit
            rows = np.sort(np.random.RandomState(0).permutation(rows)[:MOST_REFITS])
        over = partial(_over, cuts)
        chances = usual = np.ravel(evaluation.measure(forecast, over, rows))
        if forecast.refittable and earlier is None:
            # A case's own answer is missing from its fit, so of two cases that are alike, the lower
            # chance goes to the higher answer. The fit to all cases puts them in one bin.
            usual = np.ravel(Evaluation(cases, fitted_to=cases).measure(forecast, over, rows))
        happened = (cases.followup[rows] > cuts[:, None]).ravel()
        table = {"forecast": chances, "observed": happened, "cases": np.tile(rows, len(cuts))}
        bins = pd.DataFrame(table).groupby(np.minimum(usual * BINS // 1, BINS - 1))
        found = bins.agg({"forecast": "mean", "observed": "mean", "cases": "nunique"})
        chance = 3 * (found.forecast * (1 - found.forecast) / found.cases) ** 0.5
        excess = (found.observed - found.forecast).abs() - chance.clip(lower=0.05)
        return found.assign(excess=excess.where(found.cases >= 10, 0))  # above 0 is clearly off

    @cached_property
    def validation(self) -> dict[str, Any]:
        """Who is in both cohorts, and how far follow-ups lie above each forecast's centre."""
        run, earlier = self.run, self.run.development or self.run
        named = all(data.id for data in getattr(run.plan, "cohorts", {}).values())
        both, drift = set(run.cohort.ids) & set(earlier.cohort.ids), {}
        for name in run.forecasts:
            moved = _errors(run, name) - _errors(earlier, name).mean()
            totals = np.bincount(run.cases.units, moved - moved.mean())
            moves = totals / len(moved) * len(totals) / (len(totals) - 1)
            found = self._ends(Estimate(moved.mean(), moves))
            drift[name] = {"mean": found.pop("estimate"), **found}
        return {
            "people_in_both": len(both) if named else None,
            "development_flow": asdict(earlier.cohort.flow),
            "drift": drift,
            "columns": self.sources,
        }

    @property
    def sources(self) -> dict[str, str]:
        """For a validation cohort, the column that each declared one is read from, if another."""
        second = getattr(self.run.plan, "validation", None) if self.run.development else None
        return second.get("columns", {}) if second else {}

    @property
    def own_folds(self) -> dict[str, int]:
        """How many folds each forecast holds out, if that is fewer than the plan does."""
        run = self.run
        folds: dict[str, Any] = {
            k: run.evaluation.prepared(f)[0].folds for k, f in run.distributions.items()
        }
        return {k: int(np.max(v)) + 1 for k, v in folds.items() if v is not run.cases.folds}


def _all(cases: Cases, column: str, level: Any) -> Cases:
    """With every case put in that level."""
    values = cases.columns[column].copy()
    values[:] = level
    return replace(cases, columns={**cases.columns, column: values})


def _errors(run: Run, name: str) -> Floats:
    """From the median or, since that of a discrete forecast moves in jumps, from its mean."""
    if not run.forecasts[name].discrete:
        return run.cohort.followup - run.scores[name]["median"].to_numpy()
    return run.evaluation.measure(run.forecasts[name], _from_mean)[0]


def _from_mean(found: Any, observed: Floats) -> Floats:
    return (observed - found.mean())[None]


def _over(cuts: Floats, found: Scorable, observed: Floats) -> Floats:
    return np.array([1 - found.at_most(np.full(len(observed), cut)) for cut in cuts])
