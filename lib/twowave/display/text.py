"""Numbers as people read them, and sentences that hold computed values as plain text."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import mistune
from markupsafe import EscapeFormatter, Markup, escape

from twowave.plans.plan import Labels

_markdown = mistune.create_markdown()


def number(value: float | None, like: float | None = None, digits: int = 3) -> str:
    """`value` to the decimals that would give `like` (or itself) `digits` significant digits."""
    if value is None:
        return "–"
    reference = abs(like or value) or 1
    power = math.floor(math.log10(reference) + 1e-9)
    if -4 <= power < 7:
        written = f"{value:z,.{max(digits - 1 - power, 0)}f}"
    elif value:
        more = max(math.floor(math.log10(abs(value))) - power, 0)
        written = f"{value:.{min(digits - 1 + more, 14)}e}"
    else:
        written = "0"
    return written.replace("-", "−")


def exact(value: float) -> str:
    """A measurement or a setting as it was given, short of a long tail of decimals."""
    written = f"{value:z,.6g}" if abs(value) < 1e3 else f"{round(value, 3):,.14g}"
    return written.replace("-", "−")


def percent(share: float | None, decimals: int = 0) -> str:
    return "–" if share is None else f"{share:.{decimals}%}"


def level(share: float) -> str:
    return f"{100 * share:.10g}%"


def estimate(found: Any) -> tuple[str, str]:
    """A contrast's mean and its interval, to the digits that the interval supports."""
    figures = found if isinstance(found, Mapping) else found.figures()
    like = figures["high"] - figures["low"] or figures["mean"]
    mean, low, high = (number(figures[name], like / 2) for name in ("mean", "low", "high"))
    return mean, f"{low} to {high}"


def units(labels: Labels) -> str:
    """The unit as it follows a number, or nothing."""
    return f" {labels.unit}" if labels.unit else ""


def with_unit(name: str, labels: Labels) -> str:
    return f"{name} ({labels.unit})" if labels.unit else name


def listing(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def sentence(template: str, **values: Any) -> Markup:
    """Markdown of ours with `{fields}` filled in. Values go in last, so they are never markup."""
    return Markup(_Filler(escape).vformat(str(_markdown(template)), (), values))


def say(template: str, **values: Any) -> None:
    """Display a computed sentence. Floats get sensible digits unless the field has a format."""
    show(sentence(template, **values))


def show(html: Markup) -> None:
    from IPython.display import HTML, display  # slow to load where there is no kernel

    # The classes keep Jupyter from reading "$5 or $6" in a label as mathematics.
    display(HTML(f'<div class="tex2jax_ignore mathjax_ignore">\n{html.strip()}\n</div>'))


def emphasised(answer: Markup) -> Markup:
    return lines([Markup('<div class="answer">'), answer.strip(), Markup("</div>")])


def lines(parts: Iterable[str]) -> Markup:
    """Pieces of HTML, a line each, so that diffs stay small."""
    return Markup("\n").join(part for part in parts if part)


def badge(role: str) -> Markup:
    return Markup('<b class="badge {}">{}</b>').format(role.replace(" ", "-"), role)


class _Filler(EscapeFormatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if not format_spec and isinstance(value, float):
            value = number(value)
        elif not format_spec and isinstance(value, int):
            value = f"{value:,}"
        elif isinstance(value, float):
            value, format_spec = format(value, format_spec).replace("-", "−"), ""
        return super().format_field(value, format_spec)
