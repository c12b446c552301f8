"""The plots of a plan's page. Each draws on `ax`, or on new axes, and returns them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from twowave.core.fits import slopes as fitting
from twowave.core.fits.family import Family
from twowave.core.intervals.comparison import Comparison, verdict
from twowave.core.scores import crps
from twowave.display import marks, text, wording
from twowave.display.marks import COLOURS, DARK, FAINT, NEUTRAL
from twowave.display.text import number, with_unit
from twowave.display.wording import METHODS, SCORES
from twowave.plans.plan import Labels

PLAIN = Labels()
MOST_STEPS = 200


def followup(
    baseline: ArrayLike,
    followup: ArrayLike,
    *,
    labels: Labels = PLAIN,
    ax: Axes | None = None,
    **bounds: Any,
) -> Axes:
    """Follow-up against baseline, with slopes 0, 1 and fitted through the cohort's centre."""
    ax, family = marks.axes(ax), Family(baseline, followup, **bounds)
    marks.scatter(ax, family.x, family.y, NEUTRAL)
    ax.set_ylim(ax.get_ylim())
    along = np.linspace(family.x.min(), family.x.max(), 60)
    fitted = fitting.slope(family.u, family.v)
    for name, slope in [("raw", 0), ("additive", 1), ("linear", fitted)]:
        step = family.v.mean() - family.v[0] + slope * (family.on_scale(along) - family.u.mean())
        line = np.clip(family.shifted(family.y[0], step), family.floor, family.ceiling)
        legend = f"{name}: {slope:z.2f}" if name == "linear" else f"{name}: slope {slope}"
        ax.plot(along, line, color=COLOURS[name], ls=marks.DASHES[name], lw=2, label=legend)
    marks.label(ax, with_unit(labels.baseline, labels), with_unit(labels.followup, labels))
    marks.legend(ax)
    return ax


def forecast(
    values: ArrayLike,
    observed: float,
    method: str,
    *,
    labels: Labels = PLAIN,
    ax: Axes | None = None,
) -> Axes:
    """A forecast's cumulative distribution F. The shaded area, under (F - step)², is its CRPS."""
    ax, ordered = marks.axes(ax), np.sort(np.asarray(values, dtype=float))
    kept = ordered[np.linspace(0, len(ordered) - 1, MOST_STEPS).round().astype(int)]
    x = np.unique([*kept, observed])
    cumulative = ordered.searchsorted(x, "right") / len(ordered)
    step = (x >= observed).astype(float)
    edge = step + np.sign(cumulative - step) * (cumulative - step) ** 2
    colour = COLOURS[method]
    ax.fill_between(x, step, edge, step="post", color=colour, alpha=0.35, lw=0)
    ax.plot([x[0], *x], [0, *cumulative], drawstyle="steps-post", color=colour, lw=1.8)
    ax.plot([x[0], observed, observed, x[-1]], [0, 0, 1, 1], color=DARK, lw=1)
    ax.set_yticks([0, 0.5, 1])
    title = f"{METHODS[method].capitalize()}: CRPS {number(crps(ordered, observed))}"
    marks.label(ax, with_unit(labels.followup, labels), "Probability", title)
    return ax


def differences(
    baseline: ArrayLike,
    comparison: Comparison,
    first: str,
    second: str,
    *,
    score: str = "crps",
    labels: Labels = PLAIN,
    ax: Axes | None = None,
) -> Axes:
    """Each case's difference in score against its baseline, in the colour of the winner."""
    ax, x, d = marks.axes(ax), np.asarray(baseline, dtype=float), comparison.differences
    ax.axhline(0, color=DARK, lw=0.8)
    for method, won, marker in [(second, d > 0, "o"), (first, d < 0, "s")]:
        marks.scatter(ax, x[won], d[won], COLOURS[method], f"{METHODS[method]} better", marker)
    marks.scatter(ax, x[d == 0], d[d == 0], NEUTRAL)
    marks.label(ax, with_unit(labels.baseline, labels), with_unit(_difference(score), labels))
    marks.legend(ax)
    return ax


def contrasts(
    records: Sequence[Mapping[str, Any]], *, labels: Labels = PLAIN, ax: Axes | None = None
) -> Axes:
    """Contrasts of one score, as in result.json: the winner's colour, or grey if not separated."""
    ax = marks.axes(ax)
    ax.axvline(0, color=DARK, lw=0.8)
    for row, c in enumerate(records):
        better = wording.winner(verdict(c["low"], c["high"]), c["first"], c["second"])
        colour = COLOURS[better] if better else NEUTRAL
        width = 3.5 if c["primary"] else 1.8
        marks.interval(ax, row, c["mean"], c["low"], c["high"], color=colour, lw=width)
    names = [wording.contrast(c["first"], c["second"]) for c in records]
    marks.rows(
        ax, [c.get("name", f"{name} ({c['role']})") for c, name in zip(records, names, strict=True)]
    )
    marks.label(ax, with_unit(_difference(records[0]["score"]), labels))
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
    marks.label(ax, with_unit(f"Mean {_difference(score, 'difference')}", labels), "Resamples")
    marks.legend(ax)
    return ax


def zero_in_view(comparison: Comparison) -> bool:
    """Whether zero is near enough to draw without squeezing the histogram into a spike."""
    return abs(comparison.mean) <= 3 * (comparison.high - comparison.low)


def slopes(values: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """The fitted slopes, on a log count so that the rare ones show."""
    ax = marks.axes(ax)
    counts, edges = marks.histogram(np.ravel(values))
    ax.stairs(
        np.log10(np.maximum(counts, 0.5)),
        edges,
        baseline=np.log10(0.5),
        fill=True,
        color=COLOURS["linear"],
    )
    powers = range(len(str(counts.max())))
    ax.set_yticks(list(powers), [f"{10**power:,}" for power in powers])
    marks.label(ax, "Slope fitted without two cases (no unit)", "Slopes (log scale)")
    return ax


def methods(means: Mapping[str, float], *, labels: Labels = PLAIN, ax: Axes | None = None) -> Axes:
    """Each method's mean CRPS."""
    ax = marks.axes(ax)
    ax.barh(range(len(means)), list(means.values()), 0.3, color=[COLOURS[name] for name in means])
    for row, mean in enumerate(means.values()):
        ax.annotate(number(mean), (mean, row), (4, 0), textcoords="offset points", va="center")
    ax.set_xlim(0, max(means.values()) * 1.12)
    marks.rows(ax, [f"{METHODS[name]}: {wording.MEANINGS[name]}" for name in means])
    marks.label(ax, with_unit("Mean forecast error, as CRPS", labels) + "; lower is better")
    return ax


def _difference(score: str, word: str = "Difference") -> str:
    return f"{word} in {SCORES[score]}"
