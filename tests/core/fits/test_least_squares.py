import numpy as np
import pytest

from twowave.core.fits.least_squares import LeastSquares


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize(("levels", "nested"), [(3, False), (40, False), (60, True)])
def test_a_reweighted_fit_is_weighted_least_squares(levels, nested, offset):
    random = np.random.default_rng(levels)
    site, (x, y) = np.arange(240) % levels, random.normal(size=(2, 240))
    regions = [site % 3 == 1, site % 3 == 2, np.ones(240)] if nested else []
    dummies = [*(site == level for level in range(1, levels)), *regions]
    weights = random.poisson(1.0, (4, 240)).astype(float)
    weights[0, site == 1] = 0
    fit = LeastSquares(np.array([*dummies, x + offset]), y)
    found, design = fit.reweighted(weights), np.array([np.ones(240), *dummies, x]).T
    for errors, row in zip(found, weights, strict=True):
        slopes = np.linalg.lstsq(design * row[:, None] ** 0.5, y * row**0.5)[0]
        assert errors[row > 0] == pytest.approx((y - design @ slopes)[row > 0], abs=1e-5)
        # One row at a time takes the dense route, also for a category that the weights miss.
        assert errors == pytest.approx(fit.reweighted(row[None])[0], abs=1e-5)
