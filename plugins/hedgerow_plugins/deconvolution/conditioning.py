"""Each component of a mixture, conditioned on each of a block of measurements.

The matrices are small and many, so arrays have the features first and end in (K, n): components
and examples. The loops run over features, and each operation covers the whole block. That is
several times as fast as LAPACK on each matrix, and no example's rounding depends on another's.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow import Floats
from hedgerow_plugins.deconvolution.limits import truncate
from hedgerow_plugins.deconvolution.measurements import Measurements


class Conditioned:
    """K components N(m, P), each conditioned on n measurements x with noise covariances S.

    Everything follows from T = P + S, through u = T^-1 (x - m) and a root M with M'M = T^-1:

        posterior mean = m + P u        posterior covariance = P - (M P)' (M P)

    A missing cell has an infinite T_jj, which leaves zeros in its part of u and M. A limit starts
    as a missing cell, and then updates both.

    Attributes
    ----------
    log_densities : (K, n), of each measurement under each component. A limit gives a probability.
    """

    def __init__(self, means: Floats, covariances: Floats, seen: Measurements) -> None:
        self._means = np.ascontiguousarray(means.T)[..., None]  # (d, K, 1)
        self._covariances = np.ascontiguousarray(covariances.transpose(1, 2, 0))[..., None]
        self._residuals = np.ascontiguousarray(seen.values.T)[:, None] - self._means
        self._variances = np.ascontiguousarray(seen.variances.T)[:, None]  # (d, 1, n)
        self._factors = np.ascontiguousarray(seen.factors.transpose(1, 2, 0))  # (r, d, n)

        limits = np.zeros((len(self._means), 1)) if seen.limits is None else seen.limits.T
        unseen = np.isinf(self._variances) | (limits != 0)[:, None]
        self._factorize(np.where(unseen, np.inf, self._variances))
        self._whitened = self._solve_lower(self._residuals)
        log_scales = np.log(self._pivots + unseen).sum(axis=0)
        distances = np.einsum("jkn,jkn->kn", self._whitened, self._whitened)
        constants = np.log(2 * np.pi) * (~unseen).sum(axis=0)
        self.log_densities: Floats = log_scales - (distances + constants) / 2
        if limits[-1].any():
            alone = ~limits[:-1].any(axis=0)
            self._apply_last_limit(limits[-1] * alone)
            limits = np.vstack([limits[:-1], limits[-1] * ~alone])
        for j in np.flatnonzero(limits.any(axis=1)):
            self._apply_limit(int(j), limits[j])

    @cached_property
    def slopes(self) -> Floats:
        """u, (d, K, n): the gradient of the log density in m."""
        slopes = np.empty_like(self._whitened)
        for j in reversed(range(len(slopes))):
            known = np.einsum("akn,akn->kn", self._lower[j + 1 :, j], slopes[j + 1 :])
            slopes[j] = (self._whitened[j] - known) * self._pivots[j]
        return slopes

    @cached_property
    def root(self) -> Floats:
        """M, (d, d, K, n). Without limits it is the inverse of T's Cholesky factor."""
        root = np.zeros_like(self._lower)
        for j, pivot in enumerate(self._pivots):
            np.einsum("akn,abkn->bkn", self._lower[j, :j] * -pivot, root[:j, :j], out=root[j, :j])
            root[j, j] = pivot
        return root

    def means(self, features: slice = slice(None)) -> Floats:
        """The posterior means of some features, (features, K, n)."""
        moves: Floats = np.einsum("ajkn,akn->jkn", self._covariances[:, features], self.slopes)
        return self._means[features] + moves

    def variances(self, features: slice = slice(None)) -> Floats:
        """Their posterior variances, (features, K, n)."""
        explained = self._explained(features)
        prior: Floats = np.einsum("jjkn->jkn", self._covariances)[features]
        lost: Floats = np.einsum("ajkn,ajkn->jkn", explained, explained)
        return np.maximum(prior - lost, 0.0)

    def covariances(self) -> Floats:
        """The posterior covariances, (d, d, K, n)."""
        explained = self._explained(slice(None))
        lost: Floats = np.einsum("aikn,ajkn->ijkn", explained, explained)
        return self._covariances - lost

    def _explained(self, features: slice) -> Floats:
        """Columns of M P."""
        columns: Floats = np.einsum("abkn,bjkn->ajkn", self.root, self._covariances[:, features])
        return columns

    def _total(self, j: int, rows: slice) -> Floats:
        """Part of column j of T, without the noise's `variances`."""
        factors = self._factors
        if not len(factors):
            return self._covariances[rows, j]
        noise: Floats = np.einsum("ran,rn->an", factors[:, rows], factors[:, j])
        return self._covariances[rows, j] + noise[:, None]

    def _factorize(self, variances: Floats) -> None:
        """Cholesky's T = L L'. It keeps L below its diagonal, and the diagonal's reciprocals."""
        d = len(variances)
        self._lower = lower = np.empty((d, *self._residuals.shape))
        self._pivots = np.empty(self._residuals.shape)
        for j in range(d):
            column = lower[j:, j]
            np.einsum("abkn,bkn->akn", lower[j:, :j], lower[j, :j], out=column)
            np.subtract(self._total(j, slice(j, None)), column, out=column)
            self._pivots[j] = 1 / np.sqrt(column[0] + variances[j])
            column[1:] *= self._pivots[j]

    def _solve_lower(self, vectors: Floats) -> Floats:
        solution = np.empty(vectors.shape)
        for j, pivot in enumerate(self._pivots):
            known = np.einsum("akn,akn->kn", self._lower[j, :j], solution[:j])
            solution[j] = (vectors[j] - known) * pivot
        return solution

    def _apply_last_limit(self, sides: NDArray[Any]) -> None:
        """`_apply_limit` for the last feature, such as a target, before any other limit.

        L's last row already holds that feature's regression on the others, so this costs little.
        """
        rows, last = np.flatnonzero(sides), self._lower[-1]
        gaps = self._residuals[-1] - np.einsum("akn,akn->kn", last[:-1], self._whitened[:-1])
        variances = last[-1] + self._variances[-1]
        limit = truncate(gaps.take(rows, axis=1), variances.take(rows, axis=1), sides[rows])
        pivots = np.sqrt(limit.curvature)
        self.log_densities[:, rows] += limit.log_chance
        self._pivots[-1][:, rows], self._whitened[-1][:, rows] = pivots, limit.slope / pivots

    def _apply_limit(self, j: int, sides: NDArray[Any]) -> None:
        """Condition on the limits in feature j, and keep the result's mean and covariance.

        That is exact for one limit in an example. Several are taken in turn.
        """
        slopes, root, column = self.slopes, self.root, self._total(j, slice(None))
        whitened = np.einsum("abkn,bkn->akn", root, column)
        direction = -np.einsum("abkn,akn->bkn", root, whitened)  # e_j - T^-1 T_j
        direction[j] += 1
        gaps = self._residuals[j] - np.einsum("akn,akn->kn", column, slopes)
        variances = column[j] - np.einsum("akn,akn->kn", whitened, whitened) + self._variances[j]
        rows, (log_chance, slope, curvature) = np.flatnonzero(sides), np.zeros((3, *gaps.shape))
        limit = truncate(gaps.take(rows, axis=1), variances.take(rows, axis=1), sides[rows])
        log_chance[:, rows], slope[:, rows], curvature[:, rows] = limit
        self.log_densities += log_chance
        slopes += slope * direction
        root[j] += np.sqrt(curvature) * direction  # The cell's own row of M was zero.
