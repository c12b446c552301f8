"""Numbers that are no measurement. A code such as 999 is dropped or stops, a wild one is named."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from twowave.cohorts import cells
from twowave.cohorts.cells import Column
from twowave.cohorts.cohort import Waves
from twowave.core.arguments import Floats, Indices
from twowave.limits import MIN_CASES
from twowave.plans.data import Data

FAR = 3  # interquartile ranges past the last ordinary value
WILD = 1.5  # times the range of all the other values, past the last of them
MOST_NAMED = 3  # at each end of a wave

_DIGITS = [
    *("9" * count + last for count in range(1, 15) for last in "6789"),
    *(digit * count for count in range(2, 16) for digit in "678" if digit * count != "66"),
]
_CODES = [*range(-9, 0), *(sign * int(digits) for digits in _DIGITS for sign in (1, -1))]
_SHAPE = re.compile(r"-\d+|9*[6-9]|77+|88+|666+")
NO_ANSWER = re.compile(
    r"\b(do ?n.?t know|do not know|refus|declined|prefer not|missing$|unknown$|skipped$|inapplic"
    r"|not (applic|asked|answered|stated|assessed|done|known)|no (answer|response)|(dk|n/?a)$"
    r"|weiss nicht|keine angabe|verweiger|fehlend|ne sait pas|no sabe|no contesta|weet niet)"
)


def without_codes(values: Floats, column: Column, data: Data) -> tuple[Floats, bool]:
    """The values with NaN for each declared code, and whether `round_floats` changed any."""
    labels, named = column.labels, set(map(cells.key, data.missing))
    missing = cells.codes(data.missing)
    missing += [code for code in _numeric(labels) if cells.key(labels[code]) in named]
    values = np.where(np.isin(values, missing), np.nan, values)
    short = _shortened(values)
    rounded = data.round_floats and not np.array_equal(short, values, equal_nan=True)
    if rounded:
        values = np.where(np.isin(short, missing), np.nan, short)
    unkept = ~np.isin(values, cells.codes(data.keep))
    for code in missing:
        if code % 1 and (near := unkept & np.isclose(values, code, rtol=1e-7, atol=0)).any():
            at = int(near.argmax())
            exact = repr(float(values[at]))
            way = {"round_floats": True} if short[at] == code else {"missing": [exact]}
            fault = f"{column.where(at)} holds {exact}, the code {code:g} as a 32-bit float."
            raise data.refusal(fault, **way)
    found = [code for code in labelled(values, labels) if code not in missing]
    _stop_at(found, values, column, data, "That looks like no answer.")
    return values, rounded


def require_no_negative_codes(waves: Waves, among: ArrayLike = ()) -> None:
    """These are codes whatever their digits. `among` are trusted values of the measure."""
    cause = "So far below the rest, it is taken for a code: to count it is to misread the data."
    measure = np.append([waves.baseline, waves.followup], among)
    for name, values in _numbers(waves):
        if (values < 0).any():
            is_wave = values is waves.baseline or values is waves.followup
            found = far_below(measure if is_wave else values)
            _stop_at(found, values, waves.origins[name], waves.data, cause)


def require_no_codes(waves: Waves, among: ArrayLike = ()) -> None:
    """Stop at a likely code, unless the plan keeps it or it is `among` trusted baselines."""
    require_no_negative_codes(waves, among)
    for name, values in _numbers(waves):
        present = values[~np.isnan(values)]
        few = name in waves.columns and len(present) < MIN_CASES
        for code in _suspects(present, among if values is waves.baseline else ()):
            if not (few and -9 < code < 99):  # a few ages say little of 77
                cause = f"That is far outside the rest, in {np.sum(values == code)} case(s)."
                _stop_at([code], values, waves.origins[name], waves.data, cause)


def _numbers(waves: Waves) -> list[tuple[str, Floats]]:
    declared = [pair for pair in waves.columns.items() if pair[1].dtype != object]
    return [("baseline", waves.baseline), ("followup", waves.followup), *declared]


def _stop_at(codes: list[float], values: Floats, column: Column, data: Data, cause: str) -> None:
    codes = [code for code in codes if code not in cells.codes(data.keep)]
    if (held := np.isin(values, codes)).any():
        at, typed = int(held.argmax()), list(map(cells.text, codes))
        fault = f"{column.where(at)} holds {values[at]:.15g}"
        if values[at] in column.labels:
            fault += f", which the file labels {column.labels[values[at]]!r}"
        raise data.refusal(f"{fault}. {cause}", missing=typed, keep=typed)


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


def _suspects(values: Floats, among: ArrayLike) -> list[float]:
    shaped = np.isin(values, _CODES)
    codes: list[float] = np.unique(values[shaped]).tolist()
    ordinary = np.append(values[~shaped], among)
    if not codes or not len(ordinary):
        return []
    low, first, third, high = np.quantile(ordinary, [0, 0.25, 0.75, 1])
    reach = FAR * max((third - first) or (high - low), 1)
    # Codes close to the ordinary values are ordinary too: a scale may well run from -3 to 3.
    for code in codes:
        high = max(high, code) if code <= high + reach else high
    for code in reversed(codes):
        alone = code <= -9 and low >= 0
        low = min(low, code) if code >= low - reach and not alone else low
    return [code for code in codes if not low <= code <= high]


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


def scale_labels(values: Floats, labels: Mapping[Any, str], data: Data) -> dict[float, str]:
    """The labels of a scale's own numbers, be they chosen or not."""
    absent = [*labelled(values, labels), *cells.codes(data.missing)]
    real = [code for code in _numeric(labels) if code not in absent or code in values]
    return {float(code): labels[code] for code in real}


