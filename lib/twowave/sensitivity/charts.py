"""The figures of the sensitivity page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from twowave.analysis.run import Run
from twowave.display import figures, marks, text
from twowave.display.canvas import figure, panels
from twowave.display.marks import DARK, FAINT, NEUTRAL, STYLES, Style
from twowave.display.text import number, with_unit
from twowave.results import wording
from twowave.results.wording import SCORES, label
from twowave.sensitivity.calibration import BINS
from twowave.sensitivity.dropping import Dropped
from twowave.sensitivity.permutation import Permutation
from twowave.sensitivity.seeds import Seeds
from twowave.sensitivity.sizing import TARGET
from twowave.sensitivity.slope_curve import SlopeCurve
from twowave.sensitivity.subject import unit_name

ROLE = "exploratory"
MOST_DROPPED = 8


def permutation(run: Run, found: Permutation) -> None:
    caption = (
        "The gain of linear over raw when baselines are dealt out at random. If the real gain, the "
        "upright line, lies beyond nearly all of them, the baseline carries information."
    )
    alt = f"Histogram of shuffled gains, with the real gain of {number(found.gain)} marked."
    with figure("permutation", ROLE, caption, alt=alt, height=1.6) as ax:
        ax.stairs(*marks.histogram(found.shuffled_gains), fill=True, color=FAINT, label="shuffled")
        ax.axvline(found.gain, color=DARK, lw=2, label="real baselines")
        marks.label(ax, with_unit("Gain in mean CRPS", run.plan.labels), "Shuffles")
        marks.legend(ax)


def dropped(run: Run, found: Dropped | None, unit: str) -> None:
    if found is None or not len(found.cases):
        return
    mean, means = run.primary.mean, found.means[:MOST_DROPPED]
    names = [run.case_name(case).removeprefix("audit ") for case in found.cases[:MOST_DROPPED]]
    caption = (
        f"The primary difference without each of the most influential {unit}s"
        f"{', each named by its first row in the audit' * (unit == 'cluster')}. The longer the "
        f"stem from the value with all of them, {number(mean)}, the more that one {unit} matters."
    )
    alt = f"Dot plot. Without {names[0]} the mean moves furthest, to {number(means[0])}."
    with figure(f"{unit}-influence", ROLE, caption, alt=alt, height=0.22 * len(names) + 0.1) as ax:
        ax.axvline(mean, color=NEUTRAL, lw=1)
        for row, without in enumerate(means):
            marks.interval(ax, row, without, mean, without, color=DARK, lw=1.2)
        marks.label(ax, _mean_axis(run))
        ax.set_yticks(range(len(names)), names)
        ax.set_ylim(len(names) - 0.5, -0.5)


def seeds(run: Run, found: Seeds) -> None:
    caption = (
        "The primary interval under the plan's seed (thick) and under others (thin). The seed "
        "would matter if some of the intervals reached zero, the upright line, and others did "
        "not."
    )
    alt = (
        f"{len(found.comparisons)} intervals, of which {found.same_verdict} give the same verdict."
    )
    with figure("seeds", ROLE, caption, alt=alt, height=1.6) as ax:
        ends = np.array([(c.low, c.high) for c in found.comparisons])
        ax.hlines(np.linspace(0.1, 1, len(ends)), ends[:, 0], ends[:, 1], color=NEUTRAL, lw=0.9)
        marks.interval(ax, 0, run.primary.mean, run.primary.low, run.primary.high, color=DARK, lw=3)
        ax.axvline(0, color=DARK, lw=0.8)
        marks.rows(ax, [])
        ax.set_ylim(1.05, -0.08)
        marks.label(ax, _mean_axis(run))


def slope_curve(run: Run, found: SlopeCurve) -> None:
    caption = (
        "Mean CRPS if one fixed slope served every case. See how deep the dip is, and how near the "
        "least-squares slope comes to it. A forecast that must estimate its slope does a little "
        "worse."
    )
    alt = f"Curve of mean CRPS against slope, lowest near {found.best:.2f}."
    with figure("slope-curve", ROLE, caption, alt=alt, height=2.0) as ax:
        ax.plot(found.slopes, found.crps, color=NEUTRAL, lw=1.6)
        points = {"raw": 0, "additive": 1, "fitted": found.fitted}
        for (name, slope), style in zip(points.items(), STYLES, strict=False):
            ax.plot(slope, found.at(slope), style.marker, color=style.colour, ms=7, label=name)
        marks.label(ax, "Slope", with_unit("Mean CRPS", run.plan.labels))
        marks.legend(ax)


def calibration(run: Run, found: Mapping[str, Any]) -> None:
    methods, styles = found["methods"], marks.styles(run.forecasts)
    groups: dict[str, dict[str, list[float]]] = {"All cases": {}}
    for name, method in methods.items():
        groups["All cases"][name] = method["pit"]
        for third, shares in method["pit_by_third"].items():
            groups.setdefault(f"{third.capitalize()} third of the baseline", {})[name] = shares
    caption = (
        "In which fifth of its own forecast each follow-up fell. A level line means calibration. "
        "A rise on the left means forecasts that are too high; on the right, too low; at both "
        "ends, too narrow."
    )
    alt = "The share of follow-ups in each fifth of their forecast, by third of the baseline."
    with panels("ranks", ROLE, caption, alt=alt, heights=[0.85] * len(groups)) as axes:
        for ax, (title, group) in zip(axes, groups.items(), strict=True):
            ax.sharey(axes[0])
            ax.axhline(1 / BINS, color=DARK, lw=0.8)
            for name, shares in group.items():
                _series(ax, range(1, BINS + 1), shares, name, styles[name])
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            marks.label(
                ax, "Fifth of the forecast, from low to high" * (ax is axes[-1]), "Cases", title
            )
            ax.set_xticks(range(1, BINS + 1))
            ax.locator_params(axis="y", nbins=3, steps=[1, 2, 5, 10])
        marks.legend(axes[0])

    caption = "Coverage less the stated level. Below zero, intervals promise more than they give."
    alt = "Line plot of observed minus stated coverage at each level, for each forecast."
    with figure("coverage", ROLE, caption, alt=alt, height=1.6) as ax:
        levels = np.array(found["levels"])
        ax.axhline(0, color=DARK, lw=0.8)
        for name, method in methods.items():
            _series(ax, levels, 100 * (method["coverage"] - levels), name, styles[name])
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        marks.label(ax, "Stated level of the central interval", "Percentage points")
        marks.legend(ax)


def simultaneous(run: Run, found: Mapping[str, Any]) -> None:
    groups = figures.by_score(found["contrasts"])
    caption = (
        "Each contrast's own interval (thick) and its simultaneous one (thin). "
        "A contrast survives being read with the rest if the thin line, too, is clear of zero."
    )
    alt = "The plan's contrasts, each with its own interval and its simultaneous interval."
    with panels("together", ROLE, caption, alt=alt, heights=figures.row_heights(groups)) as axes:
        for ax, group in zip(axes, groups, strict=True):
            ax.axvline(0, color=DARK, lw=0.8)
            for row, c in enumerate(group):
                marks.interval(ax, row, c["mean"], **c["alone"], color=FAINT, lw=7)
                marks.interval(ax, row, c["mean"], c["low"], c["high"], color=DARK, lw=1.2)
            marks.rows(ax, [wording.contrast(c["first"], c["second"]) for c in group])
            marks.label(
                ax, with_unit(f"Difference in {SCORES[group[0]['score']]}", run.plan.labels)
            )


def power(run: Run, found: Mapping[str, Any]) -> None:
    curve = found["curve"]
    sizes, low, middle, high = ([p[k] for p in curve] for k in ("units", "low", "power", "high"))
    caption = (
        f"How often a new study would name {label(found['leader'])} as better, if the true gain is "
        "the one estimated here. The band spans the gains that this cohort leaves open. See where "
        f"they pass the line at {text.level(TARGET)}."
    )
    alt = (
        "Power curve: " + ", ".join(f"{p['power']:.0%} at {p['units']:,}" for p in curve[::2]) + "."
    )
    with figure("power", ROLE, caption, alt=alt, height=1.9) as ax:
        ax.fill_between(np.log2(sizes), low, high, color=FAINT, lw=0)
        ax.axhline(TARGET, color=NEUTRAL, lw=0.8)
        ax.plot(np.log2(sizes), middle, color=DARK, lw=2)
        marks.label(ax, f"{unit_name(run).capitalize()}s in the new study (log axis)", "Power")
        ax.set_xticks(np.log2(sizes[1::4]), [f"{size:,}" for size in sizes[1::4]])
        ax.set_ylim(-0.04, 1.04)
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _series(ax: Axes, x: Any, y: Any, name: str, style: Style) -> None:
    ax.plot(x, y, color=style.colour, ls=style.dash, marker=style.marker, ms=3.5, label=label(name))


def _mean_axis(run: Run) -> str:
    return with_unit(f"Mean difference in {SCORES[run.plan.primary.score]}", run.plan.labels)
