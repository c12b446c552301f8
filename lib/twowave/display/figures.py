"""The captioned figures that every plan's page shows. Their words are in figures.html.j2."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from numpy.typing import ArrayLike

from twowave.analysis import describe
from twowave.analysis.run import Run
from twowave.display import marks, plots, text
from twowave.display.canvas import figure, panels
from twowave.results.wording import SCORES

ROW_HEIGHT = 0.44


def followup(run: Run) -> None:
    plan, cohort = run.plan, run.cohort
    if run.about.few_values:
        return _counts(run)
    caption, alt = _words("followup", run)
    with figure("followup", "exploratory", caption + _dots(run), alt=alt, height=2.6) as ax:
        groups, bounds = cohort.columns.get(run.about.group or ""), plan.bounds_and_scale
        x, y = cohort.baseline, cohort.followup
        plots.followup(x, y, groups=groups, labels=plan.labels, ax=ax, **bounds)


def _counts(run: Run) -> None:
    labels = run.plan.labels
    caption, alt = _words("counts", labels)
    height = 0.9 + 0.3 * len(run.about.crossed.columns)
    with figure("followup", "exploratory", caption, alt=alt, height=height) as ax:
        plots.counts(run.about.crossed, labels=labels, ax=ax)


def reliability(run: Run) -> None:
    """Only for yes/no answers and short scales, whose intervals would say little."""
    if not (run.about.few_values and run.diagnostics.reliability):
        return
    caption, alt = _words("reliability", run.about.crossed.columns)
    with figure("reliability", "exploratory", caption, alt=alt) as ax:
        plots.reliability(run.diagnostics.reliability, styles=marks.styles(run.forecasts), ax=ax)


def worked_case(run: Run, case: int, values: Collection[str]) -> None:
    if not values:
        return
    observed, labels = float(run.cohort.followup[case]), run.plan.labels
    styles = marks.styles(run.forecasts)
    caption, alt = _words("worked_case", run, case, values)
    with panels("worked-case", "", caption, alt=alt, heights=[0.95] * len(values)) as axes:
        for ax, method in zip(axes, values, strict=True):
            ax.sharex(axes[0])
            found = run.distribution(method, case)
            plots.forecast(found, observed, method, styles=styles, labels=labels, ax=ax)


def differences(run: Run) -> None:
    c, labels, primary = run.plan.primary, run.plan.labels, run.primary
    caption, alt = _words("differences", run, c)
    with figure("differences", "primary", caption + _dots(run), alt=alt, height=2.4) as ax:
        x = run.cohort.baseline
        plots.differences(x, primary, c.second, score=c.score, labels=labels, ax=ax)


def bootstrap(run: Run) -> None:
    c, primary = run.plan.primary, run.primary
    caption, alt = _words("bootstrap", run, plots.zero_in_view(primary))
    with figure("bootstrap", "primary", caption, alt=alt, height=1.7) as ax:
        plots.bootstrap(primary, score=c.score, labels=run.plan.labels, ax=ax)


def contrasts(run: Run) -> None:
    groups = by_score(msgspec.to_builtins(run.figures.estimates))
    styles = marks.styles(run.forecasts)
    caption, alt = _words("contrasts", run)
    with panels("contrasts", "", caption, alt=alt, heights=row_heights(groups)) as axes:
        for ax, group in zip(axes, groups, strict=True):
            plots.contrasts(group, styles=styles, labels=run.plan.labels, ax=ax)


def slopes(values: ArrayLike) -> None:
    caption, alt = _words("slopes", describe.distribution(values))
    with figure("slopes", "secondary", caption, alt=alt, height=1.7) as ax:
        plots.slopes(values, ax=ax)


def by_score(records: Sequence[Mapping[str, Any]]) -> list[list[Mapping[str, Any]]]:
    """Contrasts in groups that can share an axis."""
    groups = ([c for c in records if c["score"] == score] for score in SCORES)
    return [group for group in groups if group]


def row_heights(groups: Sequence[Sequence[Any]]) -> list[float]:
    return [ROW_HEIGHT * len(group) + 0.06 for group in groups]


def _words(name: str, *values: Any) -> list[str]:
    """A figure's caption and its alternative text."""
    return [text.macro("figures.html.j2", part)(*values) for part in (name, f"{name}_alt")]


def _dots(run: Run) -> str:
    if len(run.cohort) > marks.MOST_POINTS:
        return " With so many cases, a dot stands for those near it, darker for more."
    overlap = marks.overlap(run.cohort.baseline, run.cohort.followup)
    return " A larger dot holds more cases." if overlap else ""
