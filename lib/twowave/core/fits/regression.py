"""The general rule, y_j + m(z_i) - m(z_j), for any least-squares m and any spread."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.blocks import by_rows
from twowave.core.bounds import Bounds, Scaled
from twowave.core.cases import Cases, Column
from twowave.core.fits.least_squares import FRAGILE, LeastSquares, PairResiduals
from twowave.core.fits.shifted import Shifted
from twowave.core.fits.spread import Spread
from twowave.core.protocol import Estimate, Fitted, Scorable, summary
from twowave.core.scores import Distributions

MANY_CLUSTERS = 1000  # past which a cluster moves the fit as its cases would, one by one


class Terms(NamedTuple):
    """What m is made of, for some cases, on the working scale."""

    known: Floats  # the part that is not fitted: a fixed slope, or a supplied prediction
    design: Floats  # a row for each fitted term
    spread: Column | None


class Regression(Fitted):
    """m fitted to `cases`, and its own `Refit`. `terms` gives the terms of any cases."""

    def __init__(
        self, scaled: Scaled, cases: Cases, terms: Callable[[Scaled, Cases], Terms]
    ) -> None:
        self.scaled, self.terms, self.shifted = scaled, terms, cases.shifted
        own = terms(scaled, cases)
        self.fit = LeastSquares(own.design, scaled.v - own.known)
        self.spread = None if own.spread is None else Spread(own.spread)
        self.width = 1 if self.shifted else len(scaled)
        self.coefficients = len(self.fit.basis) + (self.spread is not None)

    def __call__(self, new: Cases) -> Floats:
        terms = self.terms(self.scaled, new)
        if self.shifted:
            centres = self.fit.at(terms.design)[:, None]
        else:
            centres = self.fit.at_without_each(terms.design)
        errors, stretch = self._standardised(terms)
        return self.scaled.off_scale(centres + terms.known[:, None] + stretch[:, None] * errors)

    def distributions(self, new: Cases) -> Scorable:
        if not self.shifted:
            return super().distributions(new)
        terms = self.terms(self.scaled, new)
        errors, stretch = self._standardised(terms)
        centre = terms.known + self.fit.at(terms.design)
        return Shifted(self.scaled, Distributions(np.sort(errors)[None]), centre, stretch)

    def held_out(self, probabilities: Sequence[float]) -> list[Floats]:
        """Leave-one-out, with no refit: the value from case j is y_i - r_i + r_j."""
        work = partial(self._held_out_block, PairResiduals(self.fit), probabilities)
        return list(by_rows(work, len(self.scaled), len(self.scaled), "Forecasts"))

    def left_out(self) -> Floats:
        return self.fit.left_out

    def reweighted(self, weights: Floats) -> Shifted:
        """Fitted again under each row of weights, and forecasting those same cases."""
        errors = self.fit.errors[None]
        if self.coefficients:  # an intercept alone cancels between centre and errors
            errors = self.fit.reweighted(weights)
        centre = self.scaled.v - errors
        sizes = self.spread.fit(errors, weights) if self.spread else 1.0
        found = Distributions.weighted(errors / sizes, weights)
        return Shifted(self.scaled, found, centre, sizes)

    def pull(self, score: Callable[[Scorable], Floats]) -> Floats:
        """Without case i the fit moves by -h_ji r_i at each j. Times the score's gradient."""
        errors, scaled = self.fit.errors, self.scaled
        step = 0.1 * np.abs(errors).mean()
        if not (len(self.fit.basis) and step):
            return np.zeros(len(errors))
        ordered, centre = Distributions(np.sort(errors)[None]), scaled.v - errors
        up, down = (score(Shifted(scaled, ordered, centre + move)) for move in (step, -step))
        gradient = self.fit.basis @ (up - down) / (2 * step * len(errors))
        return -(gradient @ self.fit.basis) * self.fit.left_out

    def _held_out_block(
        self, pairs: PairResiduals, probabilities: Sequence[float], rows: Indices
    ) -> Floats:
        own, steps = pairs.rows(rows)
        itself = np.arange(len(rows)), rows
        if self.spread:
            weights = np.ones_like(steps)
            weights[itself] = 0
            sizes = self.spread.fit(steps, weights)
            steps /= sizes
            steps *= sizes[itself][:, None]
        steps -= own
        observed = self.scaled.y[rows]
        values = self.scaled.bounds.clip(self.scaled.shifted(observed[:, None], steps))
        values[itself] = np.inf
        values.sort(axis=1)
        return summary(probabilities, Distributions(values[:, :-1]), observed)

    def _standardised(self, new: Terms) -> tuple[Floats, Floats]:
        """The fitted cases' errors over their s, and the s of the new cases."""
        errors = self.fit.left_out
        if not self.spread:
            return errors, np.ones(len(new.known))
        sizes = self.spread.fit(errors[None], np.ones((1, len(errors))), new.spread)[0]
        return errors / sizes[: len(errors)], sizes[len(errors) :]


class Coefficients:
    """m as a reader would use it, with the jackknife over cases or clusters (HC3 or CR3).

    `parts` gives what is known of some cases' mean, and the terms whose sum is the rest.
    """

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
        return {name: Estimate(self.values[k], self.moves[k]) for k, name in enumerate(self.names)}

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
