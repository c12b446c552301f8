"""Values that may be wrong: a code such as 999 stops a command, and a wild value is named."""

import numpy as np
from numpy.typing import ArrayLike

from twowave.cohorts import cells
from twowave.cohorts.codes import FAR, remedies
from twowave.cohorts.reader import Waves, require_no_negative_codes
from twowave.core.arguments import Floats, Indices
from twowave.errors import Refusal
from twowave.limits import MIN_CASES

WILD = 1.5  # times the range of all the other values, past the last of them
MOST_NAMED = 3  # at each end of a wave

_DIGITS = [
    *("9" * count + last for count in range(1, 15) for last in "6789"),
    *(digit * count for count in range(2, 16) for digit in "678" if digit * count != "66"),
]
_CODES = [*range(-9, 0), *(sign * int(digits) for digits in _DIGITS for sign in (1, -1))]


def require_no_codes(waves: Waves, among: ArrayLike = ()) -> None:
    """Stop at a likely code, unless the plan keeps it or it is `among` trusted baselines."""
    require_no_negative_codes(waves, among)
    data, real = waves.data, cells.codes(waves.data.keep)
    declared = [pair for pair in waves.columns.items() if pair[1].dtype != object]
    for name, values in [("baseline", waves.baseline), ("followup", waves.followup), *declared]:
        present = values[~np.isnan(values)]
        found = _suspects(present, among if values is waves.baseline else ())
        if name in waves.columns and len(present) < MIN_CASES:
            found = [code for code in found if not -9 < code < 99]  # a few ages say little of 77
        if found := [code for code in found if code not in real]:
            held = values == found[0]
            raise Refusal(
                f"{waves.where(name, int(held.argmax()))} holds {found[0]:.0f}, far outside its "
                f"other values, in {held.sum()} case(s). {remedies(found[:1], data)}"
            )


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
                    sentences.append(
                        f"{waves.where(role, person)} is {values[person]:.15g}, far {side} the "
                        f"rest of {wave}. Check it."
                    )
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