def _numeric(labels: Mapping[Any, str]) -> list[float]:
    return sorted(code for code in labels if isinstance(code, int | float) and not math.isnan(code))


def _shortened(values: Floats) -> Floats:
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


def wild(waves: Waves, on_log_scale: float | None = None) -> list[str]:
    """A sentence for each value that stands far from the rest of its own wave."""
    sentences, skewed = [], on_log_scale is None
    wave = "its wave" if skewed else "its wave on the log scale"
    for role, values in [("baseline", waves.baseline), ("followup", waves.followup)]:
        with np.errstate(all="ignore"):
            scaled = values if on_log_scale is None else np.log(values + on_log_scale)
        order = np.argsort(scaled)
        order = order[np.isfinite(scaled[order])]
        for side, sign, people in [("above", 1, order), ("below", -1, order[::-1])]:
            for person in _beyond(sign * scaled[people], people, skewed=skewed):
                if values[person] not in cells.codes(waves.data.keep):
                    value = f"{waves.where(role, person)} is {values[person]:.15g}"
                    sentences.append(f"{value}, far {side} the rest of {wave}. Check it.")
    return sentences


def _beyond(rising: Floats, people: Indices, *, skewed: bool) -> Indices:
    """Those past a gap at the top that is wider than all the values below it."""
    size = len(rising)
    # A tenth at most, since more than that are a group of their own.
    for count in range(min(size // 10, 50), 0, -1):
        rest, top = rising[:-count], rising[-count]
        # A wild value at the other end must not hide this one.
        low = rest[min(size // 20, MOST_NAMED)]
        gap, spread = top - rest[-1], rest[-1] - low
        if not gap > WILD * spread > 0:
            continue
        # A long tail has such gaps too, but they are modest as ratios.
        if skewed and low >= 0 and gap < 8 * WILD * spread:
            least = rest[np.searchsorted(rest, 0, side="right")]
            if top / rest[-1] < max(np.sqrt(rest[-1] / least), 5 if low == 0 else 0):
                continue
        return people[-count:][::-1][:MOST_NAMED]
    return people[:0]
