"""A least-squares fit to all cases, with the jackknife over cases or clusters (HC3 or CR3)."""

from collections.abc import Callable

import numpy as np

from twowave.core.arguments import Floats
from twowave.core.bounds import Bounds
from twowave.core.cases import Cases
from twowave.core.fits.least_squares import FRAGILE, LeastSquares
from twowave.core.protocol import Estimate

MANY_CLUSTERS = 1000  # past which a cluster moves the fit as its cases would, one by one


class Coefficients:
    """`parts` gives what is known of some cases' mean, and the terms whose sum is the rest."""

    odds = False

    def __init__(
        self, cases: Cases, bounds: Bounds, parts: Callable[[Cases], tuple[Floats, dict]]
    ) -> None:
        self.log, self.parts = bounds.log, parts
        known, terms = parts(cases)
        self.names = ["intercept", *terms]
        design = np.array(list(terms.values()), np.float64).reshape(-1, len(cases))
        fit = LeastSquares(design, bounds.on_scale(cases.followup) - known)
        to_terms = np.zeros((len(self.names), len(fit.span)))
        to_terms[0] = [len(cases) ** -0.5, *-(fit.rotation @ (fit.origin + fit.centre))[:, 0]]
        to_terms[1:, 1:] = fit.rotation.T
        self.values = to_terms @ (fit.span @ fit.target)
        self.moves = to_terms @ _moves(fit, cases)

    def terms(self) -> dict[str, Estimate]:
        return dict(zip(self.names, map(Estimate, self.values, self.moves), strict=True))

    def mean(self, new: Cases) -> Estimate:
        known, terms = self.parts(new)
        typical = np.array([1, *(term.mean() for term in terms.values())])
        return Estimate(known.mean() + typical @ self.values, typical @ self.moves)


def _moves(fit: LeastSquares, cases: Cases) -> Floats:
    """Without unit g, the weights on an orthonormal basis Q move by -(I - Q_g Q_g')⁻¹ Q_g e_g."""
    units, basis = cases.units, fit.span
    if cases.clusters is None or units.max() >= MANY_CLUSTERS:
        left_out = fit.errors / np.maximum(fit.free, FRAGILE)
        return -np.array([np.bincount(units, row * left_out) for row in basis], np.float64)
    moves = []
    for members in np.split(units.argsort(kind="stable"), np.bincount(units).cumsum()[:-1]):
        own = basis[:, members]
        rest = np.eye(len(basis)) - own @ own.T
        moves.append(-np.linalg.lstsq(rest, own @ fit.errors[members], rcond=1e-9)[0])
    return np.transpose(moves)
