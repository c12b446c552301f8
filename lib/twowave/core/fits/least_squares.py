"""Least squares with any one or two cases left out, from one fit and its hat matrix.

With hat matrix h, residuals e and a = 1 - diag(h), leaving out a set S turns its residuals into
(I - h_SS)⁻¹ e_S. For one case that is e_j / a_j. For two, with d = a_i a_j - h_ij²,

    r_i = (a_j e_i + h_ij e_j) / d        r_j = (h_ij e_i + a_i e_j) / d.

Where a or d is nearly 0 these lose their digits, so those few cases are refitted from scratch.
"""

from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy import linalg, sparse

from twowave.core.arguments import Floats, Indices
from twowave.errors import Refusal

COLLINEAR = 1e-13  # an eigenvalue this far below the largest is rounding
FRAGILE = 1e-4  # the a or d under which a case is refitted
RIDGE = 1e-9
SPARSE = 0.2  # the share of a design that is not 0, under which its zeros are worth skipping


class LeastSquares:
    """`target` on an intercept and `design`, which has a row for each term.

    A term that is constant gets no weight, and collinear terms share theirs.
    """

    def __init__(self, design: Floats, target: Floats) -> None:
        self.design, self.target = design, target
        n = len(target)
        # Subtracting a member first makes equal values exactly 0 and removes a large offset.
        self.origin = design[:, :1]
        centred = design - self.origin
        self.centre = centred.sum(axis=1, keepdims=True) / n
        centred -= self.centre
        self.rotation, self.blind = _whitening(centred)
        self.basis = self.rotation @ centred  # orthonormal rows
        self.mean = target.sum() / n
        self.errors = target - self.mean
        self.weights = self.basis @ self.errors
        self.errors -= self.weights @ self.basis
        self.free = 1 - 1 / n - np.einsum("kj,kj->j", self.basis, self.basis)

    def place(self, design: Floats) -> Floats:
        """New cases in the basis of the fit."""
        centred = design - self.origin - self.centre
        if (np.abs(self.blind @ centred) > 1e-5).any():
            raise Refusal(
                "A forecast cannot be fitted: its columns are collinear in the fitted cases, but "
                "not in a case to be forecast. Merge its smallest groups, or drop a column."
            )
        return self.rotation @ centred

    def at(self, design: Floats) -> Floats:
        return self.mean + self.weights @ self.place(design)

    @cached_property
    def left_out(self) -> Floats:
        """Each case's residual from the fit without it."""
        residuals = self.errors / np.maximum(self.free, FRAGILE)
        for case, fit in self._fragile.items():
            residuals[case] = self.target[case] - fit.at(self.design[:, [case]])[0]
        return residuals

    def at_without_each(self, design: Floats) -> Floats:
        """A row for each new case, and a column for the fit without each fitted case."""
        placed = self.place(design)
        found = placed.T @ self.basis
        found += 1 / len(self.target)
        found *= -self.left_out
        found += (self.mean + self.weights @ placed)[:, None]
        for case, fit in self._fragile.items():
            found[:, case] = fit.at(design)
        return found

    def reweighted(self, weights: Floats) -> Floats:
        """Every case's error, from a fit under each row of weights."""
        # The ridge keeps the full fit's value for a term that these weights cannot see.
        if len(weights) > 1 and self._sparse:
            terms, products = self._sparse
            gram = (products @ (weights + RIDGE).T).T.reshape(-1, len(terms), len(terms))
            moments = ((weights * self.errors) @ terms.T)[..., None]
        else:
            terms = self.span
            weighted = weights[:, None] * terms
            gram = weighted @ terms.T + RIDGE * np.eye(len(terms))
            moments = weighted @ self.errors[:, None]
        return self.errors - np.linalg.solve(gram, moments)[..., 0] @ terms

    @cached_property
    def span(self) -> Floats:
        """The basis, with the intercept."""
        n = len(self.target)
        return np.vstack([np.full(n, n**-0.5), self.basis])

    def without(self, case: int) -> LeastSquares:
        return LeastSquares(np.delete(self.design, case, axis=1), np.delete(self.target, case))

    @cached_property
    def _fragile(self) -> dict[int, LeastSquares]:
        return {int(j): self.without(int(j)) for j in np.flatnonzero(self.free < FRAGILE)}

    @cached_property
    def _sparse(self) -> tuple[Floats, Any] | None:
        """With many categories: terms of the same span that are mostly 0, and their products."""
        terms = self.design - np.median(self.design, axis=1, keepdims=True)
        terms = np.vstack([np.ones(len(self.target)), terms[terms.any(axis=1)]])
        if np.count_nonzero(terms) > SPARSE * terms.size:
            return None
        terms /= np.linalg.norm(terms, axis=1, keepdims=True)
        _, independent_first = linalg.qr(self.span @ terms.T, mode="r", pivoting=True)
        terms = terms[independent_first[: len(self.span)]]
        rows, (first, second) = sparse.csr_array(terms), np.indices((len(terms), len(terms)))
        return terms, rows[first.ravel()] * rows[second.ravel()]


class PairResiduals:
    """r_i and r_j, for any rows i and every column j. Where i is j they have no meaning."""

    def __init__(self, fit: LeastSquares) -> None:
        self.fit = fit
        # d is at least a_i + a_j - 1, so only a case with much leverage can make it small.
        suspects = np.flatnonzero(fit.free < 0.55)
        _, d = self._hat(suspects)
        self.apart = {int(k): self._refitted(int(k)) for k in suspects[d.min(axis=1) < FRAGILE]}

    def rows(self, rows: Indices) -> tuple[Floats, Floats]:
        e, a = self.fit.errors, self.fit.free
        hat, d = self._hat(rows)
        own = hat * e
        own += e[rows, None] * a
        hat *= e[rows, None]
        hat += a[rows, None] * e
        with np.errstate(divide="ignore", invalid="ignore"):  # cases apart, replaced below
            own /= d
            hat /= d
        other = hat
        for case, (its, theirs) in self.apart.items():
            own[:, case], other[:, case] = theirs[rows], its[rows]
            own[rows == case], other[rows == case] = its, theirs
        return own, other

    def _hat(self, rows: Indices) -> tuple[Floats, Floats]:
        hat = self.fit.span[:, rows].T @ self.fit.span
        d = self.fit.free[rows, None] * self.fit.free
        d -= hat * hat
        d[np.arange(len(rows)), rows] = 1
        return hat, d

    def _refitted(self, case: int) -> tuple[Floats, Floats]:
        fit = self.fit.without(case)
        its = self.fit.target[case] - fit.at_without_each(self.fit.design[:, [case]])[0]
        return np.insert(its, case, 0), np.insert(fit.left_out, case, 0)


def _whitening(centred: Floats) -> tuple[Floats, Floats]:
    """A map to orthonormal terms, and the directions that the fit cannot see."""
    gram = centred @ centred.T
    size = np.sqrt(gram.diagonal())
    inverse = np.divide(1, size, out=np.zeros_like(size), where=size > 0)
    values, vectors = np.linalg.eigh(gram * inverse * inverse[:, None])
    seen = values > COLLINEAR * values.max(initial=1)
    directions = vectors.T * inverse
    rotation = directions[seen] / np.sqrt(values[seen, None])
    if values[seen].min(initial=1) < 1e-4:  # squaring lost digits; a second pass wins them back
        rotation = _whitening(rotation @ centred)[0] @ rotation
    return rotation, directions[~seen]
