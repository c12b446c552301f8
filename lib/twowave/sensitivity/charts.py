"""The figures of the sensitivity page, besides the two that its notebook draws."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from twowave.analysis.run import Run
from twowave.display import figures, marks
from twowave.display.canvas import figure, panels
from twowave.display.marks import DARK, FAINT, NEUTRAL
from twowave.display.text import with_unit
from twowave.results.wording import SCORES, capital, contrast, label, third
from twowave.sensitivity.questions import Dropped
from twowave.sensitivity.sizing import TARGET

ROLE, MOST_DROPPED = "exploratory", 8
words = partial(figures.words, template=Path(__file__).with_suffix(".html.j2"))


def dropped(run: Run, found: Dropped, unit: str) -> None:
    mean, means = run.primary.mean, found.means[:MOST_DROPPED]
    names = [run.case_name(case).removeprefix("audit ") for case in found.cases[:MOST_DROPPED]]
    said, height = words("dropped", unit, mean, names[0], means[0]), 0.22 * len(names) + 0.1
    with figure(f"{unit}-influence", ROLE, *said, height) as ax:
        ax.axvline(mean, color=NEUTRAL, lw=1)
        for row, without in enumerate(means):
            marks.interval(ax, row, without, mean, without, color=DARK, lw=1.2)
        marks.label(ax, _mean_axis(run, run.plan.primary.score))
        ax.set_yticks(range(len(names)), names)
        ax.set_ylim(len(names) - 0.5, -0.5)


def seeds(run: Run, found: dict[str, Any]) -> None:
    with figure("seeds", ROLE, *words("seeds", found), height=1.6) as ax:
        ends = np.array(found["ends"])
        ax.hlines(np.linspace(0.1, 1, len(ends)), ends[:, 0], ends[:, 1], color=NEUTRAL, lw=0.9)
        marks.interval(ax, 0, run.primary.mean, run.primary.low, run.primary.high, color=DARK, lw=3)
        ax.axvline(0, color=DARK, lw=0.8)
        marks.rows(ax, [])
        ax.set_ylim(1.05, -0.08)
        marks.label(ax, _mean_axis(run, run.plan.primary.score))


def ranks(run: Run, methods: dict[str, Any]) -> None:
    groups = {"All cases": {name: method["pit"] for name, method in methods.items()}}
    for name, method in methods.items():
        for part, shares in method["pit_by_third"].items():
            groups.setdefault(capital(third(part)), {})[name] = shares
    with panels("ranks", ROLE, *words("ranks"), heights=[0.85] * len(groups)) as axes:
        for ax, (title, group) in zip(axes, groups.items(), strict=True):
            ax.sharey(axes[0])
            ax.axhline(0.2, color=DARK, lw=0.8)
            for name, shares in group.items():
                _series(ax, range(1, 6), shares, name, run)
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            marks.label(ax, "", "Cases", title)
            ax.set_xticks(range(1, 6))
            ax.locator_params(axis="y", nbins=3, steps=[1, 2, 5, 10])
        axes[-1].set_xlabel("Fifth of the forecast, from low to high")
        marks.legend(axes[0])


def coverage(run: Run, found: dict[str, Any]) -> None:
    with figure("coverage", ROLE, *words("coverage"), height=1.6) as ax:
        levels = found["levels"]
        ax.axhline(0, color=DARK, lw=0.8)
        for name, method in found["methods"].items():
            _series(ax, levels, 100 * (method["coverage"] - levels), name, run)
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        marks.label(ax, "Stated level of the central interval", "Percentage points")
        marks.legend(ax)


def simultaneous(run: Run, found: dict[str, Any]) -> None:
    groups = figures.by_score(found["contrasts"])
    with panels("together", ROLE, *words("together"), figures.row_heights(groups)) as axes:
        for ax, group in zip(axes, groups, strict=True):
            ax.axvline(0, color=DARK, lw=0.8)
            for row, c in enumerate(group):
                marks.interval(ax, row, c["mean"], **c["alone"], color=FAINT, lw=7)
                marks.interval(ax, row, c["mean"], c["low"], c["high"], color=DARK, lw=1.2)
            marks.rows(ax, [contrast(c["first"], c["second"]) for c in group])
            marks.label(ax, _mean_axis(run, group[0]["score"]))


def power(run: Run, found: dict[str, Any]) -> None:
    curve = found["curve"]
    sizes, low, middle, high = ([p[k] for p in curve] for k in ("units", "low", "power", "high"))
    with figure("power", ROLE, *words("power", found), height=1.9) as ax:
        ax.fill_between(np.log2(sizes), low, high, color=FAINT, lw=0)
        ax.axhline(TARGET, color=NEUTRAL, lw=0.8)
        ax.plot(np.log2(sizes), middle, color=DARK, lw=2)
        units = "Clusters" if run.cohort.clusters else "Cases"
        marks.label(ax, f"{units} in the new study (log axis)", "Power")
        ax.set_xticks(np.log2(sizes[::2]), [f"{size:,}" for size in sizes[::2]])
        ax.set_ylim(-0.04, 1.04)
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _series(ax: Axes, x: Any, y: Any, name: str, run: Run) -> None:
    style = marks.styles(run.forecasts)[name]
    ax.plot(x, y, color=style.colour, ls=style.dash, marker=style.marker, ms=3.5, label=label(name))


def _mean_axis(run: Run, score: str) -> str:
    return with_unit(f"Mean difference in {SCORES[score]}", run.plan.labels)
