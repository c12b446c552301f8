"""What a run asked and found, as the keys of its result and the columns of its audit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import asdict

from twowave.analysis import describe
from twowave.core import Forecast, Pair
from twowave.core.intervals.comparison import difference
from twowave.results import wording
from twowave.results.result import COLUMN, Result
lazy from twowave.analysis.run import Run


def of_report(run: Run) -> Result:
    earlier = run.development
    ends = describe.regression_to_the_mean(run.cases) if run.about.one_measure else []
    extra = {
        **opening(run),
        "missing": run.about.attrition,
        "flow": asdict(run.cohort.flow),
        "brier": run.about.brier,
        "coverage_by_third": run.diagnostics.coverage_by_third(),
        "regression_to_the_mean": ends,
        "one_case": run.fragility.record(),
        "predict": run.predicts(),
        "groups": (earlier or run).about.groups,
        **(earlier or run).diagnostics.adjusted,
    }
    if earlier:
        extra["validation"] = run.diagnostics.validation
    figures = asdict(run.figures) | {"development": earlier and earlier.figures}
    return record(run, run.audits, extra, **figures)


def record(run: Run, files: Mapping[str, bytes], extra: dict[str, Any], **keys: Any) -> Result:
    """A result with these further keys. One without the run's `figures` has no verdict."""
    forecasts = run.forecasts
    usual = {
        **heading(run),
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


def opening(run: Run) -> dict[str, Any]:
    """The keys that a report opens with."""
    c, labels, informed = run.plan.primary, run.plan.labels, adds_baseline(run.pair())
    better = wording.winner(run.primary.verdict, c.first, c.second)
    if not informed:
        answer = run.figures.headline
    elif better is None:
        answer = f"Cannot tell whether knowing {labels.baseline} helps"
    elif better == informed.name:
        answer = f"Yes, knowing {labels.baseline} helps"
    else:
        answer = f"No, using {labels.baseline} makes forecasts worse"
    return {
        "asks": _asks(run),
        "answer": answer,
        "asks_about_baseline": informed is not None,
        "allows_for": list(informed.allows_for) if informed else [],
        "baseline_helps_alone": _helps_alone(run),
    }


def heading(run: Run) -> dict[str, str]:
    """The plan's title and question, unless they are the stock ones and no longer fit."""
    plan, written = run.plan, (run.development or run).plan.labels
    stock_question = wording.question(written, []).removesuffix("?")
    is_stock = plan.question.partition(", once ")[0].removesuffix("?") == stock_question
    return {
        "title": wording.title(plan.labels) if plan.title == wording.title(written) else plan.title,
        "question": _asks(run) if is_stock else plan.question,
    }


def adds_baseline(pair: Pair) -> Forecast | None:
    """The forecast that is the other one with a fitted effect of the baseline, if either is."""
    blind, informed = sorted(pair.both, key=lambda forecast: forecast.uses_baseline)
    if blind.uses_baseline or informed.outside or getattr(informed, "slope", 0) is not None:
        return None
    same_columns = set(blind.columns or ()) == set(informed.columns or ())
    same_model = blind.discrete == informed.discrete or not blind.allows_for
    return informed if same_columns and same_model else None


def _asks(run: Run) -> str:
    if informed := adds_baseline(run.pair()):
        sources = run.diagnostics.sources
        return wording.question(run.plan.labels, [sources.get(k, k) for k in informed.allows_for])
    first, second = (wording.label(forecast.name) for forecast in run.pair().both)
    return f"Which forecasts {run.plan.labels.followup} better: {first} or {second}?"


def _helps_alone(run: Run) -> bool:
    """Whether a contrast without covariates, in the primary score, shows that it helps."""
    for c, found in run.contrasts.items():
        informed = adds_baseline(run.pair(c))
        if informed and not informed.allows_for and c.score == run.plan.primary.score:
            return wording.winner(found.verdict, c.first, c.second) == informed.name
    return False


def conclusion(run: Run) -> str:
    ruled_out = (margin(run) or {}).get("finding") == "below"
    return wording.conclusion(run.plan, run.primary.verdict, ruled_out=ruled_out)


def margin(run: Run) -> dict[str, Any] | None:
    """Where the primary gain's interval lies against the smallest gain that matters."""
    share, c = run.plan.margin, run.figures.primary
    if share is None:
        return None
    if c.gain_high is not None and c.gain_high < share:
        return {"share": share, "finding": "below"}
    shown = c.gain_low is not None and c.gain_low > share
    return {"share": share, "finding": "above" if shown else "open"}


def caveats(run: Run) -> list[str]:
    found = [forecast.caveat(run.cases) for forecast in run.pair().both]
    real = difference(*run.pair().scores(run.evaluation), None)
    if run.plan.tie and (erased := np.count_nonzero(real[run.primary.differences == 0])):
        found.append(
            f"The plan's tie of {run.plan.tie:g} sets {erased:,} real differences in score to "
            "zero, which changes the mean and its interval. A tie is meant for rounding; for the "
            "smallest gain that matters, a plan has a margin."
        )
    return list(dict.fromkeys(filter(None, found)))


def audit_columns(run: Run, *, labelled: bool = True) -> dict[str, Any]:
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
