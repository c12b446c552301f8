"""A plan applied to a cohort: its scores and contrasts, each computed on first use."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import asdict

from twowave.analysis import findings, forecasting, fragility
from twowave.analysis.describe import Description
from twowave.analysis.diagnostics import Diagnostics
from twowave.analysis.provenance import Provenance
from twowave.cohorts.cohort import Cohort
from twowave.core import Comparison, Contrasts, Evaluation, Floats, Forecast, Pair, Rule, resolve
from twowave.core.scores import SCORES, Weighted
from twowave.errors import Refusal, suggest
from twowave.plans.plan import Contrast, Plan
from twowave.results import audits
from twowave.results.result import Figures, Result, Summary

MEANS = ("crps", "absolute_error", "coverage", "width", "interval_score")
GRID = 1_000_000  # equally likely values that stand for a weighted forecast


@dataclass(eq=False)
class Run:
    """With a `development` run, the forecasts are fitted to its cohort and scored on this one.

    In a notebook: `frame` and `scores` are pandas frames with a row for each case, `primary` and
    `contrasts` are comparisons, `distribution` gives one forecast, and `result` has every figure.
    """

    plan: Plan
    cohort: Cohort
    forecasts: Mapping[str, Forecast]
    provenance: Provenance
    development: Run | None = None

    def __post_init__(self) -> None:
        plan, lock = self.plan, self.provenance.lock
        self.seed, self.resamples = lock.seed, lock.resamples
        settings = plan.interval, plan.confidence, plan.resample_groups, plan.tie
        self.rule = Rule(self.seed, self.resamples, *settings)
        self.cases = forecasting.cases(plan, self.cohort)
        earlier = self.development.cases if self.development else None
        self.evaluation = Evaluation(self.cases, plan.level, earlier)
        self.about = Description(plan, self.cohort, self.cases)
        self.diagnostics = Diagnostics(self)
        at_hand = {name: f for name, f in self.forecasts.items() if f.stored is None}
        self.distributions = {name: f for name, f in at_hand.items() if f.scores == SCORES}

    def use(self, **models: Any) -> None:
        """Supply the model of each forecast that the plan marks as `custom`."""
        for name, model in models.items():
            if name not in self.forecasts:
                raise Refusal(f"The plan has no forecast {name}.{suggest(name, self.forecasts)}")
            self.forecasts[name].supply(resolve(model))

    def finish(self) -> Result:
        """Write the result and the audit, if the notebook was given a folder for them."""
        self.provenance.store(self.plan.name, self.result, self.audits)
        return self.result

    @cached_property
    def result(self) -> Result:
        return findings.of_report(self)

    @cached_property
    def audits(self) -> dict[str, bytes]:
        tables = {"audit.csv": findings.audit_columns(self)}
        if self.development:
            tables["development.csv"] = findings.audit_columns(self.development, labelled=False)
        return {name: audits.dumps(columns) for name, columns in tables.items()}

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Each case's baseline, follow-up and declared columns, in the audit's order. No ids."""
        waves = {"baseline": self.cohort.baseline, "followup": self.cohort.followup}
        return pd.DataFrame(self.cohort.columns | waves)

    @cached_property
    def scores(self) -> dict[str, pd.DataFrame]:
        """For each forecast, a row per case. A point forecast has only a median and its error."""
        tables = {}
        for name, forecast in self.forecasts.items():
            table = self.evaluation.table(forecast)
            kept = table if forecast.scores == SCORES else ["median", *forecast.scores]
            tables[name] = pd.DataFrame({k: table[k] for k in kept if k in table}, copy=False)
        return tables

    def pair(self, contrast: Contrast | None = None) -> Pair:
        c = contrast or self.plan.primary
        return Pair(self.forecasts[c.first], self.forecasts[c.second], c.score)

    @cached_property
    def resampled(self) -> Contrasts:
        return Contrasts(self.evaluation, list(map(self.pair, self.plan.contrasts)), self.rule)

    @cached_property
    def contrasts(self) -> dict[Contrast, Comparison]:
        """Every contrast of the plan, under its rule for intervals and ties."""
        return dict(zip(self.plan.contrasts, self.resampled.at(), strict=True))

    @property
    def primary(self) -> Comparison:
        return self.contrasts[self.plan.primary]

    @cached_property
    def figures(self) -> Figures:
        estimates = []
        for c, found in self.contrasts.items():
            keys: dict[str, Any] = found.figures() | found.gains | asdict(c)
            estimates.append(Summary(primary=c.role == "primary", interval=found.interval, **keys))
        means = {}
        for name, table in self.scores.items():
            table = table.rename(columns={"covered": "coverage"})
            means[name] = {k: float(table[k].mean()) if k in table else None for k in MEANS}
        return Figures(
            case_count=len(self.cohort),
            verdict=self.primary.verdict,
            means=means,
            estimates=estimates,
            cohort=self.about.waves,
        )

    @cached_property
    def fragility(self) -> fragility.Fragility:
        return fragility.examine(self)

    @property
    def ordinal(self) -> bool:
        """Whether the primary contrast sets an ordinal forecast against another, or against raw."""
        pair = self.pair().both
        informed = [f for f in pair if f.uses_baseline or f.allows_for]
        return any(f.discrete for f in pair) and all(f.discrete for f in informed)

    def predicts(self) -> str:
        """The forecast for new cases: the plan's choice, or else linear, or else the last."""
        plan, able = self.plan, list(self.distributions)
        if plan.predict in plan.names:
            return plan.predict
        if plan.predict and able:
            return self.best(able)
        return "linear" if "linear" in able else [*plan.names, *able][-1]

    def best(self, names: Collection[str], means: Mapping[str, Any] | None = None) -> str:
        """By CRPS, and ordinal if the primary contrast is. Known `means` spare the scoring."""
        suited = [name for name in names if self.ordinal and self.forecasts[name].discrete]
        scores = means or {k: self.evaluation.table(self.forecasts[k]) for k in suited or names}
        return min(suited or names, key=lambda name: np.mean(scores[name]["crps"]))

    @property
    def spread_columns(self) -> list[str]:
        """The columns of numbers that some forecast's spread follows."""
        named = {entry.spread for entry in self.plan.named}
        return [k for k, c in self.cohort.columns.items() if k in named and c.dtype.kind == "f"]

    @cached_property
    def typical_case(self) -> int:
        """One with a fairly high baseline, which both primary forecasts score about as usual."""
        first, second = self.pair().scores(self.evaluation)
        targets = [(self.cohort.baseline, 0.75), (first, 0.5), (second, 0.5)]
        distances = [(pd.Series(v[:5000]).rank(pct=True) - p).abs().round(9) for v, p in targets]
        return int(np.argmin(sum(distances)))

    @cached_property
    def distribution(self) -> Callable[[str, int], Weighted]:
        """`distribution(name, case)`: that forecast's values for one case, and their weights."""
        return cache(lambda name, case: self.evaluation.distribution(self.forecasts[name], case))

    def values(self, case: int, among: Collection[Forecast] = ()) -> dict[str, Floats]:
        """One case's equally likely values, from each distribution or those `among`."""
        found = {}
        for name, forecast in self.distributions.items():
            if forecast in among or not among:
                values, weights = self.distribution(name, case)
                copies = np.rint(weights * GRID).astype(int) if np.ptp(weights) else 1
                found[name] = values.repeat(copies)
        return found

    def case_name(self, case: int) -> str:
        """A private id stays in the audit. Its rows count from 1, under the header."""
        return self.cohort.ids[case] if self.provenance.public_ids else f"audit row {case + 1:,}"
