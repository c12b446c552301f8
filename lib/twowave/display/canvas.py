"""A figure of the page: one house style, drawn as inline SVG with the same bytes everywhere."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from twowave.display import marks
from twowave.display.text import badge, lines, show

INK = "#333333"
# Inches. A phone shows the figure 343 px wide, which makes this type 11.4 px.
WIDTH, RIGHT, TYPE = 4.4, 0.24, 10.5
GAP, LINE, TICK, DIGIT = 0.12, 0.2, 0.2, 0.1

STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "twowave",
    "font.family": "DejaVu Sans",
    "font.size": TYPE,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": TYPE,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.formatter.limits": (-4, 5),
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], INK),
}


@contextmanager
def canvas(heights: Sequence[float]) -> Iterator[list[Axes]]:
    """Panels one above another, in the house style whatever the user's matplotlibrc says."""
    with mpl.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        mpl.rcdefaults()
        mpl.rcParams.update(STYLE)
        drawing = Figure(figsize=(WIDTH, 1))
        yield [drawing.add_axes((0, 0, 1, height)) for height in heights]


@contextmanager
def panels(
    name: str, role: str, caption: str, *, alt: str, heights: Sequence[float]
) -> Iterator[list[Axes]]:
    """Yield axes to draw on, then display them as one captioned figure."""
    with canvas(heights) as axes:
        yield axes
        drawn = svg(axes[0], name, alt)
    words = Markup("<figcaption>{} {}</figcaption>").format(role and badge(role), caption)
    show(lines([Markup('<figure class="plot">'), drawn, words, Markup("</figure>")]), figure=name)


@contextmanager
def figure(
    name: str, role: str, caption: str, *, alt: str = "", height: float = 2.4
) -> Iterator[Axes]:
    """An ordinary matplotlib `ax`, which becomes a captioned figure and the file `name`.svg."""
    with panels(name, role, caption, alt=alt or caption, heights=[height]) as (ax,):
        yield ax


def _lay_out(drawing: Any) -> None:
    """Fit the margins to the labels and legends, without the extra draw of a layout engine."""
    axes = drawing.axes
    ticks = [ax.yaxis.get_major_formatter().format_ticks(list(ax.get_yticks())) for ax in axes]
    longest = max((len(label) for labels in ticks for label in labels), default=0)
    left = LINE * max(_lines(ax.get_ylabel()) for ax in axes) + TICK + DIGIT * longest
    tops, total = [], 0.0
    for ax in axes:
        rows = 0
        if ax.get_legend():
            marks.legend(ax)  # whoever made it, it goes where there is room
            names = [text.get_text() for text in ax.get_legend().texts]
            rows = -(-len(names) // marks.legend_columns(names))
        total += GAP + LINE * 1.15 * rows + _heading(ax)
        tops.append(total)
        total += ax.get_position().height + _under(ax) + GAP
    drawing.set_size_inches(WIDTH, total)
    for ax, top in zip(axes, tops, strict=True):
        height = ax.get_position().height
        ax.set_position(
            (left / WIDTH, 1 - (top + height) / total, 1 - (left + RIGHT) / WIDTH, height / total)
        )
        if legend := ax.get_legend():
            legend.set_bbox_to_anchor((1, 1 + _heading(ax) / height))


def _under(ax: Axes) -> float:
    """The room for a panel's ticks, which may stand on end, and its label."""
    turned = ax.xaxis.get_tick_params().get("rotation")
    longest = max(len(tick.get_text()) for tick in ax.get_xticklabels()) if turned else 0
    return TICK + 0.8 * DIGIT * longest + LINE * _lines(ax.get_xlabel())


def _heading(ax: Axes) -> float:
    """The room over a panel for its title, or for the power of ten of its ticks."""
    return LINE * max(
        _lines(ax.get_title("left")), bool(ax.yaxis.get_major_formatter().get_offset())
    )


def _lines(text: str) -> int:
    return len(text.splitlines())


def svg(ax: Axes, name: str, alt: str) -> Markup:
    """The whole figure around `ax`, with ids that begin with `name` and so are its own."""
    _lay_out(ax.figure)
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
