"""How often each interval is right, on simulated cohorts:  python -m bench.verdicts [PART ...]

The parts are least_squares, gains and ordinal.
"""

import itertools
import sys
from dataclasses import astuple, replace

import joblib
import numpy as np

from bench.timing import heading, row
from bench.worlds import Scale, World
from twowave import Linear
from twowave.core import Contrasts, Rule
from twowave.core.cases import gather
from twowave.core.evaluation import Evaluation
from twowave.core.intervals.refitting import Pair

COHORTS, RESAMPLES, SEED = 1000, 999, 2027
HEADLINES = [World("plain", "normal", n, r) for n, r in [(200, 0.3), (60, 0.3), (20, 0.6)]]


def shares(ends, truth):
    """How often the intervals name the wrong winner, cover the truth, and name the right one."""
    low, high = np.transpose(ends)
    right, wrong = (low > 0, high < 0) if truth > 0 else (high < 0, low > 0)
    return 100 * np.mean([wrong, (low <= truth) & (truth <= high), right], axis=-1).T


def rates(world, cohorts=COHORTS, resamples=RESAMPLES):
    """For refitted, then widened. The truth is the mean difference over 4 times as many cohorts."""
    random, means, ends = np.random.default_rng([SEED, world.n, int(1000 * world.r)]), [], []
    for turn in range(4 * cohorts):
        evaluation, pair = world.draw(random)
        means.append(pair.differences(evaluation).mean())
        if turn < cohorts:
            rule = Rule(turn, resamples, groups=2000 if world.folds else None)
            found = Contrasts(evaluation, [pair], rule)
            ends.append([(c.low, c.high) for c in (*found.at(), *found.fixed.at(0.95))])
    return shares(ends, np.mean(means))


def validation_rates(world, cohorts=COHORTS, resamples=RESAMPLES):
    """Forecasts fitted once to 100 cases, then judged on fresh cohorts of the world's size."""
    random, pair = np.random.default_rng(SEED), Pair(Linear(0), Linear(), world.score)
    x, y, _, bounds, _ = world.waves(random, 100)
    fitted = gather(x, y, bounds)
    shifted = replace(world, r=world.r / 2)  # the relation halves, so the two nearly tie

    def evaluation(n):
        x, y, _, bounds, options = shifted.waves(random, n)
        return Evaluation(gather(x, y, bounds, **options), fitted_to=fitted)

    truth = np.mean([pair.differences(evaluation(world.n)).mean() for _ in range(8 * cohorts)])
    found = [
        Contrasts(evaluation(world.n), [pair], Rule(k, resamples)).at() for k in range(cohorts)
    ]
    return shares([[(c.low, c.high)] * 2 for (c,) in found], truth)


def one_wild_value():
    """Each follow-up of a cohort in which linear wins is, in turn, typed 100 times too large."""
    x, y, _, bounds, _ = World("plain", "normal", 40, 0.8).waves(np.random.default_rng(SEED))
    pair, wrong = Pair(Linear(0), Linear()), np.zeros(2, int)
    for case in range(40):
        typed = (y + 5) * np.where(np.arange(40) == case, 100, 1)
        found = Contrasts(Evaluation(gather(x, typed, bounds)), [pair], Rule(1, 2000))
        wrong += [c.verdict == "first_better" for c in (*found.at(), *found.fixed.at(0.95))]
    return wrong


def cells(kind, shapes, sizes, strengths=(), ties=(0.8, 1.25), **options):
    """At each strength, and on either side of the tie, which normal theory puts at r² = k / n."""
    k = options.get("k", 1) if kind == "covariates" else 1
    for shape, n in itertools.product(shapes, sizes):
        near = [round(factor * (k / (n + k)) ** 0.5, 3) for factor in ties]
        yield from (World(kind, shape, n, r, **options) for r in [*near, *strengths])


