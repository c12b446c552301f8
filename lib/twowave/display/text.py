"""Numbers as people read them, and sentences that hold computed values as plain text."""

import math
import re
import statistics
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any

import mistune
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import EscapeFormatter, Markup, escape
lazy from IPython.display import display

from twowave.core import Comparison, level_name
from twowave.core.intervals import bootstrap
from twowave.errors import listing
from twowave.plans.amendments import can_move_verdict
from twowave.plans.plan import Labels, Plan
from twowave.results import wording
from twowave.results.result import Figures, Summary

TEMPLATES = Path(__file__).with_name("templates")
FRAMED = Markup("<!-- framed -->")  # on both sides of what a page's frame shows for itself
NOISE = 1e-11  # a figure this far below its neighbours is rounding
_markdown = mistune.create_markdown()

Writer = Callable[[float | None], str]
Interval = Comparison | Summary


def number(value: float | None, like: float | None = None, digits: int = 3) -> str:
    """`value` to the decimals that would give `like` (or itself) `digits` significant digits."""
    if value is None:
        return "–"
    reference = abs(like if like and abs(like) > NOISE * abs(value) else value) or 1
    power = _power(reference)
    if -5 <= power < 9 and abs(value) < 1e12:
        written = f"{value:z,.{max(digits - 1 - power, 0)}f}"
    elif abs(value) > NOISE * reference:
        written = f"{value:.{digits - 1 + min(max(_power(value) - power, 0), 2)}e}"
    else:
        written = "0"
    return written.replace("-", "−")


def writer(sizes: Iterable[float | None], digits: int = 3) -> Writer:
    """One number of decimals for a quantity: `digits` for a usual size, and some for the least."""
    known = [abs(size) for size in sizes if size]
    real = [size for size in known if size > NOISE * max(known)] or [1]
    like = min(statistics.median_low(real), min(real) * 100)
    return lambda value: number(value, like, digits)


def exact(value: float) -> str:
    """A measurement or a setting as it was given, short of a long tail of decimals."""
    written = f"{value:z,.6g}" if abs(value) < 1e3 else f"{round(value, 3):,.14g}"
    return written.replace("-", "−")


def percent(share: float | None, decimals: int = 0) -> str:
    return "–" if share is None else f"{share:.{decimals}%}"


def level(share: float) -> str:
    return f"{100 * share:.10g}%"


def interval(plan: Plan) -> str:
    return f"{level(plan.confidence)} interval"


def interval_writer(intervals: Iterable[Interval], *beside: float | None) -> Writer:
    """To the digits that the intervals support, and enough to show which side of zero they end.

    Any figures `beside` them, of the same quantity, keep three digits too.
    """
    found = list(intervals)
    halves = [max((each.high - each.low) / 2, 1e-6 * abs(each.mean)) for each in found]
    usual = statistics.median_low(halves) or max(halves)
    ends = [abs(end) for each in found for end in (each.low, each.high)]
    sizes = [usual, *(100 * size for size in (*ends, *halves)), *filter(None, beside)]
    return writer([min((size for size in sizes if size > 100 * NOISE * max(halves)), default=1)])


def primary_writer(found: Figures) -> Writer:
    """For the primary contrast and its two means, wherever they stand."""
    c = found.primary
    return interval_writer([c], *(found.means[name][c.score] for name in (c.first, c.second)))


def difference(found: Mapping[str, Any], points: bool = False) -> tuple[str, str]:
    """An estimate and its interval, to the digits that they support. `points` are of percent."""
    mean, low, high = (found[k] * (100 if points else 1) for k in ("estimate", "low", "high"))
    reach = min(high - mean, mean - low)
    write = writer([min(max(abs(mean), reach), 3 * reach) or mean])
    return write(mean), f"{write(low)} to {write(high)}"


def ratio(found: Mapping[str, Any]) -> tuple[str, str]:
    """The same, of an estimate on the log scale."""
    mean, low, high = (number(math.exp(min(found[k], 700))) for k in ("estimate", "low", "high"))
    return mean, f"{low} to {high}"


def slope(found: Mapping[str, float]) -> tuple[str, str]:
    """A cohort's slope and its interval, to two decimals or as many as the interval needs."""
    reach = max(found["slope_high"] - found["slope"], 1e-3 * abs(found["slope"]))
    like = min(reach * 100, 1) or 1
    mean, low, high = (number(found[k], like) for k in ("slope", "slope_low", "slope_high"))
    return mean, f"{low} to {high}"


