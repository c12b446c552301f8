"""The figures of the sensitivity page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from twowave.display import marks, text, wording
from twowave.display.canvas import figure, panels
from twowave.display.figures import ROW_HEIGHT
from twowave.display.marks import COLOURS, DARK, DASHES, FAINT, NEUTRAL
from twowave.display.text import number, with_unit
from twowave.display.wording import SCORES
from twowave.sensitivity.calibration import BINS
from twowave.sensitivity.influence import Influence
from twowave.sensitivity.permutation import Permutation
from twowave.sensitivity.power import TARGET
from twowave.sensitivity.seeds import Seeds
from twowave.sensitivity.slope_curve import SlopeCurve
from twowave.sensitivity.subject import Subject

ROLE = "exploratory"
MOST_DROPPED = 8


def permutation(subject: Subject, found: Permutation) -> None:
    caption = (
        "The gain of linear over raw when baselines are dealt out at random. If the real gain, the "
        "green line, lies beyond nearly all of them, the baseline carries information."
    )
    alt = f"Histogram of shuffled gains, with the real gain of {number(found.gain)} marked."
    with figure("permutation", ROLE, caption, alt=alt, height=1.8) as ax:
        ax.stairs(
            *marks.histogram(found.shuffled_gains), fill=True, color=NEUTRAL, label="shuffled"
        )
        ax.axvline(found.gain, color=COLOURS["linear"], lw=2, label="real baselines")
        marks.label(ax, with_unit("Gain in mean CRPS", subject.plan.labels), "Shuffles")
        marks.legend(ax)


def influence(subject: Subject, found: Influence, unit: str) -> None:
    mean, ids = subject.primary.mean, found.ids[:MOST_DROPPED]
    caption = (
        f"The primary difference without each of the most influential {unit}s. The longer the "
        f"stem from the value with all of them, {number(mean)}, the more that one {unit} matters."
    )
    alt = (
        f"Dot plot. Without {ids[0]} the mean moves furthest, to {number(found.means_without[0])}."
    )
    height = [0.22 * len(ids) + 0.1]
    with panels(f"{unit}-influence", ROLE, caption, alt=alt, heights=height) as (ax,):
        ax.axvline(mean, color=NEUTRAL, lw=1)
        for row, without in enumerate(found.means_without[: len(ids)]):
            marks.interval(ax, row, without, mean, without, color=DARK, lw=1.2)
        marks.label(ax, _mean_axis(subject))
        ax.set_yticks(range(len(ids)), [id_ if len(id_) <= 12 else "…" + id_[-11:] for id_ in ids])
        ax.set_ylim(len(ids) - 0.5, -0.5)


def seeds(subject: Subject, found: Seeds) -> None:
    caption = (
        "The primary interval under the plan's seed (black) and under others (grey). "
        "The seed matters only if the ragged ends fall on both sides of zero."
    )
    alt = (
        f"{len(found.comparisons)} intervals, of which {found.same_verdict} give the same verdict."
    )
    with panels("seeds", ROLE, caption, alt=alt, heights=[1.7]) as (ax,):
        ends = np.array([(c.low, c.high) for c in found.comparisons])
        ax.hlines(np.linspace(0.1, 1, len(ends)), ends[:, 0], ends[:, 1], color=NEUTRAL, lw=0.9)
        own = subject.primary
        marks.interval(ax, 0, own.mean, own.low, own.high, color=DARK, lw=3)
        ax.axvline(0, color=DARK, lw=0.8)
        marks.rows(ax, [])
        ax.set_ylim(1.05, -0.08)
        marks.label(ax, _mean_axis(subject))


def slope_curve(subject: Subject, found: SlopeCurve) -> None:
    caption = (
        "Mean CRPS if one fixed slope served every case. See how deep the dip is, and how near "
        "linear comes to it. Linear can lie above the curve, since it must estimate its slope."
    )
    alt = f"Curve of mean CRPS against slope, lowest near {found.best:.2f}."
    with figure("slopes", ROLE, caption, alt=alt, height=2.2) as ax:
        ax.plot(found.slopes, found.crps, color=NEUTRAL, lw=1.6)
        for (name, point), shape in zip(found.marks.items(), "s^o", strict=False):
            ax.plot(*point, shape, color=COLOURS[name], ms=7, label=name)
        marks.label(ax, "Slope (no unit)", with_unit("Mean CRPS", subject.plan.labels))
        marks.legend(ax)


def calibration(found: Mapping[str, Any]) -> None:
    methods = found["methods"]
    groups: dict[str, dict[str, list[float]]] = {"All cases": {}}
    for name, method in methods.items():
        groups["All cases"][name] = method["pit"]
        for third, shares in method["pit_by_third"].items():
            groups.setdefault(f"{third.capitalize()} third of the baseline", {})[name] = shares
    caption = (
        "Where follow-ups fell within their forecasts (the PIT). Level bars mean calibration. "
        "Tall bars on the left mean forecasts that are too high; on the right, too low; at both "
        "ends, too narrow."
    )
    alt = "Histograms of the probability integral transform, overall and by third of the baseline."
    with panels("pit", ROLE, caption, alt=alt, heights=[0.85] * len(groups)) as axes:
        for ax, (title, group) in zip(axes, groups.items(), strict=True):
            ax.sharey(axes[0])
            width = 0.84 / BINS / len(group)
            for place, (name, shares) in enumerate(group.items()):
                left = (np.arange(BINS) + 0.08) / BINS + place * width
                ax.bar(left, shares, width, align="edge", color=COLOURS[name], label=name)
            ax.axhline(1 / BINS, color=DARK, lw=0.8)
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            marks.label(ax, "Share of the forecast below the follow-up", "Cases", title)
            ax.locator_params(axis="y", nbins=3, steps=[1, 2, 5, 10])
        marks.legend(axes[0])

    caption = "Coverage less the stated level. Below zero, intervals promise more than they give."
    alt = "Line plot of observed minus stated coverage at each level, for each forecast."
    with figure("coverage", ROLE, caption, alt=alt, height=1.7) as ax:
        levels = np.array(found["levels"])
        ax.axhline(0, color=DARK, lw=0.8)
        for name, method in methods.items():
            gap = 100 * (method["coverage"] - levels)
            ax.plot(levels, gap, color=COLOURS[name], ls=DASHES[name], lw=1.8, label=name)
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        marks.label(ax, "Stated level of the central interval", "Percentage points")
        marks.legend(ax)


def simultaneous(subject: Subject, found: Mapping[str, Any]) -> None:
    groups = wording.by_score(found["contrasts"])
    caption = (
        "Each contrast's own interval (thick) and its simultaneous one (thin). "
        "A contrast survives being read with the rest if the thin line, too, is clear of zero."
    )
    alt = "The plan's contrasts, each with its own interval and its simultaneous interval."
    heights = [ROW_HEIGHT * len(group) + 0.06 for group in groups]
    with panels("together", ROLE, caption, alt=alt, heights=heights) as axes:
        for ax, group in zip(axes, groups, strict=True):
            ax.axvline(0, color=DARK, lw=0.8)
            for row, c in enumerate(group):
                marks.interval(ax, row, c["mean"], **c["alone"], color=FAINT, lw=7)
                marks.interval(ax, row, c["mean"], c["low"], c["high"], color=DARK, lw=1.2)
            marks.rows(ax, [wording.contrast(c["first"], c["second"]) for c in group])
            name = f"Difference in {SCORES[group[0]['score']]}"
            marks.label(ax, with_unit(name, subject.plan.labels))


def power(subject: Subject, found: Mapping[str, Any]) -> None:
    curve, c = found["curve"], subject.plan.primary
    if not curve:
        text.say("These clusters are too large to simulate within the bound on the work.")
        return
    sizes = [point["units"] for point in curve]
    caption = (
        "How often a new study would name each forecast as better. Bars are two Monte Carlo "
        f"standard errors. See where a curve passes the line at {text.level(TARGET)}."
    )
    alt = "Power curve: " + ", ".join(f"{p['power']:.0%} at {p['units']:,}" for p in curve) + "."
    with figure("power", ROLE, caption, alt=alt, height=2.1) as ax:
        ax.axhline(TARGET, color=NEUTRAL, lw=0.8)
        for key, name, style in [
            ("second_better", c.second, "o-"),
            ("first_better", c.first, "s--"),
        ]:
            share = np.array([point[key] for point in curve])
            error = 2 * np.sqrt(share * (1 - share) / found["studies"])
            colour = COLOURS[name]
            ax.plot(np.log2(sizes), share, style, color=colour, ms=4, label=f"{name} better")
            ax.vlines(np.log2(sizes), share - error, share + error, color=colour, lw=1)
        ax.set_xticks(np.log2(sizes), [f"{size:,}" for size in sizes])
        ax.set_ylim(-0.04, 1.04)
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        marks.label(
            ax, f"{subject.unit_name.capitalize()}s in the new study (log scale)", "Studies"
        )
        marks.legend(ax)


def _mean_axis(subject: Subject) -> str:
    c = subject.plan.primary
    name = f"{wording.contrast(c.first, c.second).capitalize()}, mean {SCORES[c.score]}"
    return with_unit(name, subject.plan.labels)
