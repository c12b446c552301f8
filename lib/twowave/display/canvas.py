"""A figure of the page: one house style, drawn as inline SVG with the same bytes everywhere."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from twowave.display import marks
from twowave.display.text import badge, lines, show

STYLE = Path(__file__).with_name("page.mplstyle")
WIDTH, ROOM = 4.4, 2  # inches: a figure's width, and more than a panel's labels can take
MARGINS = TightLayoutEngine(pad=0.8, h_pad=1.3)  # set on a figure, it would draw that twice


@contextmanager
def canvas(heights: Sequence[float]) -> Iterator[list[Axes]]:
    """Panels one above another, in the house style whatever the user's matplotlibrc says."""
    with style.context(STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        drawing = FigureCanvasSVG(Figure((WIDTH, sum(heights) + ROOM * len(heights)), 72)).figure
        yield list(drawing.subplots(len(heights), squeeze=False, height_ratios=heights).flat)


@contextmanager
def panels(
    name: str, role: str, caption: str, alt: str, heights: Sequence[float]
) -> Iterator[list[Axes]]:
    """Yield axes to draw on, then display them as one captioned figure."""
    with canvas(heights) as axes:
        yield axes
        drawn = svg(axes[0], name, alt)
    words = Markup("<figcaption>{} {}</figcaption>").format(role and badge(role), caption)
    show(lines([Markup('<figure class="plot">'), drawn, words, Markup("</figure>")]), figure=name)


@contextmanager
def figure(
    name: str, role: str, caption: str, alt: str = "", height: float = 2.4
) -> Iterator[Axes]:
    """An ordinary matplotlib `ax`, which becomes a captioned figure and the file `name`.svg."""
    with panels(name, role, caption, alt or caption, [height]) as (ax,):
        yield ax


def _lay_out(drawing: Any, grid: Any) -> None:
    """Fit the margins to the labels, and then the figure's height to its panels and margins."""
    for ax in drawing.axes:
        if ax.get_legend():
            marks.legend(ax)  # whoever made it, it goes where there is room
    MARGINS.execute(drawing)
    bottoms, tops, _, _ = grid.get_grid_positions(drawing)
    margins = drawing.get_figheight() * (1 - sum(tops - bottoms))
    drawing.set_figheight(sum(grid.get_height_ratios()) + margins)
    MARGINS.execute(drawing)


def svg(ax: Axes, name: str, alt: str) -> Markup:
    """The whole figure around `ax`, with ids that begin with `name` and so are its own."""
    grid = ax.get_subplotspec().get_topmost_subplotspec().get_gridspec()  # type: ignore[union-attr]
    _lay_out(ax.figure, grid)
    buffer = io.StringIO()
    ax.figure.savefig(buffer, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    drawn = buffer.getvalue()
    box = re.findall(r'viewBox="(.*?)"', drawn)[0]
    body = drawn[drawn.index('<g id="figure_1">') :]
    used = dict.fromkeys(re.findall(r'<[^>]*?(?:url\(|href=")#(\w+)', body))
    ids = {old: f"{name}-{number}" for number, old in enumerate(used)}

    def tidy(tag: re.Match[str]) -> str:
        inner = re.sub(
            r' id="([\w.]+)"', lambda m: f' id="{ids[m[1]]}"' if m[1] in ids else "", tag[0]
        )
        inner = re.sub(r'(url\(|href=")#(\w+)', lambda m: f"{m[1]}#{ids[m[2]]}", inner)
        inner = re.sub(r"-?\d+\.\d{3,}", lambda m: f"{float(m[0]):z.2f}", inner)
        inner = inner.replace("xlink:href", "href")
        return " ".join(inner.replace("font-family: 'DejaVu Sans'", "").split())

    opening = Markup(
        '<svg role="img" aria-label="{}" viewBox="{}" font-family="system-ui, sans-serif" '
        'stroke-linejoin="round" style="max-width: 29rem">'
    ).format(alt, " ".join(f"{float(side):.1f}" for side in box.split()))
    tidied = re.sub(r"(?m)^ +", "", re.sub(r"<[^>]+>", tidy, body))
    # Each dot repeats its style, which would be most of the page.
    tidied = re.sub(
        r'(?:<use [^>]*?( style="[^"]*")/>\n)(?:<use [^>]*?\1/>\n){3,}', _grouped, tidied
    )
    return lines([opening, Markup(tidied.strip())])


def _grouped(dots: re.Match[str]) -> str:
    return f"<g{dots[1]}>\n{dots[0].replace(dots[1], '')}</g>\n"
