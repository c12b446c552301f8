"""The rules written slowly and literally, to test the fast versions against."""

import math
import random
import statistics
from fractions import Fraction

import numpy as np


def crps(values, observed, weights=None):
    weights = [1] * len(values) if weights is None else weights
    pairs = [(value, weight / sum(weights)) for value, weight in zip(values, weights, strict=True)]
    miss = math.fsum(p * abs(a - observed) for a, p in pairs)
    return miss - math.fsum(p * q * abs(a - b) for a, p in pairs for b, q in pairs) / 2


def quantile(values, p, weights=None):
    weights = [1] * len(values) if weights is None else weights
    reached, needed = 0, Fraction(str(p)) * sum(weights)
    for value, weight in sorted(zip(values, weights, strict=True)):
        reached += weight
        if weight and reached >= needed:
            return value


def prediction(values, level=0.8):
    """The median, then the conformal ends, which are the extremes if the values are too few."""
    ordered = sorted(values)
    rank = min(math.ceil((len(values) + 1) * (1 + Fraction(str(level))) / 2), len(values))
    return [quantile(values, 0.5), ordered[-rank], ordered[rank - 1]]


def slope(x, y):
    """In exact arithmetic."""
    x, y, n = [*map(Fraction, x)], [*map(Fraction, y)], len(x)
    variance = n * sum(a * a for a in x) - sum(x) ** 2
    covariance = n * sum(a * b for a, b in zip(x, y, strict=True)) - sum(x) * sum(y)
    return float(covariance / variance) if variance else 0.0


def without(values, *cases):
    return [float(value) for case, value in enumerate(values) if case not in cases]


def forecast(x, y, name, at, held_out=None, floor=None, ceiling=None, scale="identity", offset=0):
    """The values of the forecast for baseline `at`."""
    forth, back = float, float
    if scale == "log":
        forth, back = (lambda v: math.log(v + offset)), (lambda v: math.exp(v) - offset)
    u, v, values = [*map(forth, x)], [*map(forth, y)], []
    for j in range(len(x)):
        if j != held_out:
            b = {"raw": 0, "additive": 1}.get(name, name)
            if name == "linear":
                b = slope(without(u, held_out, j), without(v, held_out, j))
            value = back(v[j] + b * (forth(at) - u[j]))
            value = value if floor is None else max(value, floor)
            values.append(float(value if ceiling is None else min(value, ceiling)))
    return values


def evaluate(x, y, name, **bounds):
    rows = []
    for i, observed in enumerate(y):
        values = forecast(x, y, name, x[i], i, **bounds)
        lower, median, upper = (quantile(values, p) for p in (0.1, 0.5, 0.9))
        miss = max(lower - observed, observed - upper, 0)
        rows.append(
            {
                "crps": crps(values, observed),
                "median": median,
                "absolute_error": abs(median - observed),
                "lower": lower,
                "upper": upper,
                "covered": miss < 1e-9,
                "width": upper - lower,
                "interval_score": upper - lower + 10 * miss,
            }
        )
    return rows


def resamples(units, seed, count):
    generator = random.Random(seed)
    return [[units[generator.randrange(len(units))] for _ in units] for _ in range(count)]


def tails(values):
    points = statistics.quantiles(values, n=40, method="inclusive")
    return points[0], points[-1]


def mean_and_error(clusters):
    n = sum(map(len, clusters))
    mean = sum(map(sum, clusters)) / n
    return mean, math.hypot(*(sum(c) - mean * len(c) for c in clusters)) / n


def percentile_interval(clusters, seed, count):
    return tails([mean_and_error(drawn)[0] for drawn in resamples(clusters, seed, count)])


def widened_interval(clusters, smaller_score, seed, count):
    """The steps in docs/intervals.md. Each cluster is a list of differences."""
    mean, error = mean_and_error(clusters)
    drawn = [mean_and_error(resample) for resample in resamples(clusters, seed, count)]
    low, high = tails([m for m, _ in drawn])
    t_low, t_high = tails([(m - mean) / e for m, e in drawn])
    means = [*map(statistics.fmean, clusters)]
    below = max(mean - low, min(t_high * error, mean - min(means)))
    above = max(high - mean, min(-t_low * error, max(means) - mean))
    stretch = 1 + 3 / math.sqrt(len(clusters))
    below, above = (below, above * stretch) if mean > 0 else (below * stretch, above)
    cases = [difference for cluster in clusters for difference in cluster]
    worth = min(max(statistics.pvariance(cases) / error**2, len(clusters)), len(cases))
    noise = 3 * smaller_score / worth
    return mean - math.hypot(below, noise), mean + math.hypot(above, noise)


def fitted_at(design, target, kept):
    """Least squares on the `kept` cases, with an intercept, at every case."""
    design = np.column_stack([np.ones(len(target)), design - design[kept].mean(axis=0)])
    size = np.abs(design[kept]).max(axis=0)
    design = design / np.where(size > 0, size, 1)
    return design @ np.linalg.lstsq(design[kept], target[kept], rcond=1e-11)[0]


def spread(errors, column, at):
    """s at the fitted cases and then at `at`, as docs/forecasts.md defines it."""
    roots, every = np.sqrt(np.abs(errors)), np.append(column, at)
    if column.dtype.kind == "U":
        curve = np.array([roots[column == level].mean() for level in every])
    else:
        share = np.array([np.mean(column < v) + np.mean(column == v) / 2 for v in every])
        curve = np.polyval(np.polyfit(share[:-1], roots, 2), share)
    explained, left = np.sum((curve[:-1] - roots.mean()) ** 2), np.mean((roots - curve[:-1]) ** 2)
    trust = max(1 - left / explained, 0)
    sizes = np.maximum(1 + trust * (curve / roots.mean() - 1), 0.3) ** 2
    if column.dtype.kind == "U":
        return sizes
    line = np.polyval(np.polyfit(column, np.abs(errors), 1), every) / np.abs(errors).mean()
    return sizes + np.maximum(line, 0.25)


def general_values(design, known, v, i, fold, spread_by=None, shifted=False):
    """The values for case i on the working scale, from one literal refit for each j."""
    fits = [known + fitted_at(design, v - known, [k for k in fold if k != j]) for j in fold]
    errors = np.array([v[j] - m[j] for j, m in zip(fold, fits, strict=True)])
    if spread_by is not None:
        sizes = spread(errors, spread_by[fold], spread_by[i])
        errors = errors * sizes[-1] / sizes[:-1]
    if shifted:
        return known[i] + fitted_at(design, v - known, fold)[i] + errors
    return np.array([m[i] for m in fits]) + errors
