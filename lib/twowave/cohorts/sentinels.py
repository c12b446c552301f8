"""Spotting codes such as -99 and 999 that stand for a missing value but were not declared."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from twowave.cohorts.waves import Waves
from twowave.core.arguments import Floats
from twowave.errors import Refusal

_CODE = re.compile(r"-[1-9]|-?(9+[6-9]|88+|77+|666+)")
FAR = 3  # interquartile ranges past the last ordinary value


def question(waves: Waves, real: Collection[float], among: ArrayLike = ()) -> None:
    """Stop at a likely code, unless it is said to be `real` or is `among` trusted values."""
    for role, values in waves.values.items():
        present = values[~np.isnan(values)]
        for code in _suspects(present, among):
            if code not in real:
                raise Refusal(
                    f"{waves.name(role)} holds {code:.0f} in "
                    f"{(present == code).sum()} case(s), far outside its other values. Does it "
                    f"mean missing? If so, pass --missing {code:.0f}; if not, --keep {code:.0f}."
                )


def _suspects(values: Floats, among: ArrayLike) -> list[float]:
    whole = np.unique(values[values % 1 == 0])
    codes = [float(value) for value in whole if _CODE.fullmatch(f"{value:.0f}")]
    ordinary = np.append(values[~np.isin(values, codes)], among)
    if not len(ordinary):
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
