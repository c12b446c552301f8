"""A plan applied to a cohort: scores, contrasts and result, each computed on first use."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import asdict

from twowave.analysis import describe, forecasting, fragility, groups
from twowave.analysis.provenance import Provenance
from twowave.cohorts.cohort import Cohort
from twowave.core.arguments import Floats
from twowave.core.cases import Cases
from twowave.core.evaluation import Evaluation
from twowave.core.forecasts import resolve
from twowave.core.intervals.comparison import Comparison, difference
from twowave.core.intervals.contrasts import Contrasts, Rule
from twowave.core.intervals.influence import Pair
from twowave.core.protocol import Forecast
from twowave.core.scores import SCORES, Weighted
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
MOST_SHOWN = 6  # groups, as lines in one plot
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
            "missing": self.attrition,
            "brier": self.brier,
            "flow": asdict(self.cohort.flow),
            "coverage_by_third": self.coverage_by_third(),
            "regression_to_the_mean": self.regression_to_the_mean,
            "one_case": self.fragility.record(),
            "predict": self.predicts(),
            **(earlier or self).adjusted,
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
            "conclusion": self.conclusion(self.primary.verdict),
            "caveats": self.caveats,
            "forecasts": {name: f.description for name, f in self.forecasts.items()},
        }
        first, second = self.pair().both
        facts = {
            "margin": self.margin,
            "asks_about_baseline": first.uses_baseline != second.uses_baseline,
            "allows_for": list(dict.fromkeys([*first.allows_for, *second.allows_for])),
            "outside": list(dict.fromkeys(f.outside for f in self.forecasts.values() if f.outside)),
        }
        return self.provenance.result(self.plan, files, extra=facts | extra, **usual | keys)

    def conclusion(self, verdict: str) -> str:
        ruled_out = bool(self.margin and self.margin["finding"] == "below")
        return wording.conclusion(self.plan, verdict, ruled_out=ruled_out)

    @property
    def margin(self) -> dict[str, Any] | None:
        """Where the primary gain's interval lies against the smallest gain that matters."""
        share, c = self.plan.margin, self.figures.primary
        if share is None:
            return None
        if c.gain_high is not None and c.gain_high < share:
            return {"share": share, "finding": "below"}
        shown = c.gain_low is not None and c.gain_low > share
        return {"share": share, "finding": "above" if shown else "open"}

    @property
    def caveats(self) -> list[str]:
        found = [forecast.caveat(self.cases) for forecast in self.pair().both]
        if self.plan.tie:
            real = difference(*self.pair().scores(self.evaluation), None)
            if erased := np.count_nonzero(real[self.primary.differences == 0]):
                found.append(
                    f"The plan's tie of {self.plan.tie:g} sets {erased:,} real differences in "
                    "score to zero, which changes the mean and its interval. A tie is meant for "
                    "rounding; for the smallest gain that matters, a plan has a margin."
                )
        return list(dict.fromkeys(filter(None, found)))

    def predicts(self) -> str:
        """The forecast for new cases: the plan's choice, or else linear, or else the last."""
        plan, able = self.plan, list(self.distributions)
        if plan.predict in plan.names:
            return plan.predict
        if plan.predict and able:
            return self.best({name: self.scores[name].crps.mean() for name in able})
        return "linear" if "linear" in able else [*plan.names, *able][-1]

    def best(self, crps: Mapping[str, Any]) -> str:
        """Of those forecasts, or of the ordinal ones if the primary contrast is ordinal."""
        suited = [name for name in crps if self.ordinal and self.forecasts[name].discrete]
        return min(suited or crps, key=crps.__getitem__)

    @property
    def ordinal(self) -> bool:
        """Whether the primary contrast sets an ordinal forecast against another, or against raw."""
        pair = self.pair().both
        informed = [f for f in pair if f.uses_baseline or f.allows_for]
        return any(f.discrete for f in pair) and all(f.discrete for f in informed)

    @cached_property
    def few_values(self) -> bool:
        return describe.few_values(self.cohort.followup)

    @cached_property
    def brier(self) -> bool:
        """Whether the follow-up is yes or no, so that CRPS is the Brier score."""
        return self.few_values and np.diff(np.unique(self.cohort.followup)).tolist() == [1]

    @cached_property
    def crossed(self) -> pd.DataFrame:
        return describe.crossed(self.cohort)

    @cached_property
    def attrition(self) -> dict[str, Any]:
        return describe.attrition(self.cohort, self.group)

    def regrouped(self, among: Collection[str]) -> dict[int, list[str]]:
        """The forecasts that hold out fewer folds than the plan does, by how many."""
        found: dict[int, list[str]] = {}
        for name, forecast in self.distributions.items():
            folds = self.evaluation.prepared(forecast)[0].folds
            if name in among and folds is not None and folds is not self.cases.folds:
                found.setdefault(int(folds.max()) + 1, []).append(wording.label(name))
        return found

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Each case's baseline, follow-up and declared columns, in the audit's order. No ids."""
        waves = {"baseline": self.cohort.baseline, "followup": self.cohort.followup}
        return pd.DataFrame(self.cohort.columns | waves)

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
        return describe.regression_to_the_mean(self.cases)

    @property
    def ends_by_group(self) -> dict[str, list[dict[str, Any]]]:
        """Regression to the mean within each group or, under no name, in the whole cohort."""
        own = [g for g in self.adjusted["groups"] if g["column"] == self.group]
        found = {g["name"]: g["regression_to_the_mean"] for g in own}
        return {k: ends for k, ends in (found or {"": self.regression_to_the_mean}).items() if ends}

    @cached_property
    def reliability(self) -> dict[str, pd.DataFrame]:
        wanted = {name: f for name, f in self.distributions.items() if f in self.pair().both}
        return {name: describe.reliability(self.evaluation, f) for name, f in wanted.items()}

    @cached_property
    def adjusted(self) -> dict[str, Any]:
        """The terms and the groups' differences, by the richer forecast of the primary contrast."""
        found: dict[str, Any] = {"model": [], "differences": [], "groups": []}
        confidence, pair = self.plan.confidence, self.pair().both[::-1]
        for forecast in sorted(pair, key=lambda f: (-len(f.allows_for), not f.uses_baseline)):
            cases = groups.in_order(self.evaluation.prepared(forecast)[0], self.cohort)
            if model := forecast.model(cases):
                found["fitted"] = {"name": forecast.name, "log": model.log, "odds": model.odds}
                found["model"] = groups.terms(model, confidence, *self.private)
                for column in sorted(
                    filter(self._is_compared, forecast.allows_for), key=lambda c: c != self.group
                ):
                    found["differences"] += groups.differences(model, cases, column, confidence)
                break
        compared = [entry["column"] for entry in found["differences"]]
        for column in dict.fromkeys(filter(None, [self.group, *compared])):
            found["groups"] += groups.summaries(self.cases, self.cohort, column, confidence)
        return found

    def _is_compared(self, column: str) -> bool:
        values = self.cohort.columns[column]
        if any(entry.by == column for entry in self.plan.named):
            return len(pd.unique(values)) <= groups.MOST_GROUPS
        most = 2 if values.dtype.kind == "f" else groups.MOST_CATEGORIES
        return column not in self.private and len(pd.unique(values)) <= most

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
            "columns": (getattr(self.plan, "validation", None) or {}).get("columns", {}),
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
        coded = filter(self._is_compared, self.pair().second.allows_for)  # such as 0 and 1
        candidates = [*named, *(name for name in texts if name not in self.private), *coded]
        return next((k for k in candidates if len(set(self.cohort.columns[k])) <= MOST_SHOWN), None)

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

    @property
    def private(self) -> tuple[str | None]:
        """The columns whose levels only a group may name."""
        return (self.plan.data.cluster,) if isinstance(self.plan, CohortPlan) else (None,)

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
