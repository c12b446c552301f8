"""What a plan's primary contrast asks, and its answer, in the plan's own labels."""

from typing import TYPE_CHECKING, Any

from twowave.core.intervals.refitting import Pair
from twowave.core.protocol import Forecast
from twowave.results import wording

if TYPE_CHECKING:
    from twowave.analysis.run import Run


def opening(run: "Run") -> dict[str, Any]:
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


def heading(run: "Run") -> dict[str, str]:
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


def _asks(run: "Run") -> str:
    if informed := adds_baseline(run.pair()):
        sources = run.diagnostics.sources
        return wording.question(run.plan.labels, [sources.get(k, k) for k in informed.allows_for])
    first, second = (wording.label(forecast.name) for forecast in run.pair().both)
    return f"Which forecasts {run.plan.labels.followup} better: {first} or {second}?"


def _helps_alone(run: "Run") -> bool:
    """Whether a contrast without covariates, in the primary score, shows that it helps."""
    for c, found in run.contrasts.items():
        informed = adds_baseline(run.pair(c))
        if informed and not informed.allows_for and c.score == run.plan.primary.score:
            return wording.winner(found.verdict, c.first, c.second) == informed.name
    return False
