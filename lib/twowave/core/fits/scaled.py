"""Both waves on the scale where slopes apply, and a follow-up carried to a new baseline."""

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.bounds import Bounds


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
