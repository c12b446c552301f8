"""A plan applied to a cohort: scores, contrasts and result, each computed on first use."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import asdict

from twowave.analysis import describe, forecasting, fragility
from twowave.analysis.provenance import Provenance
from twowave.cohorts.cohort import Cohort
from twowave.core.arguments import Floats
from twowave.core.cases import Cases
from twowave.core.evaluation import Evaluation
from twowave.core.forecasts import resolve
from twowave.core.intervals.comparison import Comparison
from twowave.core.intervals.contrasts import Contrasts, Rule
from twowave.core.intervals.influence import Pair
from twowave.core.protocol import Forecast
from twowave.core.scores import SCORES
from twowave.errors import Refusal, suggest
from twowave.plans.plan import CohortPlan, Contrast, Plan
from twowave.results import audits, wording
from twowave.results.result import COLUMN, Figures, Result, Summary

# The name of each mean in a result, and the per-case column that it averages.
MEANS = {
    "crps": "crps",
    "absolute_error": "absolute_error",
    "coverage": "covered",
    "width": "width",
    "interval_score": "interval_score",
}
MOST_GROUPS = 6


@dataclass(eq=False)
class Run:
    """With a `development` run, the forecasts are fitted to its cohort and scored on this one."""

    plan: Plan
    cohort: Cohort
    forecasts: Mapping[str, Forecast]
    provenance: Provenance
    development: "Run | None" = None

    def use(self, **models: Forecast) -> None:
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
        earlier = self.development
        extra = {
            "missing": describe.attrition(self.cohort, self.group),
            "flow": asdict(self.cohort.flow),
            "coverage_by_third": self.coverage_by_third(),
            "regression_to_the_mean": self.regression_to_the_mean,
            "one_case": self.fragility.record(),
        }
        if earlier:
            extra["validation"] = self.validation
        figures = asdict(self.figures) | {"development": earlier and earlier.figures}
        return self.record(self.audits, extra, **figures)

    def record(self, files: Mapping[str, bytes], extra: dict[str, Any], **keys: Any) -> Result:
        """A result with these further keys. One without the run's `figures` has no verdict."""
        usual = {
            "title": self.plan.title,
            "case_count": len(self.cohort),
            "conclusion": wording.conclusion(self.plan, self.primary.verdict),
            "forecasts": {name: f.description for name, f in self.forecasts.items()},
        }
        return self.provenance.result(self.plan, files, extra=extra, **usual | keys)

    @property
    def seed(self) -> int:
        return self.provenance.lock.seed

    @property
    def resamples(self) -> int:
        return self.provenance.lock.resamples

    @cached_property
    def cases(self) -> Cases:
        return forecasting.cases(self.plan, self.cohort)

    @cached_property
    def evaluation(self) -> Evaluation:
        earlier = self.development.cases if self.development else None
        return Evaluation(self.cases, self.plan.level, earlier)

    @cached_property
    def scores(self) -> dict[str, pd.DataFrame]:
        """For each forecast, a row per case. A point forecast has only a median and its error."""
        tables = {}
        for name, forecast in self.forecasts.items():
            table = self.evaluation.table(forecast)
            kept = table if forecast.scores == SCORES else ["median", *forecast.scores]
            tables[name] = pd.DataFrame({k: table[k] for k in kept if k in table}, copy=False)
        return tables

    @property
    def distributions(self) -> dict[str, Forecast]:
        """The forecasts whose whole distributions are at hand."""
        return {
            name: forecast
            for name, forecast in self.forecasts.items()
            if forecast.scores == SCORES and forecast.stored is None
        }

    @property
    def rule(self) -> Rule:
        plan = self.plan
        settings = plan.interval, plan.confidence, plan.resample_groups, plan.tie
        return Rule(self.seed, self.resamples, *settings)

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
    def described(self) -> dict[str, Any]:
        return describe.waves(self.cases, self.plan.confidence)

    @cached_property
    def figures(self) -> Figures:
        estimates = [
            Summary(
                first=c.first,
                second=c.second,
                score=c.score,
                primary=c.role == "primary",
                role=c.role,
                interval=found.interval,
                **found.figures() | found.gains,  # type: ignore[arg-type]
            )
            for c, found in self.contrasts.items()
        ]
        means = {
            method: {k: float(table[c].mean()) if c in table else None for k, c in MEANS.items()}
            for method, table in self.scores.items()
        }
        return Figures(
            case_count=len(self.cohort),
            verdict=self.primary.verdict,
            means=means,
            estimates=estimates,
            cohort=self.described,
        )

    @cached_property
    def fragility(self) -> fragility.Fragility:
        return fragility.examine(self)

    @cached_property
    def regression_to_the_mean(self) -> list[dict[str, Any]]:
        return describe.regression_to_the_mean(self.cohort.baseline, self.cohort.followup)

    @cached_property
    def validation(self) -> dict[str, Any]:
        """Who is in both cohorts, and how far follow-ups lie above each forecast's median."""
        earlier = self.development or self
        named = isinstance(self.plan, CohortPlan) and all(d.id for d in self.plan.cohorts.values())
        drift = {}
        for name, table in self.scores.items():
            usual = (earlier.cohort.followup - earlier.scores[name]["median"]).mean()
            moved = self.cohort.followup - table["median"].to_numpy() - usual
            drift[name] = describe.mean_interval(moved, self.cases.units, self.plan.confidence)
        both = set(self.cohort.ids) & set(earlier.cohort.ids)
        return {
            "people_in_both": len(both) if named else None,
            "development_flow": asdict(earlier.cohort.flow),
            "drift": drift,
        }

    def coverage_by_third(self, column: str | None = None) -> list[dict[str, Any]]:
        """Of the baseline, or of a declared column of numbers."""
        covered = {m: t["covered"].to_numpy() for m, t in self.scores.items() if "covered" in t}
        along = self.cohort.columns[column] if column else self.cohort.baseline
        return describe.coverage_by_third(along, covered)

    @property
    def spread_columns(self) -> list[str]:
        """The columns of numbers that some forecast's spread follows."""
        named = {entry.spread for entry in self.plan.named}
        return [k for k, c in self.cohort.columns.items() if k in named and c.dtype.kind == "f"]

    @cached_property
    def group(self) -> str | None:
        """The column to show the cohort by: any `by`, or else the first of a few categories."""
        named = [entry.by for entry in self.plan.named if entry.by]
        texts = [k for k, c in self.cohort.columns.items() if c.dtype.kind != "f"]
        candidates = [*named, *(name for name in texts if name not in self.private)]
        return next(
            (k for k in candidates if len(set(self.cohort.columns[k])) <= MOST_GROUPS), None
        )

    @cached_property
    def typical_case(self) -> int:
        """One with a fairly high baseline, which both primary forecasts score about as usual."""
        targets = [
            (self.cohort.baseline, 0.75),
            *((s, 0.5) for s in self.pair().scores(self.evaluation)),
        ]
        some = slice(5000)
        distances = [(pd.Series(v[some]).rank(pct=True) - p).abs().round(9) for v, p in targets]
        return int(np.argmin(sum(distances)))

    def values(self, case: int, among: Collection[Forecast] = ()) -> dict[str, Floats]:
        """One case's values, in the order of its fold, for each distribution or those `among`."""
        wanted = {name: f for name, f in self.distributions.items() if f in among or not among}
        return {
            name: self.evaluation.distribution(forecast, case).values
            for name, forecast in wanted.items()
        }

    def case_name(self, case: int) -> str:
        """A private id stays in the audit. Its rows count from 1, under the header."""
        return self.cohort.ids[case] if self.provenance.public_ids else f"audit row {case + 1:,}"

    @property
    def private(self) -> tuple[str | None, ...]:
        """The columns whose levels only a group may name."""
        return (self.plan.data.cluster,) if isinstance(self.plan, CohortPlan) else ()

    @cached_property
    def audits(self) -> dict[str, bytes]:
        files = {"audit.csv": audits.dumps(self.audit_columns())}
        if self.development:
            files["development.csv"] = audits.dumps(self.development.audit_columns(labelled=False))
        return files

    def audit_columns(self, *, labelled: bool = True) -> dict[str, Any]:
        cohort, columns = self.cohort, {}
        if labelled:
            columns = {"id": cohort.ids} | ({"cluster": cohort.clusters} if cohort.clusters else {})
        found: dict[str, Any] = {
            **columns,
            "baseline": cohort.baseline,
            "followup": cohort.followup,
        }
        for name, values in cohort.columns.items():
            if labelled or name not in self.private:
                found[COLUMN + name] = values
        if self.plan.folds and self.cases.folds is not None and not self.development:
            found["fold"] = self.cases.folds + 1
        for method, table in self.scores.items():
            found |= {f"{method}_{name}": values.to_numpy() for name, values in table.items()}
        for c, comparison in self.contrasts.items():
            found[f"{c.first}_minus_{c.second}_{c.score}"] = comparison.differences
        return found
