"""The one family of forecasts: carry each other case's follow-up to a new baseline."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats, Indices, number, paired
from twowave.errors import Refusal

SCALES = ("identity", "log")


class Bounds:
    """The values that a measure can take, and the scale on which slopes apply to it."""

    def __init__(
        self,
        *,
        floor: float | None = None,
        ceiling: float | None = None,
        scale: str = "identity",
        offset: float = 0.0,
    ) -> None:
        self.floor = -math.inf if floor is None else number(floor, "floor")
        self.ceiling = math.inf if ceiling is None else number(ceiling, "ceiling")
        self.offset = number(offset, "offset")
        self.log = scale == "log"
        if self.floor >= self.ceiling:
            raise Refusal(f"The floor ({floor}) must be below the ceiling ({ceiling}).")
        if scale not in SCALES:
            raise Refusal(f"scale must be 'identity' or 'log', not {scale!r}.")
        if self.offset and not self.log:
            raise Refusal("An offset applies only to the log scale.")

    def admit(self, values: Floats, name: Callable[[int], str]) -> None:
        """Refuse values that are ruled out, calling each by `name(position)`. NaN passes."""
        rules = [
            (values < self.floor, f"below the floor of {self.floor:.15g}"),
            (values > self.ceiling, f"above the ceiling of {self.ceiling:.15g}"),
        ]
        if self.log:
            need = "but the log scale needs values above 0. Declare a larger offset to add to each"
            rules.append((values + self.offset <= 0, need))
        for broken, why in rules:
            if broken.any():
                position = int(broken.argmax())
                raise Refusal(f"{name(position)} is {values[position]:.15g}, {why}.")


class Family(Bounds):
    """A cohort within its bounds.

    `x` and `y` are the measurements. `u` and `v` are the same on the scale where slopes apply.
    """

    def __init__(self, baseline: ArrayLike, followup: ArrayLike, **bounds: Any) -> None:
        super().__init__(**bounds)
        self.x, self.y = paired(baseline, followup, ("baseline", "followup"))
        self.admit(self.x, "baseline[{}]".format)
        self.admit(self.y, "followup[{}]".format)
        self.u, self.v = self.on_scale(self.x), self.on_scale(self.y)

    def __len__(self) -> int:
        return len(self.x)

    def on_scale(self, values: Floats) -> Floats:
        if not self.log:
            return values
        # The logarithm of a ratio has the same rounding in every unit.
        return np.log((values + self.offset) / (self.x[0] + self.offset))

    def shifted(self, values: Floats | float, step: Floats) -> Floats:
        """`values` moved by `step` on the working scale, without bounds. Overwrites `step`."""
        if self.log:
            with np.errstate(over="ignore"):  # callers refuse a result that is not finite
                np.expm1(step, out=step)
            step *= values + self.offset
        step += values
        return step

    def carry(self, cases: Indices | slice, slopes: Floats | float, to: Floats) -> Floats:
        """clip(y_j + b * (x_i - x_j)) for the `cases` j. `to` is x_i on the working scale."""
        step = to - self.u[cases]
        step *= slopes
        values = self.shifted(self.y[cases], step)
        if self.floor > -math.inf or self.ceiling < math.inf:
            np.clip(values, self.floor, self.ceiling, out=values)
        return values
