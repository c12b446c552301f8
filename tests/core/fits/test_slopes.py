import numpy as np
import pytest

from definitions import slope, without
from twowave.core.fits.slopes import PairSlopes, slopes_without_one

X, Y = np.random.default_rng(0).normal(size=(2, 14))
COHORTS = {
    "plain": (X, Y),
    "all equal": (np.full(14, 0.1), Y),
    "equal but one": (np.r_[0.7, [0.1] * 13], Y),
    "equal but two": (np.r_[[0.1] * 12, 0.7, 0.3], Y),
    "equal but two, far apart": (np.r_[[0.1] * 12, 1e7, 0.3], Y),
    "near 1e9": (X + 1e9, Y + 1e9),
    "one huge baseline": (np.r_[1e9, X[1:]], Y),
    "three of falling size": (np.r_[X[3:], 1e12, 1e8, 1e4], Y),
    "one huge follow-up": (X, np.r_[1e12, Y[1:]]),
    "tiny": (X * 1e-9, Y * 1e-9),
    "two pairs": (np.array([0, 0.1, 1e9, 1e9 + 1]), Y[:4]),
    "three cases": (np.array([0.1, 0.1, 0.7]), Y[:3]),
    "two cases": (X[:2], Y[:2]),
}


@pytest.mark.parametrize(("x", "y"), COHORTS.values(), ids=COHORTS)
def test_slopes_equal_exact_refits(x, y):
    """With no absolute tolerance, so a slope of 0 must be exactly 0."""
    cases = np.arange(len(x))
    found, others = PairSlopes(x, y, cases).rows(cases), cases != cases[:, None]
    pairs = np.array([[slope(without(x, i, j), without(y, i, j)) for j in cases] for i in cases])
    np.testing.assert_allclose(found[others], pairs[others], rtol=1e-10)
    singles = [slope(without(x, i), without(y, i)) for i in cases]
    np.testing.assert_allclose(slopes_without_one(x, y), singles, rtol=1e-10)
