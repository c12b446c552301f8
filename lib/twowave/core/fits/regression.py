"""The general rule, y_j + m(z_i) - m(z_j), for any least-squares m and any spread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.blocks import by_rows
from twowave.core.cases import Cases, Column
from twowave.core.fits.least_squares import LeastSquares, PairResiduals
from twowave.core.fits.scaled import Scaled
from twowave.core.fits.shifted import Shifted
from twowave.core.fits.spread import Spread
from twowave.core.protocol import Fitted, Scorable, summary
from twowave.core.scores import Distributions


@dataclass(frozen=True)
class Terms:
    """What m is made of, for some cases, on the working scale."""

    known: Floats  # the part that is not fitted: a fixed slope, or a supplied prediction
    design: Floats  # a row for each fitted term
    spread: Column | None


class Regression(Fitted):
    """m fitted to `cases`. `terms` gives the terms of any cases on the working scale."""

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


class WeightedRefit:
    """A regression fitted again under case weights, and forecasting those same cases."""

    def __init__(self, model: Regression) -> None:
        self.model, self.fit, self.coefficients = model, model.fit, model.coefficients
        self.left_out = model.fit.left_out

    def __call__(self, weights: Floats) -> Shifted:
        errors = self.fit.errors[None]
        if self.coefficients:  # an intercept alone cancels between centre and errors
            errors = self.fit.reweighted(weights)
        centre = self.model.scaled.v - errors
        sizes = self.model.spread.fit(errors, weights) if self.model.spread else 1.0
        found = Distributions.weighted(errors / sizes, weights, keep_order=True)
        return Shifted(self.model.scaled, found, centre, sizes)

    def pull(self, score: Callable[[Scorable], Floats]) -> Floats:
        """Without case i the fit moves by -h_ji r_i at each j. Times the score's gradient."""
        errors, scaled = self.fit.errors, self.model.scaled
        step = 0.1 * np.abs(errors).mean()
        if not (len(self.fit.basis) and step):
            return np.zeros(len(errors))
        ordered, centre = Distributions(np.sort(errors)[None]), scaled.v - errors
        up, down = (score(Shifted(scaled, ordered, centre + move)) for move in (step, -step))
        gradient = self.fit.basis @ (up - down) / (2 * step * len(errors))
        return -(gradient @ self.fit.basis) * self.fit.left_out
