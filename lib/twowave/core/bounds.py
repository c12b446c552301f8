"""The values that a measure can take, and the scale on which slopes apply to it."""

import math
from collections.abc import Callable

import numpy as np

from twowave.core.arguments import Floats, Indices, number
from twowave.errors import Refusal

SCALES = ("identity", "log")


class Bounds:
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
        self._limits = {"floor": floor, "ceiling": ceiling}
        if self.floor >= self.ceiling:
            raise Refusal(f"The floor ({floor}) must be below the ceiling ({ceiling}).")
        if scale not in SCALES:
            raise Refusal(f"scale must be 'identity' or 'log', not {scale!r}.")
        if self.offset and not self.log:
            raise Refusal("An offset applies only to the log scale.")

    def rescaled(self, scale: str | None, offset: float | None) -> Bounds:
        """The same floor and ceiling, with whatever a forecast sets for itself."""
        if scale is None and offset is None:
            return self
        scale = scale or SCALES[self.log]
        inherited = self.offset if scale == "log" else 0.0
        return Bounds(**self._limits, scale=scale, offset=inherited if offset is None else offset)

    def admit(self, values: Floats, name: Callable[[int], str], *, limits: bool = True) -> None:
        """Refuse values that are ruled out, calling each by `name(position)`. NaN passes."""
        rules = []
        if limits:
            rules.append((values < self.floor, f"below the floor of {self.floor:.15g}"))
            rules.append((values > self.ceiling, f"above the ceiling of {self.ceiling:.15g}"))
        if self.log:
            need = "but the log scale needs values above 0. Declare a larger offset to add to each"
            rules.append((values + self.offset <= 0, need))
        for broken, why in rules:
            if broken.any():
                position = int(broken.argmax())
                raise Refusal(f"{name(position)} is {values[position]:.15g}, {why}.")

    def on_scale(self, values: Floats) -> Floats:
        return np.log(values + self.offset) if self.log else values

    def clip(self, values: Floats) -> Floats:
        """In place."""
        if self.floor > -math.inf or self.ceiling < math.inf:
            np.clip(values, self.floor, self.ceiling, out=values)
        return values


class Scaled:
    """Measurements `x` and `y`, and the same as `u` and `v` on the scale where slopes apply."""

    def __init__(self, x: Floats, y: Floats, bounds: Bounds) -> None:
        self.x, self.y, self.bounds = x, y, bounds
        self.log = bounds.log
        # The logarithm of a ratio has the same rounding in every unit.
        self.origin = x[0] + bounds.offset
        self.u, self.v = self.on_scale(x), self.on_scale(y)

    def __len__(self) -> int:
        return len(self.x)

    def on_scale(self, values: Floats) -> Floats:
        return np.log((values + self.bounds.offset) / self.origin) if self.log else values

    def off_scale(self, values: Floats) -> Floats:
        """Back in the measure's unit, within its bounds. Overwrites `values`."""
        if self.log:
            with np.errstate(over="ignore"):  # callers refuse a result that is not finite
                np.exp(values, out=values)
            values *= self.origin
            values -= self.bounds.offset
        return self.bounds.clip(values)

    def shifted(self, values: Floats | float, step: Floats) -> Floats:
        """`values` moved by `step` on the working scale, without bounds. Overwrites `step`."""
        if self.log:
            with np.errstate(over="ignore"):
                np.expm1(step, out=step)
            step *= values + self.bounds.offset
        step += values
        return step

    def carry(self, cases: Indices | slice, slopes: Floats | float, to: Floats) -> Floats:
        """clip(y_j + b * (x_i - x_j)) for the `cases` j. `to` is x_i on the working scale."""
        step = to - self.u[cases]
        step *= slopes
        return self.bounds.clip(self.shifted(self.y[cases], step))
