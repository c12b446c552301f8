"""How wide each case's errors are: the s that rescales them. docs/forecasts.md gives its steps."""

from typing import Any

import numpy as np
import pandas as pd

from twowave.core.arguments import Floats, Indices
from twowave.core.cases import Column

LEAST = 0.3  # of the mean root, below which the curve is not followed
LEAST_LINE = 0.25  # likewise, of the mean error


class Spread:
    """s for the cases of one column, under any errors and weights: a row for each fit."""

    def __init__(self, column: Column) -> None:
        self.levels: Floats | None = None
        if isinstance(column, pd.Categorical):
            self.codes: Indices = np.asarray(column.codes, np.intp)
            self.count = len(column.categories)
        else:
            self.levels, self.codes = np.unique(column, return_inverse=True)
            self.count = len(self.levels)

    def fit(self, errors: Floats, weights: Floats, new: Column | None = None) -> Floats:
        """s for each case, and then for each of `new`. A case of weight 0 has no say in it."""
        cases = weights.sum(axis=1, keepdims=True)
        weights = weights / cases
        sizes = np.abs(errors)
        roots = np.sqrt(sizes)
        mean = _dot(roots, weights)
        roots = roots - mean
        weighted = roots * weights
        curve = self._means(weighted, weights, new)
        explained = _dot(curve, weighted)
        noise = (_dot(roots, weighted) - explained) / cases
        trust = np.maximum(1 - _ratio(noise, explained), 0)
        curve *= _ratio(trust, mean)
        curve += 1
        np.square(np.maximum(curve, LEAST, out=curve), out=curve)
        if self.levels is not None:
            values = np.append(self.levels[self.codes], [] if new is None else new)
            curve += _line(values[None], sizes, weights)
        return curve

    def _means(self, weighted: Floats, weights: Floats, new: Column | None) -> Floats:
        mass = self._by_level(weights)
        if self.levels is None:
            codes = self.codes if new is None else np.append(self.codes, pd.Categorical(new).codes)
            return _ratio(self._by_level(weighted), mass)[:, codes]
        # Percentiles less one half, with ties shared. Their weighted mean is then exactly 0.
        reached = mass.cumsum(axis=1) - 0.5
        line = (reached - mass / 2).take(self.codes, axis=1)
        if new is not None:
            steps = np.insert(reached, 0, -0.5, axis=1)
            sides = [steps[:, self.levels.searchsorted(new, side)] for side in ("left", "right")]
            line = np.hstack([line, (sides[0] + sides[1]) / 2])
        bend = line * line
        size = _dot(bend, weights)
        bend -= size + line * _ratio(_dot(bend * line, weights), size, 1e-20)
        bend *= _ratio(_dot(bend, weighted), _dot(bend * bend, weights), 1e-20)
        line *= _ratio(_dot(line, weighted), size, 1e-20)
        line += bend
        return line

    def _by_level(self, values: Floats) -> Floats:
        cells = self.codes + self.count * np.arange(len(values))[:, None]
        sums: Any = np.bincount(cells.ravel(), values.ravel(), len(values) * self.count)
        return sums.reshape(len(values), -1)


def _line(values: Floats, sizes: Floats, weights: Floats) -> Floats:
    """The least-squares line through `sizes`, over their mean."""
    # From the median, so that a column which is constant but for one case is exactly 0 without it.
    values = values - np.median(values[:, : weights.shape[1]])
    values = values - _dot(values, weights)
    weighted = sizes * weights
    slope = _ratio(_dot(values, weighted), _dot(values * values, weights))
    values *= _ratio(slope, weighted.sum(axis=1, keepdims=True))
    values += 1
    return np.maximum(values, LEAST_LINE, out=values)


def _dot(terms: Floats, weights: Floats) -> Floats:
    """Row by row, over the fitted cases, which come first in `terms`."""
    return np.einsum("...j,...j->...", terms[:, : weights.shape[1]], weights)[:, None]


def _ratio(above: Floats, below: Floats, least: float = 0) -> Floats:
    return np.divide(above, below, out=np.zeros_like(above), where=below > least)
