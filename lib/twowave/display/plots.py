"""The plots of a plan's page. Each draws on `ax`, or on new axes, and returns them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from twowave.core import Bounds, Distributions, Floats, Scaled, Weighted, gather, level_name
from twowave.core.fits import slopes as fitting
from twowave.core.intervals.comparison import Comparison, verdict
from twowave.display import marks, text
from twowave.display.marks import DARK, FAINT, NEUTRAL, STYLES, Style
from twowave.display.text import number, with_unit
from twowave.plans.plan import Labels
from twowave.results import wording
from twowave.results.wording import SCORES, capital, label

PLAIN = Labels()
MOST_STEPS = 200

Styles = Mapping[str, Style] | None


def followup(
    baseline: ArrayLike,
    followup: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    labels: Labels = PLAIN,
    ax: Axes | None = None,
    **bounds: Any,
) -> Axes:
    """Follow-up against baseline, with slopes 0, 1 and fitted, or else each group's own line."""
    ax, cases = marks.axes(ax), gather(baseline, followup, Bounds(**bounds))
    x, y, binned = cases.baseline, cases.followup, len(cases) > marks.MOST_POINTS
    lines: list[tuple[Scaled, float, Style, str]] = []
    if groups is None:
        marks.scatter(ax, x, y, NEUTRAL, binned=binned)
        scaled = Scaled(x, y, cases.bounds)
        fitted = fitting.slope(scaled.u, scaled.v)
        names = ["slope 0", "slope 1", f"fitted {fitted:z.2f}"]
        lines += zip([scaled] * 3, [0, 1, fitted], STYLES, names, strict=False)
    else:
        codes, levels = pd.factorize(np.asarray(groups))
        for code, level in enumerate(levels):
            own, style = codes == code, STYLES[code % len(STYLES)]
            marks.scatter(ax, x[own], y[own], style.colour, marker=style.marker, binned=binned)
            scaled = Scaled(x[own], y[own], cases.bounds)
            slope = fitting.slope(scaled.u, scaled.v)
            name = f" {marks.cut(level_name(level), 24)}: {slope:z.2f}"
            lines.append((scaled, slope, style, name))
    ax.set_ylim(ax.get_ylim())
    for scaled, slope, style, name in lines:
        ax.plot(*_line(scaled, slope), color=style.colour, ls=style.dash, lw=2, label=name)
    marks.label(ax, with_unit(labels.baseline, labels), with_unit(labels.followup, labels))
    marks.legend(ax)
    return ax


def _line(scaled: Scaled, slope: float) -> tuple[Floats, Floats]:
    """Through the centre of those cases, on its own scale."""
    along = np.linspace(scaled.x.min(), scaled.x.max(), 60)
    line = scaled.v.mean() + slope * (scaled.on_scale(along) - scaled.u.mean())
    return along, scaled.off_scale(line)


def counts(table: pd.DataFrame, *, labels: Labels = PLAIN, ax: Axes | None = None) -> Axes:
    """A table of counts, with baselines as its rows and follow-ups as its columns, as circles."""
    ax, sizes = marks.axes(ax), table.to_numpy()
    across, up = np.nonzero(sizes)
    widest = min(190 / len(table), 20 + 60 / len(table.columns))
    ax.scatter(across, up, widest**2 * sizes[across, up] / sizes.max(), color=FAINT, lw=0)
    for x, y in zip(across.tolist(), up.tolist(), strict=True):
        count = f"{sizes[x, y]:,}"
        ax.text(x, y, count, ha="center", va="center", size=min(10, 350 / len(table) / len(count)))
    marks.label(ax, labels.baseline, labels.followup)
    upright = sum(map(len, table.index)) + len(table) <= 34
    ax.set_xticks(range(len(table)), [marks.cut(name, 16) for name in table.index])
    ax.tick_params("x", labelrotation=0 if upright else 90)
    ax.set_yticks(range(len(table.columns)), [marks.cut(name, 12) for name in table.columns])
    ax.set(xlim=(-0.6, len(table) - 0.4), ylim=(-0.6, len(table.columns) - 0.4))
    return ax


def reliability(
    bins: Mapping[str, pd.DataFrame], *, styles: Styles = None, ax: Axes | None = None
) -> Axes:
    """For each forecast, the `observed` share against the `forecast` one, sized by `cases`."""
    ax, styles = marks.axes(ax), styles or marks.styles(bins)
    ax.plot([0, 1], [0, 1], color=DARK, lw=0.8)
    most = max(found.cases.max() for found in bins.values())
    for name, found in bins.items():
        colour, _, marker = styles[name]
        sizes = 6 + 110 * found.cases / most
        ax.scatter(found.forecast, found.observed, sizes, colour, marker=marker, alpha=0.7, lw=0)
        ax.plot([], [], marker, color=colour, label=label(name))
    marks.label(ax, "Forecast probability", "Observed share")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    marks.legend(ax)
    return ax


