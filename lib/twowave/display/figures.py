"""The captioned figures that every plan's page shows. A caption says what to look for."""

from collections.abc import Mapping

from numpy.typing import ArrayLike

from twowave.analysis import describe as analysis
from twowave.analysis.session import Run
from twowave.core.arguments import Floats
from twowave.core.intervals.comparison import Comparison
from twowave.display import marks, plots, text, wording
from twowave.display.canvas import figure, panels
from twowave.display.wording import METHODS, SCORES

ROW_HEIGHT = 0.42


def followup(run: Run, role: str) -> None:
    plan, cohort = run.plan, run.cohort
    caption = (
        "Follow-up against baseline. See which line the cases follow: the flat one (the baseline "
        "says nothing), slope 1 (it carries over in full), or the slope fitted to them."
        + (" Slopes apply to logarithms, so the lines curve." if plan.scale == "log" else "")
        + _dots(run)
    )
    alt = (
        f"Scatter plot of {plan.labels.followup} against {plan.labels.baseline} for "
        f"{len(cohort):,} cases, with lines of slope 0, slope 1 and the fitted slope."
    )
    with figure("followup", role, caption, alt=alt, height=2.9) as ax:
        bounds = plan.bounds_and_scale
        plots.followup(cohort.baseline, cohort.followup, labels=plan.labels, ax=ax, **bounds)


def worked_case(run: Run, case: int, values: Mapping[str, Floats]) -> None:
    observed, labels = float(run.cohort.followup[case]), run.plan.labels
    caption = (
        f"How the forecasts for case {run.cohort.ids[case]} are scored. Each curve is the forecast "
        "probability of a follow-up at or below a value. A perfect forecast would be the black "
        f"step, at the observed {text.exact(observed)}{text.units(labels)}. The shading is the "
        "squared gap between the two, and its area is the CRPS: the less, the better."
    )
    names = text.listing(METHODS[name] for name in values)
    alt = f"Cumulative distributions of the {names} forecasts, each with its CRPS as a shaded area."
    with panels("worked", "", caption, alt=alt, heights=[1.05] * len(values)) as axes:
        for ax, (method, forecast) in zip(axes, values.items(), strict=True):
            ax.sharex(axes[0])
            plots.forecast(forecast, observed, method, labels=labels, ax=ax)


def differences(run: Run, primary: Comparison) -> None:
    c, labels = run.plan.primary, run.plan.labels
    name = f"{wording.contrast(c.first, c.second)} in {SCORES[c.score]}"
    caption = (
        f"{name[0].upper()}{name[1:]}, case by case. Above the line {METHODS[c.second]} did better "
        f"({primary.wins:,} cases); below it, {METHODS[c.first]} ({primary.losses:,}). Look at the "
        "distances as well as the counts: a few far cases can outweigh many near ones." + _dots(run)
    )
    alt = f"Scatter plot of {name} against {labels.baseline}, around a line at zero."
    with figure("differences", "primary", caption, alt=alt, height=2.7) as ax:
        x = run.cohort.baseline
        plots.differences(x, primary, c.first, c.second, score=c.score, labels=labels, ax=ax)


def bootstrap(run: Run, primary: Comparison) -> None:
    c, (mean, interval) = run.plan.primary, text.estimate(primary)
    caption = (
        f"The mean of {wording.contrast(c.first, c.second)} in each of {run.lock.resamples:,} "
        "resamples of the cohort. The verdict turns on whether the bar crosses zero"
        + (", the upright line." if plots.zero_in_view(primary) else ", which is far off the plot.")
    )
    if run.plan.interval == "widened":
        caption += " The bar is wider than the resamples alone would make it."
    alt = f"Histogram of resampled means, centred near {mean}, with the interval from {interval}."
    with figure("bootstrap", "primary", caption, alt=alt, height=1.9) as ax:
        plots.bootstrap(primary, score=c.score, labels=run.plan.labels, ax=ax)


def contrasts(run: Run, found: analysis.Contrasts) -> None:
    records = analysis.contrast_records(found)
    groups = wording.by_score(records)
    caption = (
        f"Every contrast with its {text.level(run.plan.confidence)} interval, a panel for each "
        "score. Right of zero favours the second forecast. A bar clear of zero has the winner's "
        "colour; a grey one names no winner. Only the thick bar decides the verdict."
    )
    alt = "Intervals of the contrasts. " + " ".join(
        f"{wording.contrast(c['first'], c['second'])}, {SCORES[c['score']]}: {text.estimate(c)[1]}."
        for c in records
    )
    heights = [ROW_HEIGHT * len(group) + 0.06 for group in groups]
    with panels("contrasts", "", caption, alt=alt, heights=heights) as axes:
        for ax, group in zip(axes, groups, strict=True):
            plots.contrasts(group, labels=run.plan.labels, ax=ax)


def slopes(values: ArrayLike) -> None:
    found = analysis.distribution(values)
    low, high = (text.number(found[end]) for end in ("minimum", "maximum"))
    caption = (
        f"All {found['count']:,} fitted slopes. See how tightly they gather, and how far they stay "
        "from both 0 and 1. Outlying groups are the fits that leave out an influential case."
    )
    alt = f"Histogram of the fitted slopes, which run from {low} to {high}."
    with figure("slopes", "secondary", caption, alt=alt, height=1.9) as ax:
        plots.slopes(values, ax=ax)


def _dots(run: Run) -> str:
    many = len(run.cohort) > marks.MOST_POINTS
    return " Where cases are many, a dot stands for those near it, darker for more." if many else ""
