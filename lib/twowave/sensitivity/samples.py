"""Cases that are cheap to score again and again: a sample of them, in a few folds."""

from dataclasses import replace

import numpy as np
import pandas as pd

from twowave.core.cases import Cases

FOLDS, FEW_CASES, FEWEST_CLUSTERS = 10, 200, 20


def generator(seed: int, question: int) -> np.random.RandomState:
    """A stream for each question. NumPy keeps this generator the same in every version."""
    return np.random.RandomState([question, abs(seed) % 2**32])


def at_most(cases: Cases, most: int) -> Cases:
    """A random sample, of whole clusters unless that would leave too few of them."""
    if len(cases) <= most:
        return cases
    many = (cases.units.max() + 1) * most / len(cases) >= FEWEST_CLUSTERS
    units = cases.units if many else cases.rows
    turns = generator(cases.seed, 0).permutation(units.max() + 1)[units]
    return cases.take(np.sort(turns.argsort(kind="stable")[:most]))


def in_folds(cases: Cases) -> Cases:
    return replace(cases.in_folds(FOLDS), shifted=True)


def fittable(cases: Cases) -> Cases:
    """Without any category of which fewer than two cases lie outside some fold."""
    categories = {k: c for k, c in cases.columns.items() if isinstance(c, pd.Categorical)}
    kept = np.ones(len(cases), bool)
    for column in categories.values():
        counts = np.zeros((len(column.categories), cases.fold.max() + 1), int)
        np.add.at(counts, (column.codes, cases.fold), 1)
        kept &= (counts.sum(axis=1) - counts.max(axis=1) >= 2)[column.codes]
    cases = cases.take(np.flatnonzero(kept))
    used = {k: c[kept].remove_unused_categories() for k, c in categories.items()}
    return replace(cases, columns={**cases.columns, **used})