def estimate(found: Interval, write: Writer | None = None) -> tuple[str, str]:
    """A contrast's mean and its interval."""
    write = write or interval_writer([found])
    return write(found.mean), f"{write(found.low)} to {write(found.high)}"


def shares(*values: float) -> list[str]:
    """Percentages with the same decimals, and enough of them to tell each from zero."""
    least = min((abs(100 * value) for value in values if abs(value) > NOISE), default=1)
    decimals = min(max(-_power(least), 1 if max(map(abs, values)) < 0.1 else 0), 4)
    return [f"{value:z,.{decimals}%}".replace("-", "−") for value in values]


def count(how_many: int, thing: str) -> str:
    return f"1 {thing}" if how_many == 1 else f"{how_many:,} {thing}s"


def units(labels: Labels) -> str:
    """The unit as it follows a number, or nothing."""
    return f" {labels.unit}" if labels.unit else ""


def with_unit(name: str, labels: Labels) -> str:
    return f"{name} ({labels.unit})" if labels.unit else name


def sentence(template: str, **values: Any) -> Markup:
    """Markdown of ours with `{fields}` filled in. Values go in last, so they are never markup."""
    return Markup(_Filler(escape).vformat(str(_markdown(template)), (), values))


def macro(template: str | Path, name: str) -> Callable[..., Markup]:
    """A macro of a Jinja template, as a function that gives HTML with a line for each block.

    Prose with many branches reads better there. Values are escaped and numbers get sensible
    digits. A template sees this module as `text`, and `label`, `capital`, `listing` and `SCORES`.
    """

    def render(*values: Any, **named: Any) -> Markup:
        path = TEMPLATES / template
        module = _environment(path.parent).get_template(path.name).module
        html = re.sub(r"\s+", " ", str(getattr(module, name)(*values, **named)))
        html = re.sub(r"(<p[^>]*>) | (?=</p>)", r"\1", html)
        html = re.sub(r"(</(?:p|li|div|ul|ol|tr|figcaption|figure)>) ?", "\\1\n", html)
        return Markup(html.strip())

    return render


top = macro("verdict.html.j2", "top")
emphasised = macro("parts.html.j2", "answer")
badge = macro("parts.html.j2", "badge")


def say(template: str, **values: Any) -> None:
    """Display a computed sentence. Floats get sensible digits unless the field has a format."""
    show(sentence(template, **values))


def show(*parts: Markup, **about: str) -> None:
    """Display HTML of ours. The page takes it as it is, and learns the rest from `about`."""
    if html := lines(part.strip() for part in parts):
        # The classes keep Jupyter from reading "$5 or $6" in a label as mathematics.
        wrapped = f'<div class="tex2jax_ignore mathjax_ignore">\n{html}\n</div>'
        display({"text/html": wrapped}, raw=True, metadata={"twowave": about})


def lines(parts: Iterable[str]) -> Markup:
    """Pieces of HTML, a line each, so that diffs stay small."""
    return Markup("\n").join(part for part in parts if part)


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, TEMPLATES]),
        undefined=StrictUndefined,
        autoescape=True,
        finalize=_written,
        extensions=["jinja2.ext.do"],
    )
    environment.filters.update(
        percent=percent, name=lambda key: wording.capital(wording.label(key))
    )
    environment.globals.update(
        text=sys.modules[__name__],
        wording=wording,
        bootstrap=bootstrap,
        level_name=level_name,
        label=wording.label,
        capital=wording.capital,
        SCORES=wording.SCORES,
        listing=listing,
        can_move_verdict=can_move_verdict,
    )
    return environment


def _written(value: Any) -> Any:
    if isinstance(value, float):
        return number(value)
    return f"{value:,}" if isinstance(value, Integral) else value


def _power(value: float) -> int:
    return math.floor(math.log10(abs(value)) + 1e-9)


class _Filler(EscapeFormatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if not format_spec:
            value = _written(value)
        elif isinstance(value, float):
            value, format_spec = format(value, format_spec).replace("-", "−"), ""
        return super().format_field(value, format_spec)