def grid():
    old, sizes = ("normal", "gamma", "lognormal"), (20, 60, 200)
    return {
        "raw − linear": [*cells("plain", old, sizes, (0, 0.15, 0.3, 0.6, 0.9), ties=())],
        "either side of the tie": [*cells("plain", old, sizes, ties=(0.9, 1.2))],
        "unseen distributions": [
            *cells("plain", ("uniform", "Laplace", "exponential", "t5"), (20, 60), (0.5,), (0.95,))
        ],
        "spread grows": [*cells("growing spread", ["normal"], sizes, (0.5,), (1.2, 1.6))],
        "additive − linear": [*cells("slope near 1", ["normal", "t5"], (60,), (0, 0.4))],
        "1, 4 and 10 covariates": [
            cell
            for k in (1, 4, 10)
            for shape, n in [("normal", 60), ("exponential", 120)]
            for cell in cells("covariates", [shape], [n], (0, 0.55), (0.95, 1.2), k=k)
        ],
        "6 to 20 clusters": [
            cell
            for k, n in [(6, 30), (20, 100)]
            for cell in cells("clusters", ["normal"], [n], (0, 0.6), (1.2,), k=k)
        ],
        "floor, and Likert": [
            *cells("floor", ["normal"], (20, 60), (0.5,), (1.1,)),
            *cells("Likert", ["normal"], (20, 60), (0.5,), (1.1, 1.8)),
        ],
        "log scale": [*cells("log scale", ["normal"], (20, 60), (0.5,), (0.95, 1.3))],
        "absolute error": [*cells("plain", old[:2], (60,), (0, 0.5), score="absolute_error")],
        "interval score": [*cells("plain", old[:2], (60,), (0, 0.5), score="interval_score")],
        "folds and groups": [
            *cells("plain", ["normal", "exponential"], (4200,), (0.065,), (0.9,), folds=20),
            *cells("covariates", ["normal"], (4200,), (0.1,), (0.95,), k=4, folds=20),
        ],
    }


def triple(found):
    return "{:.1f} / {:.0f} / {:.0f}".format(*found)


def summarise(name, worlds, found):
    new, old = np.transpose(found, (1, 2, 0))
    small = np.array([world.n < 60 for world in worlds])
    worst = [f"{new[1][among].min():.0f}" if among.any() else "" for among in (~small, small)]
    power = f"{new[2].mean():.0f} ({old[2].mean():.0f})"
    wrong = f"{new[0].max():.1f} ({old[0].max():.1f})"
    row(name, len(worlds), wrong, *worst, power, f"{(new[2] - old[2]).min():+.0f}")


def least_squares(parallel):
    heading("% wrong winner / coverage / right winner", "cell", "refitted", "widened")
    found = parallel(joblib.delayed(rates)(world, 4 * COHORTS) for world in HEADLINES)
    for world, pair in zip(HEADLINES, found, strict=True):
        row(f"normal, n = {world.n}, r = {world.r}", *map(triple, pair))
    row("one wild value: wrong of 40", *one_wild_value())

    heading("Every cell", "cell", "refitted", "widened")
    validations = [
        World("plain", shape, n, 0.6) for shape in ("normal", "t5", "lognormal") for n in (20, 200)
    ]
    families = [(name, rates, worlds) for name, worlds in grid().items()]
    done = []
    for name, measure, worlds in [*families, ("validation", validation_rates, validations)]:
        done.append((name, worlds, list(parallel(map(joblib.delayed(measure), worlds)))))
        for world, pair in zip(worlds, done[-1][2], strict=True):
            row(" ".join(map(str, astuple(world))), *map(triple, pair))
    columns = "wrong, worst", "coverage, n ≥ 60", "coverage, n < 60", "right, mean", "worst change"
    heading("By family, in % (widened)", "family", "cells", *columns)
    for family in done:
        summarise(*family)


def errors(world, cohorts=500, resamples=199, fixed=False):
    """The true gain, and in % of cohorts: wrong winner, right winner, coverage, the gain's
    coverage, and the findings `above` and `below` where the margin is the true gain.

    If `fixed`, both forecasts are fitted once, to 100 other cases.
    """
    random = np.random.default_rng([SEED, world.n, int(1000 * world.r)])
    earlier, means, ends = world.cases(random, 100) if fixed else None, [], []
    for turn in range(2 * cohorts):
        evaluation, pair = world.draw(random)
        evaluation = replace(evaluation, fitted_to=earlier)
        means.append(np.mean(pair.scores(evaluation), axis=1))
        if turn < cohorts:
            rule = Rule(turn, resamples, groups=2000 if world.n > 4000 else None)
            (found,) = Contrasts(evaluation, [pair], rule).at()
            ends.append([found.low, found.high, found.gains["gain_low"], found.gains["gain_high"]])
    (first, second), ends = np.mean(means, axis=0), np.array(ends, float)
    wrong, covered, right = shares(ends[:, :2], first - second)
    gain = 1 - second / first
    above, below = 100 * np.mean([ends[:, 2] > gain, ends[:, 3] < gain], axis=1)
    return 100 * gain, wrong, right, covered, 100 - above - below, above, below


