"""Numbers that stand for no value: those that the plan declares, and those that a file labels."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from twowave.cohorts import cells
from twowave.core.arguments import Floats
from twowave.errors import Refusal
from twowave.limits import MIN_CASES
from twowave.plans.data import Data

FAR = 3  # interquartile ranges past the last ordinary value
_SHAPE = re.compile(r"-\d+|9*[6-9]|77+|88+|666+")
NO_ANSWER = re.compile(
    r"\b(do ?n.?t know|do not know|refus|declined|prefer not|missing$|unknown$|skipped$|inapplic"
    r"|not (applic|asked|answered|stated|assessed|done|known)|no (answer|response)|(dk|n/?a)$"
    r"|weiss nicht|keine angabe|verweiger|fehlend|ne sait pas|no sabe|no contesta|weet niet)"
)


def apply(values: Floats, labels: Mapping[Any, str], data: Data, where: cells.Where) -> Floats:
    """The values with NaN for each declared code. Stops at a code that would pass for a value."""
    missing, named = cells.codes(data.missing), set(map(cells.key, data.missing))
    missing += [code for code in _numeric(labels) if cells.key(labels[code]) in named]
    values = np.where(np.isin(values, missing), np.nan, values)
    if data.round_floats or any(code % 1 for code in missing):
        short = shortened(values)
        values = np.where(np.isin(short, missing), np.nan, short) if data.round_floats else values
        _require_exact_codes(values, short, [code for code in missing if code % 1], data, where)
    kept = cells.codes(data.keep)
    found = [code for code in labelled(values, labels) if code not in [*kept, *missing]]
    if (held := np.isin(values, found)).any():
        at = int(held.argmax())
        label = f"which the file labels {labels[values[at]]!r}"
        raise Refusal(f"{where(at)} holds {values[at]:.15g}, {label}. {remedies(found, data)}")
    return values


def remedies(found: list[float], data: Data) -> str:
    typed = list(map(cells.text, found))
    missing, keep = data.advice("missing", typed), data.advice("keep", typed)
    return f"If it means missing, pass {missing}; if it is a real value, {keep}."


def _require_exact_codes(
    values: Floats, short: Floats, missing: list[float], data: Data, where: cells.Where
) -> None:
    for code in missing:
        near = np.isclose(values, code, rtol=1e-7, atol=0)
        near &= ~np.isin(values, cells.codes(data.keep))
        if near.any():
            at = int(near.argmax())
            exact = repr(float(values[at]))
            way = ("round_floats", True) if short[at] == code else ("missing", [exact])
            raise Refusal(
                f"{where(at)} holds {exact}, which is the missing code {code:g} as a 32-bit float. "
                f"Pass {data.advice(*way)}."
            )


def far_below(values: Floats) -> list[float]:
    """The negative whole numbers that lie far below a measure which is otherwise not negative."""
    negative, rest = np.unique(values[values < 0]), np.sort(values[values >= 0])
    if len(rest) < MIN_CASES or not len(negative) or any(negative % 1):
        return []
    # Codes are few, or in a run, or repeated. Losses and changes are none of these.
    if len(negative) > max(3, np.count_nonzero(values < 0) / 2) and np.ptp(negative) > 9:
        return []
    if np.array_equal(-negative[::-1], np.unique(rest[rest > 0])):  # as doses of -10, 0 and 10
        return []
    low, first, median, third, high = np.quantile(rest, [0, 0.25, 0.5, 0.75, 1])
    # A bounded measure may be wide, but its lowest values lie close together.
    tail = min(median, rest[:20][-1]) - low
    reach = FAR * max(min((third - first) or (high - low), tail), 1.5)
    # Among decimals, or under a skewed measure, a negative whole number is odd in itself.
    if np.mean(rest % 1 > 0) > 0.5 or high - median > FAR * (median - low):
        reach = min(reach / 2, low + 8)
    if len(near := negative[low - negative <= reach]):  # a -1 may be real, or a code as well
        reach = FAR * (high - near[0]) if near[0] > -9 else np.inf
    return negative[low - negative > reach].tolist()


def of_answers(labels: Mapping[Any, str], values: Floats, data: Data) -> dict[float, str]:
    """The labels of a scale's own numbers, be they chosen or not."""
    absent = [*labelled(values, labels), *cells.codes(data.missing)]
    real = [code for code in _numeric(labels) if code not in absent or code in values]
    return {float(code): labels[code] for code in real}


def is_single(values: Floats, data: Data) -> bool:
    """Whether rounding makes any difference to this column."""
    values = values[~np.isin(values, cells.codes(data.missing))]
    return not np.array_equal(shortened(values), values, equal_nan=True)


def shortened(values: Floats) -> Floats:
    """A column of 32-bit floats as it was typed: 7.9, not 7.900000095. Others stay as they are."""
    parts = values % 1 > 0
    with np.errstate(over="ignore"):
        single = values[parts].astype(np.float32)
    if not parts.any() or (single != values[parts]).any():
        return values
    distinct, inverse = np.unique(single, return_inverse=True)
    short = values.copy()
    short[parts] = np.array([float(np.format_float_scientific(one)) for one in distinct])[inverse]
    return short


def labelled(values: Floats, labels: Mapping[Any, str]) -> list[float]:
    """The codes whose label says "no answer" or, in any language, that lie off the scale."""
    if not (marked := _numeric(labels)):
        return []
    # A label such as "99 or more" is the value itself.
    shaped = [c for c in marked if _SHAPE.fullmatch(t := cells.text(c)) and t not in labels[c]]
    scale = np.setdiff1d(np.append(values[~np.isnan(values)], marked), shaped)
    apart = []
    if len(scale) and shaped:
        low, high = scale[0], scale[-1]
        for code in sorted(shaped, key=abs):  # a scale may run on through 7, 8 and 9
            if low - 1 <= code <= high + 1:
                low, high = min(low, code), max(high, code)
        # Evenly spaced labels are a scale's anchors, whether or not anyone chose what lies between.
        anchors = len(set(np.diff(marked))) == 1 and marked[0] <= low
        reach = high - low if anchors or len(scale) > 20 else 0
        apart = [code for code in shaped if not low - reach <= code <= high + reach]
        apart += [code for code in shaped if code < 0 <= low and len(scale) > 20]
    said = [code for code in marked if NO_ANSWER.search(cells.key(labels[code]))]
    return sorted({*apart, *said})


def _numeric(labels: Mapping[Any, str]) -> list[float]:
    return sorted(code for code in labels if isinstance(code, int | float) and not math.isnan(code))
