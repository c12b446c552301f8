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

from twowave.display.text import badge, lines, show

INK = "#333333"
# Inches. A narrow figure with large type stays legible when a phone shrinks it.
WIDTH, RIGHT, ABOVE, BELOW = 5.2, 0.25, 0.3, 0.52
AXIS_LABEL, TICK, DIGIT = 0.2, 0.22, 0.095

STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "twowave",
    "font.family": "DejaVu Sans",
    "font.size": 10,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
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
        total = sum(heights) + len(heights) * (ABOVE + BELOW)
        drawing = Figure(figsize=(WIDTH, total))
        top, axes = total, []
        for height in heights:
            bottom = top - ABOVE - height
            box = (0, bottom / total, 1 - RIGHT / WIDTH, height / total)
            axes.append(drawing.add_axes(box))
            top = bottom - BELOW
        yield axes


@contextmanager
def panels(
    name: str, role: str, caption: str, *, alt: str, heights: Sequence[float]
) -> Iterator[list[Axes]]:
    """Yield axes to draw on, then display them as one captioned figure."""
    with canvas(heights) as axes:
        yield axes
        drawn = svg(axes[0], name, alt)
    words = Markup("<figcaption>{} {}</figcaption>").format(role and badge(role), caption)
    show(lines([Markup('<figure class="plot">'), drawn, words, Markup("</figure>")]))


@contextmanager
def figure(name: str, role: str, caption: str, *, alt: str, height: float = 2.4) -> Iterator[Axes]:
    """`panels` for a single panel."""
    with panels(name, role, caption, alt=alt, heights=[height]) as (ax,):
        yield ax


def _make_room(axes: Sequence[Axes]) -> None:
    """Fit the margin to the longest tick label, without the extra draw of a layout engine."""
    ticks = [ax.yaxis.get_major_formatter().format_ticks(list(ax.get_yticks())) for ax in axes]
    longest = max((len(label) for labels in ticks for label in labels), default=0)
    left = (AXIS_LABEL * any(ax.get_ylabel() for ax in axes) + TICK + DIGIT * longest) / WIDTH
    for ax in axes:
        box = ax.get_position()
        ax.set_position((left, box.y0, box.x1 - left, box.height))


def svg(ax: Axes, name: str, alt: str) -> Markup:
    """The whole figure around `ax`, with ids that begin with `name` and so are its own."""
    _make_room(ax.figure.axes)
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
        return " ".join(inner.replace("font-family: 'DejaVu Sans'", "").split())

    opening = Markup(
        '<svg role="img" aria-label="{}" viewBox="{}" font-family="system-ui, sans-serif" '
        'stroke-linejoin="round" style="max-width: 36rem">'
    ).format(alt, " ".join(f"{float(side):.1f}" for side in box.split()))
    tidied = re.sub(r"(?m)^ +", "", re.sub(r"<[^>]+>", tidy, body))
    return lines([opening, Markup(tidied.strip())])
