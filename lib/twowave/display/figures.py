"""The captioned figures that every plan's page shows. A caption says what to look for."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from numpy.typing import ArrayLike

from twowave.analysis import describe
from twowave.analysis.run import Run
from twowave.display import marks, plots, text
from twowave.display.canvas import figure, panels
from twowave.errors import listing
from twowave.results import wording
from twowave.results.wording import SCORES, capital, label

ROW_HEIGHT = 0.44


def followup(run: Run) -> None:
    plan, cohort = run.plan, run.cohort
    if run.about.few_values:
        return _counts(run)
    if run.about.group:
        lines = f"a line for each {run.about.group}"
        caption = (
            f"Follow-up against baseline, with {lines} and its slope. A gap between the lines is a "
            "difference between groups at the same baseline."
        )
    else:
        lines = "lines of slope 0, slope 1 and the fitted slope"
        caption = (
            "Follow-up against baseline. See which line the cases follow: slope 0 (the baseline "
            "says nothing), slope 1 (it carries over in full), or the slope fitted to them."
        )
    if plan.scale == "log":
        caption += " Slopes apply to logarithms, so a line may curve."
    alt = (
        f"Scatter plot of {plan.labels.followup} against {plan.labels.baseline} for "
        f"{len(cohort):,} cases, with {lines}."
    )
    with figure("followup", "exploratory", caption + _dots(run), alt=alt, height=2.6) as ax:
        groups, bounds = cohort.columns.get(run.about.group or ""), plan.bounds_and_scale
        x, y = cohort.baseline, cohort.followup
        plots.followup(x, y, groups=groups, labels=plan.labels, ax=ax, **bounds)


def _counts(run: Run) -> None:
    labels = run.plan.labels
    caption = "How many cases have each baseline and follow-up. A circle's area is its count."
    alt = f"Counts of {labels.followup} against {labels.baseline}, as in the table above."
    height = 0.9 + 0.3 * len(run.about.crossed.columns)
    with figure("followup", "exploratory", caption, alt=alt, height=height) as ax:
        plots.counts(run.about.crossed, labels=labels, ax=ax)


def reliability(run: Run) -> None:
    """Only for yes/no answers and short scales, whose intervals would say little."""
    if not (run.about.few_values and run.diagnostics.reliability):
        return
    answers = run.about.crossed.columns
    event = f"a follow-up of {answers[1]}" if len(answers) == 2 else "a follow-up above each value"
    caption = (
        f"The held-out probability of {event}, against how often that came. Forecasts are pooled "
        "in tenths of probability, and a larger mark holds more cases. The line is the ideal."
    )
    alt = "Observed shares against forecast probabilities, around the diagonal."
    with figure("reliability", "exploratory", caption, alt=alt) as ax:
        plots.reliability(run.diagnostics.reliability, styles=marks.styles(run.forecasts), ax=ax)


def worked_case(run: Run, case: int, values: Collection[str]) -> None:
    if not values:
        return
    observed, labels = float(run.cohort.followup[case]), run.plan.labels
    caption = (
        f"How the forecasts for {run.case_name(case)} are scored. Each curve is the forecast "
        "probability of a follow-up at or below a value. A perfect forecast would be the black "
        f"step, at the observed {run.about.answer(observed)}{text.units(labels)}. The shading is "
        "the squared gap between the two, and its area is the CRPS: the less, the better."
    )
    names, styles = listing(map(label, values)), marks.styles(run.forecasts)
    alt = f"Cumulative distributions of the {names} forecasts, each with its CRPS as a shaded area."
    with panels("worked-case", "", caption, alt=alt, heights=[0.95] * len(values)) as axes:
        for ax, method in zip(axes, values, strict=True):
            ax.sharex(axes[0])
            found = run.distribution(method, case)
            plots.forecast(found, observed, method, styles=styles, labels=labels, ax=ax)


def differences(run: Run) -> None:
    c, labels, primary = run.plan.primary, run.plan.labels, run.primary
    name = f"{wording.contrast(c.first, c.second)} in {SCORES[c.score]}"
    caption = (
        f"{capital(name)}, case by case. Above the line {label(c.second)} did better "
        f"({text.count(primary.wins, 'case')}); below it, {label(c.first)} ({primary.losses:,}). "
        "A few far cases can outweigh many near ones."
    )
    alt = f"Scatter plot of {name} against {labels.baseline}, around a line at zero."
    with figure("differences", "primary", caption + _dots(run), alt=alt, height=2.4) as ax:
        x = run.cohort.baseline
        plots.differences(x, primary, c.second, score=c.score, labels=labels, ax=ax)


def bootstrap(run: Run) -> None:
    c, primary = run.plan.primary, run.primary
    mean, interval = text.estimate(primary)
    caption = (
        f"The mean of {wording.contrast(c.first, c.second)} in each of {run.resamples:,} "
        "resamples of the cohort. The verdict turns on whether the bar crosses zero"
        + (", the upright line." if plots.zero_in_view(primary) else ", which is far off the plot.")
    )
    if primary.interval != "percentile":
        caption += " The bar comes from the rule above, so it need not match the histogram."
    alt = f"Histogram of resampled means, centred near {mean}, with the interval from {interval}."
    with figure("bootstrap", "primary", caption, alt=alt, height=1.7) as ax:
        plots.bootstrap(primary, score=c.score, labels=run.plan.labels, ax=ax)


def contrasts(run: Run) -> None:
    estimates = run.figures.estimates
    groups = by_score(msgspec.to_builtins(estimates))
    caption = (
        f"Every contrast with its {text.level(run.plan.confidence)} interval, a panel for each "
        "score. Right of zero favours the second forecast, and a bar that reaches zero names no "
        "winner. Only the thick bar decides the verdict."
    )
    alt = "Intervals of the contrasts. " + " ".join(
        f"{wording.contrast(c.first, c.second)}, {SCORES[c.score]}: {text.estimate(c)[1]}."
        for c in estimates
    )
    with panels("contrasts", "", caption, alt=alt, heights=row_heights(groups)) as axes:
        for ax, group in zip(axes, groups, strict=True):
            plots.contrasts(
                group, styles=marks.styles(run.forecasts), labels=run.plan.labels, ax=ax
            )


def slopes(values: ArrayLike) -> None:
    found = describe.distribution(values)
    low, high = (text.number(found[end]) for end in ("minimum", "maximum"))
    caption = (
        f"All {found['count']:,} fitted slopes, which run from {low} to {high}. They are counted "
        "on a log axis, so that the outlying few show: those leave out an influential case."
    )
    alt = f"Histogram of the fitted slopes, which run from {low} to {high}."
    with figure("slopes", "secondary", caption, alt=alt, height=1.7) as ax:
        plots.slopes(values, ax=ax)


def by_score(records: Sequence[Mapping[str, Any]]) -> list[list[Mapping[str, Any]]]:
    """Contrasts in groups that can share an axis."""
    groups = ([c for c in records if c["score"] == score] for score in SCORES)
    return [group for group in groups if group]


def row_heights(groups: Sequence[Sequence[Any]]) -> list[float]:
    return [ROW_HEIGHT * len(group) + 0.06 for group in groups]


def _dots(run: Run) -> str:
    if len(run.cohort) > marks.MOST_POINTS:
        return " With so many cases, a dot stands for those near it, darker for more."
    overlap = marks.overlap(run.cohort.baseline, run.cohort.followup)
    return " A larger dot holds more cases." if overlap else ""