def each_cell(parallel, title, worlds, **options):
    names = "true gain", "wrong", "right", "coverage", "of the gain", "above", "below"
    heading(f"{title}, in %", "cell", *names)
    found = parallel(joblib.delayed(errors)(world, **options) for world in worlds)
    for world, figures in zip(worlds, found, strict=True):
        row(" ".join(map(str, astuple(world))), *(f"{figure:.1f}" for figure in figures))


def gains(parallel):
    sizes = [(20, 0.6), (60, 0.3), (60, 0.9), (200, 0.3)]
    worlds = [
        *(World("plain", shape, n, r) for shape in ("normal", "lognormal") for n, r in sizes),
        World("growing spread", "normal", 60, 0.7),
        World("clusters", "normal", 100, 0.6, k=10),
        World("covariates", "exponential", 120, 0.5, k=4),
        World("log scale", "normal", 60, 0.8),
        World("plain", "gamma", 60, 0.6, score="absolute_error"),
        World("plain", "gamma", 60, 0.6, score="interval_score"),
    ]
    each_cell(parallel, "Least squares", worlds, cohorts=COHORTS)


def scales(measure, n, *strengths, **options):
    return [Scale(measure, n, r, **options) for r in strengths]


def ordinal(parallel):
    """Where a cell has two strengths, the first is next to the tie."""
    families = {
        "raw − ordinal": [
            *scales("three points", 60, 0.16, 0.8),
            *scales("five points", 20, 0.22, 0.7),
            *scales("counts", 60, 0.13, 0.6, folds=5),
        ],
        "rare outcomes": [
            *scales("16% yes", 60, 0.28, 0.7),
            *scales("5% yes", 200, 0.3, 0.7),
            *scales("5% yes", 60, 0.55),
        ],
        "close agreement": [*scales("yes/no", 20, 0.975), *scales("yes/no", 60, 0.988)],
        "covariates and groups": [
            *scales("yes/no", 100, 0.17, 0.6, first="ordinal", k=3, folds=5),
            *scales("five points", 100, 0.23, 0.5, k=4, folds=5),
            *scales("three points", 120, 0.21, first="ordinal", groups=3, folds=5),
        ],
        "clusters": [
            *scales("yes/no", 120, 0.17, 0.6, clusters=8),
            *scales("five points", 400, 0.08, 0.4, clusters=20, folds=5),
            *scales("five points", 300, 0.24, clusters=10, k=3),
        ],
        "4,200 cases": scales("16% yes", 4200, 0.032, folds=5),
        "against least squares": [
            Scale("yes/no", 60, 0.3, "linear"),
            Scale("normal", 60, 0.6, "linear", folds=5),
            Scale("costs", 100, 0.5, "linear", k=2, folds=5),
        ],
        "other scores": [
            Scale(measure, n, r, score=score, folds=folds)
            for score in ("absolute_error", "interval_score")
            for measure, n, r, folds in [("16% yes", 60, 0.4, None), ("five points", 100, 0.6, 5)]
        ],
    }
    headlines = [*scales("yes/no", 200, 0.1, 0.4), *scales("five points", 200, 0.065, 0.3)]
    each_cell(parallel, "200 cases", headlines, cohorts=COHORTS)
    for name, worlds in families.items():
        each_cell(parallel, name, worlds)
    fixed = [Scale("16% yes", 60, 0.4), Scale("yes/no", 200, 0.3), Scale("counts", 60, 0.3)]
    each_cell(parallel, "validation", fixed, fixed=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (least_squares, gains, ordinal)}
    for name in sys.argv[1:] or parts:
        parts[name](joblib.Parallel(-1, return_as="generator"))
