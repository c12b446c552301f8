"""What all plots share: colours, axes, and marks that stay small for any number of cases."""

import textwrap
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
lazy from matplotlib import pyplot

from twowave.core import KINDS, Floats


class Style(NamedTuple):
    """Each series has its own dash and marker too, so that it survives greyscale."""

    colour: str
    dash: Any
    marker: str


# Okabe and Ito's palette, which survives the common kinds of colour blindness.
STYLES = [
    Style("#0072B2", (0, (5, 2)), "s"),
    Style("#D55E00", (0, (1.2, 1.4)), "^"),
    Style("#009E73", "solid", "o"),
    Style("#E69F00", (0, (9, 2)), "v"),
    Style("#CC79A7", (0, (5, 1.5, 1, 1.5)), "D"),
    Style("#56B4E9", (0, (2.5, 2.5)), "<"),
    Style("#222222", (0, (5, 1.2, 1, 1.2, 1, 1.2)), "X"),
    Style("#8c6d31", (0, (1, 3)), "*"),
]
NEUTRAL, FAINT, DARK = "#777777", "#c9c9c9", "#222222"

MOST_POINTS = 3000
GRID = (44, 30)


def styles(forecasts: Iterable[str]) -> dict[str, Style]:
    """A built-in forecast looks the same on every page. Others take the styles left, in order."""
    names = list(dict.fromkeys(forecasts))
    places = {name: place for place, name in enumerate(KINDS) if name in names}
    free = [place for place in (4, 5, 3, 2, 1, 0, 7, 6) if place not in places.values()]
    others = (name for name in names if name not in places)
    places |= {name: free[turn % len(free)] for turn, name in enumerate(others)}
    return {name: STYLES[places[name] % len(STYLES)] for name in names}


def axes(ax: Axes | None) -> Axes:
    if ax is None:
        _, ax = pyplot.subplots()
    return ax


def label(ax: Axes, x: str = "", y: str = "", title: str = "") -> None:
    """Label axes with text that may be a user's: never mathematics, never wider than the plot."""
    ax.set_xlabel(textwrap.fill(x, 40, max_lines=2, placeholder="…"), parse_math=False)
    ax.set_ylabel(textwrap.fill(y, 26, max_lines=2, placeholder="…"), parse_math=False)
    ax.set_title(cut(title, 40), parse_math=False, loc="left")
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(locator := axis.get_major_locator(), MaxNLocator):
            locator.set_params(nbins=4, min_n_ticks=3)


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def legend(ax: Axes) -> None:
    """Above the plot, where it can hide nothing."""
    handles, names = ax.get_legend_handles_labels()
    names = [cut(name.strip(), 36) for name in names]
    abreast = max(46 // (max(map(len, names), default=0) + 5), 1)
    headed = ax.get_title("left") or ax.yaxis.get_major_formatter().get_offset()
    found = ax.legend(
        handles,
        names,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=abreast,
        borderaxespad=1.4 if headed else 0,
        borderpad=0.2,
        columnspacing=0.8,
        handlelength=1.8,
        handletextpad=0.4,
        labelspacing=0.3,
        frameon=False,
    )
    for text in found.texts:
        text.set_parse_math(False)


def overlap(x: Floats, y: Floats) -> bool:
    """Whether so many cases share a point that plain dots would hide them."""
    return len(pd.unique(x + 1j * y)) < 0.75 * len(x)


def scatter(
    ax: Axes, x: Floats, y: Floats, colour: str, marker: str = "o", *, binned: bool
) -> None:
    """A dot for each case or, if `binned`, for each occupied cell, darker where fuller."""
    style: dict[str, Any] = {"ls": "", "marker": marker, "mew": 0, "color": colour}
    if binned:
        counts, *edges = np.histogram2d(x, y, GRID)
        across, up = (edge[:-1] + np.diff(edge) / 2 for edge in edges)
        shades = np.ceil(5 * np.log1p(counts) / np.log1p(counts.max()))
        for shade in range(1, 6):
            i, j = np.nonzero(shades == shade)
            ax.plot(across[i], up[j], **style, ms=2.2 + 0.6 * shade, alpha=0.15 + 0.16 * shade)
    elif overlap(x, y):
        points, copies = np.unique(np.round([x, y], 9), axis=1, return_counts=True)
        ax.scatter(points[0], points[1], 9 * copies**0.7, colour, marker=marker, alpha=0.5, lw=0)
    else:
        ax.plot(x, y, **style, ms=3.6 if len(x) < 400 else 2.6, alpha=0.6)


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
        where = ax.get_yaxis_transform()
        ax.text(0, row - 0.27, cut(name, 44), transform=where, bbox=backing, parse_math=False)


def histogram(values: ArrayLike) -> tuple[Any, Any]:
    found = np.asarray(values, float)
    low, high = float(found.min()), float(found.max())
    margin = max((high - low) * 1e-6, abs(high) * 1e-9) or 1  # equal values still need a bin
    return np.histogram(found, 60, (low - margin, high + margin))
