"""What all plots share: colours, axes, and marks that stay small for any number of cases."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats

# Okabe and Ito's palette, which survives the common kinds of colour blindness.
COLOURS = {
    "raw": "#0072B2",
    "additive": "#D55E00",
    "linear": "#009E73",
    "source_form": "#CC79A7",
    "unchanged": "#E69F00",
}
DASHES: dict[str, Any] = {"raw": (0, (5, 2)), "additive": (0, (1.5, 1.5)), "linear": "solid"}
NEUTRAL, FAINT, DARK = "#777777", "#c9c9c9", "#222222"

MOST_POINTS = 600
GRID = (44, 30)


def axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # slow to load, and pages never need it

        _, ax = pyplot.subplots()
    return ax


def label(ax: Axes, x: str = "", y: str = "", title: str = "") -> None:
    """Label axes with text that may be a user's: never mathematics, never wider than the plot."""
    ax.set_xlabel(textwrap.fill(x, 62, max_lines=1, placeholder="…"), parse_math=False)
    ax.set_ylabel(textwrap.fill(y, 38, max_lines=1, placeholder="…"), parse_math=False)
    ax.set_title(title, parse_math=False, loc="left")
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(locator := axis.get_major_locator(), MaxNLocator):
            locator.set_params(nbins=5)


def legend(ax: Axes) -> None:
    """In one row above the plot, where it can hide nothing."""
    ax.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=4,
        borderaxespad=0,
        borderpad=0.2,
        columnspacing=1,
        handlelength=1.6,
        handletextpad=0.4,
        fontsize=9.5,
        frameon=False,
    )


def scatter(ax: Axes, x: Floats, y: Floats, colour: str, name: str = "", marker: str = "o") -> None:
    """A dot for each case or, for many cases, for each occupied cell, darker where fuller."""
    style: dict[str, Any] = {"ls": "", "marker": marker, "mew": 0, "color": colour}
    if name:
        ax.plot([], [], **style, ms=5, label=name)
    if len(x) <= MOST_POINTS:
        ax.plot(x, y, **style, ms=4, alpha=0.65)
        return
    counts, *edges = np.histogram2d(x, y, GRID)
    across, up = (edge[:-1] + np.diff(edge) / 2 for edge in edges)
    shade = np.ceil(5 * np.log1p(counts) / np.log1p(counts.max()))
    for step in range(1, 6):
        columns, rows = np.nonzero(shade == step)
        ax.plot(across[columns], up[rows], **style, ms=2.2 + 0.6 * step, alpha=0.15 + 0.16 * step)


def interval(ax: Axes, row: float, mean: float, low: float, high: float, **style: Any) -> None:
    ax.plot([low, high], [row, row], solid_capstyle="butt", **style)
    ax.plot([mean], [row], "o", ms=6, color=style["color"])


def rows(ax: Axes, names: list[str]) -> None:
    """Name rows 0, 1, … above their marks, so that no margin is needed."""
    ax.set_ylim(len(names) - 0.6, -0.75)
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    backing = {"fc": "white", "ec": "none", "pad": 0.5}
    for row, name in enumerate(names):
        ax.text(0, row - 0.27, name, transform=ax.get_yaxis_transform(), bbox=backing, size=9.5)


def histogram(values: ArrayLike) -> tuple[Any, Any]:
    low, high = np.min(values), np.max(values)
    margin = max((high - low) * 1e-6, abs(high) * 1e-9) or 1  # equal values still need a bin
    return np.histogram(values, 60, (low - margin, high + margin))
