"""What a run found, as the keys of its result and the columns of its audit."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import asdict

from twowave.analysis import describe, question
from twowave.core.intervals.comparison import difference
from twowave.results import wording
from twowave.results.result import COLUMN, Result

if TYPE_CHECKING:
    from twowave.analysis.run import Run


def of_report(run: "Run") -> Result:
    earlier = run.development
    extra = {
        **question.opening(run),
        "missing": run.about.attrition,
        "flow": asdict(run.cohort.flow),
        "brier": run.about.brier,
        "coverage_by_third": run.diagnostics.coverage_by_third(),
        "regression_to_the_mean": describe.regression_to_the_mean(run.cases)
        if run.about.one_measure
        else [],
        "one_case": run.fragility.record(),
        "predict": run.predicts(),
        "groups": (earlier or run).about.groups,
        **(earlier or run).diagnostics.adjusted,
    }
    if earlier:
        extra["validation"] = run.diagnostics.validation
    figures = asdict(run.figures) | {"development": earlier and earlier.figures}
    return record(run, run.audits, extra, **figures)


def record(run: "Run", files: Mapping[str, bytes], extra: dict[str, Any], **keys: Any) -> Result:
    """A result with these further keys. One without the run's `figures` has no verdict."""
    forecasts = run.forecasts
    usual = {
        **question.heading(run),
        "case_count": len(run.cohort),
        "conclusion": conclusion(run),
        "caveats": caveats(run),
        "forecasts": {name: forecast.description for name, forecast in forecasts.items()},
    }
    facts = {
        "margin": margin(run),
        "outside": list(dict.fromkeys(f.outside for f in forecasts.values() if f.outside)),
    }
    return run.provenance.result(run.plan, files, extra=facts | extra, **usual | keys)


def conclusion(run: "Run") -> str:
    ruled_out = (margin(run) or {}).get("finding") == "below"
    return wording.conclusion(run.plan, run.primary.verdict, ruled_out=ruled_out)


def margin(run: "Run") -> dict[str, Any] | None:
    """Where the primary gain's interval lies against the smallest gain that matters."""
    share, c = run.plan.margin, run.figures.primary
    if share is None:
        return None
    if c.gain_high is not None and c.gain_high < share:
        return {"share": share, "finding": "below"}
    shown = c.gain_low is not None and c.gain_low > share
    return {"share": share, "finding": "above" if shown else "open"}


def caveats(run: "Run") -> list[str]:
    found = [forecast.caveat(run.cases) for forecast in run.pair().both]
    real = difference(*run.pair().scores(run.evaluation), None)
    if run.plan.tie and (erased := np.count_nonzero(real[run.primary.differences == 0])):
        found.append(
            f"The plan's tie of {run.plan.tie:g} sets {erased:,} real differences in score to "
            "zero, which changes the mean and its interval. A tie is meant for rounding; for the "
            "smallest gain that matters, a plan has a margin."
        )
    return list(dict.fromkeys(filter(None, found)))


def audit_columns(run: "Run", *, labelled: bool = True) -> dict[str, Any]:
    cohort = run.cohort
    labels = {"id": cohort.ids, "cluster": cohort.clusters} if labelled else {}
    found: dict[str, Any] = {name: column for name, column in labels.items() if column}
    found |= {"baseline": cohort.baseline, "followup": cohort.followup}
    for name, values in cohort.columns.items():
        if labelled or name != run.about.private:
            found[COLUMN + name] = values
    if run.plan.folds and run.cases.folds is not None and not run.development:
        found["fold"] = run.cases.folds + 1
    for method, table in run.scores.items():
        found |= {f"{method}_{name}": values.to_numpy() for name, values in table.items()}
    for c, comparison in run.contrasts.items():
        found[f"{c.first}_minus_{c.second}_{c.score}"] = comparison.differences
    return found