def forecast(
    values: ArrayLike | Weighted,
    observed: float,
    method: str,
    *,
    styles: Styles = None,
    labels: Labels = PLAIN,
    ax: Axes | None = None,
) -> Axes:
    """A forecast's cumulative distribution F. The shaded area, under (F - step)², is its CRPS."""
    if not isinstance(values, Weighted):
        values = Weighted(np.asarray(values, float), np.ones(np.size(values)))
    ax, found = marks.axes(ax), Distributions.of(Weighted(values.values, values.weights[None]))
    ordered, reached = found.values[0], np.append(0, found.shares()[0])
    kept = ordered[reached[1:].searchsorted(np.linspace(1e-9, 1 - 1e-9, MOST_STEPS))]
    x = np.unique([*kept, observed])
    cumulative = reached[ordered.searchsorted(x, "right")]
    step = (x >= observed).astype(float)
    edge = step + np.sign(cumulative - step) * (cumulative - step) ** 2
    colour = (styles or marks.styles([method]))[method].colour
    ax.fill_between(x, step, edge, step="post", color=colour, alpha=0.35, lw=0)
    ax.plot([x[0], *x], [0, *cumulative], drawstyle="steps-post", color=colour, lw=1.8)
    ax.plot([x[0], observed, observed, x[-1]], [0, 0, 1, 1], color=DARK, lw=1)
    ax.set_yticks([0, 0.5, 1])
    title = f"{capital(label(method))}: CRPS {number(found.crps(np.array([observed]))[0])}"
    marks.label(ax, with_unit(labels.followup, labels), "Probability", title)
    return ax


def differences(
    baseline: ArrayLike,
    comparison: Comparison,
    second: str,
    *,
    score: str = "crps",
    labels: Labels = PLAIN,
    ax: Axes | None = None,
) -> Axes:
    """Each case's difference in score against its baseline. Wins and losses get the same mark."""
    ax, x, d = marks.axes(ax), np.asarray(baseline, dtype=float), comparison.differences
    ax.axhline(0, color=DARK, lw=0.8)
    marks.scatter(ax, x, d, STYLES[0].colour, binned=len(x) > marks.MOST_POINTS)
    up = with_unit(f"Difference in {SCORES[score]}", labels)
    marks.label(ax, with_unit(labels.baseline, labels), up, f"Above 0: won by {label(second)}")
    return ax


def contrasts(
    records: Sequence[Mapping[str, Any]],
    *,
    styles: Styles = None,
    labels: Labels = PLAIN,
    ax: Axes | None = None,
) -> Axes:
    """Contrasts of one score, as in result.json: the winner's colour, or grey if not separated."""
    ax = marks.axes(ax)
    ax.axvline(0, color=DARK, lw=0.8)
    styles = styles or marks.styles(c[side] for c in records for side in ("first", "second"))
    for row, c in enumerate(records):
        better = wording.winner(verdict(c["low"], c["high"]), c["first"], c["second"])
        colour = styles[better].colour if better else NEUTRAL
        width = 3.5 if c["primary"] else 1.8
        marks.interval(ax, row, c["mean"], c["low"], c["high"], color=colour, lw=width)
    marks.rows(ax, list(map(_row_name, records)))
    marks.label(ax, with_unit(f"Difference in {SCORES[records[0]['score']]}", labels))
    return ax


def bootstrap(
    comparison: Comparison, *, score: str = "crps", labels: Labels = PLAIN, ax: Axes | None = None
) -> Axes:
    """The means of the resamples, with the interval and zero."""
    ax = marks.axes(ax)
    counts, edges = marks.histogram(comparison.resampled_means)
    ax.stairs(counts, edges, fill=True, color=FAINT)
    if zero_in_view(comparison):
        ax.axvline(0, color=DARK, lw=0.8)
    found = (comparison.mean, comparison.low, comparison.high)
    name = f"mean and {text.level(comparison.level)} interval"
    marks.interval(ax, counts.max() * 0.08, *found, color=DARK, lw=3, label=name)
    marks.label(ax, with_unit(f"Mean difference in {SCORES[score]}", labels), "Resamples")
    marks.legend(ax)
    return ax


def zero_in_view(comparison: Comparison) -> bool:
    """Whether zero is near enough to draw without squeezing the histogram into a spike."""
    return abs(comparison.mean) <= 3 * (comparison.high - comparison.low)


def slopes(values: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """The fitted slopes, on a log count so that the rare ones show."""
    ax = marks.axes(ax)
    counts, edges = marks.histogram(np.ravel(values))
    heights = np.log10(np.maximum(counts, 0.5))
    ax.stairs(heights, edges, baseline=np.log10(0.5), fill=True, color=NEUTRAL)
    powers = range(len(str(counts.max())))
    ax.set_yticks(list(powers), [f"{10**power:,}" for power in powers])
    marks.label(ax, "Slope fitted without two cases", "Slopes (log axis)")
    return ax


def methods(means: Mapping[str, float], *, labels: Labels = PLAIN, ax: Axes | None = None) -> Axes:
    """Each method's mean CRPS."""
    ax, styles = marks.axes(ax), marks.styles(means)
    ax.barh(range(len(means)), list(means.values()), 0.3, color=[s.colour for s in styles.values()])
    for row, mean in enumerate(means.values()):
        ax.annotate(number(mean), (mean, row), (4, 0), textcoords="offset points", va="center")
    ax.set_xlim(0, max(means.values()) * 1.15)
    marks.rows(ax, list(map(label, means)))
    marks.label(ax, with_unit("Mean CRPS", labels) + "; lower is better")
    return ax


def _row_name(c: Mapping[str, Any]) -> str:
    name = wording.contrast(c["first"], c["second"])
    return c.get("name", f"{name} (primary)" if c["primary"] else name)
