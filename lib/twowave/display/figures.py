"""The captioned figures that every plan's page shows. Their words are in figures.html.j2."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from numpy.typing import ArrayLike

from twowave.analysis.describe import distribution
from twowave.analysis.run import Run
from twowave.display import marks, plots, text
from twowave.display.canvas import figure, panels
from twowave.results.wording import SCORES

ROW_HEIGHT = 0.44


def followup(run: Run) -> None:
    plan, cohort, about = run.plan, run.cohort, run.about
    height = 0.9 + 0.3 * len(about.crossed.columns) if about.few_values else 2.6
    with figure("followup", "exploratory", *words("followup", run, _dots(run)), height) as ax:
        if about.few_values:
            plots.counts(about.crossed, labels=plan.labels, ax=ax)
        else:
            x, y, groups = cohort.baseline, cohort.followup, cohort.columns.get(about.group or "")
            plots.followup(x, y, groups=groups, labels=plan.labels, ax=ax, **plan.bounds_and_scale)


def reliability(run: Run) -> None:
    """Only for yes/no answers and short scales, whose intervals would say little."""
    if run.about.few_values and (bins := run.diagnostics.reliability):
        with figure("reliability", "exploratory", *words("reliability", run)) as ax:
            plots.reliability(bins, styles=marks.styles(run.forecasts), ax=ax)


def worked_case(run: Run, case: int, values: Collection[str]) -> None:
    if not values:
        return
    observed, styles = float(run.cohort.followup[case]), marks.styles(run.forecasts)
    heights = [0.95] * len(values)
    with panels("worked-case", "", *words("worked_case", run, case, values), heights) as axes:
        for ax, method in zip(axes, values, strict=True):
            ax.sharex(axes[0])
            found = run.distribution(method, case)
            plots.forecast(found, observed, method, styles=styles, labels=run.plan.labels, ax=ax)


def differences(run: Run) -> None:
    c, x = run.plan.primary, run.cohort.baseline
    with figure("differences", "primary", *words("differences", run, c, _dots(run))) as ax:
        plots.differences(x, run.primary, c.second, score=c.score, labels=run.plan.labels, ax=ax)


def bootstrap(run: Run) -> None:
    in_view = plots.zero_in_view(run.primary)
    with figure("bootstrap", "primary", *words("bootstrap", run, in_view), height=1.7) as ax:
        plots.bootstrap(run.primary, score=run.plan.primary.score, labels=run.plan.labels, ax=ax)


def contrasts(run: Run) -> None:
    groups = by_score(msgspec.to_builtins(run.figures.estimates))
    styles = marks.styles(run.forecasts)
    with panels("contrasts", "", *words("contrasts", run), row_heights(groups)) as axes:
        for ax, group in zip(axes, groups, strict=True):
            plots.contrasts(group, styles=styles, labels=run.plan.labels, ax=ax)


def slopes(values: ArrayLike) -> None:
    with figure("slopes", "secondary", *words("slopes", distribution(values)), height=1.7) as ax:
        plots.slopes(values, ax=ax)


def by_score(records: Sequence[Mapping[str, Any]]) -> list[list[Mapping[str, Any]]]:
    """Contrasts in groups that can share an axis."""
    groups = ([c for c in records if c["score"] == score] for score in SCORES)
    return [group for group in groups if group]


def row_heights(groups: Sequence[Sequence[Any]]) -> list[float]:
    return [ROW_HEIGHT * len(group) + 0.06 for group in groups]


def words(name: str, *values: Any, template: str | Path = "figures.html.j2") -> tuple[str, str]:
    """A figure's caption and its alternative text."""
    caption, _, alt = text.macro(template, name)(*values).partition("<alt>")
    return caption.strip(), alt.strip()


def _dots(run: Run) -> str:
    if len(run.cohort) > marks.MOST_POINTS:
        return "With so many cases, a dot stands for those near it, darker for more."
    overlap = marks.overlap(run.cohort.baseline, run.cohort.followup)
    return "A larger dot holds more cases." if overlap else ""
