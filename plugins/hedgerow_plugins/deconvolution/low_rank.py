"""One Gaussian for the true values, and what it says of noisy measurements.

Both covariances are kept as a diagonal plus a few factors, so no d x d matrix is needed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.deconvolution.limits import truncate
from hedgerow_plugins.deconvolution.measurements import Measurements, Posterior, SpreadForm

_CELLS_PER_BLOCK = 1 << 17


@dataclass(frozen=True, eq=False)
class LowRankGaussian:
    """True values are N(m, P), with m = `centre` and P = diag(`variances`) + L'L.

    `variances` are positive, and the `loadings` L are (k, d).
    """

    centre: Floats
    variances: Floats
    loadings: Floats

    def posterior(self, seen: Measurements, spread: SpreadForm = "diagonal") -> Posterior:
        """The mean and spread of each true value."""
        result = Posterior(seen, spread)
        for rows, block in self.blocks(seen):
            result.means[rows] = block.means
            if spread == "diagonal":
                result.variances[rows] = block.variances()
            elif spread == "full":
                result.covariances[rows] = block.covariances()
        return result

    def blocks(self, seen: Measurements) -> Iterator[tuple[slice, "LowRankUpdate"]]:
        """Condition on the measurements, a few at a time, so that memory stays bounded."""
        count, noise_rank, d = seen.factors.shape
        step = max(1, _CELLS_PER_BLOCK // (d * max(1, len(self.loadings) + noise_rank)))
        for start in range(0, count, step):
            rows = slice(start, start + step)
            yield rows, LowRankUpdate(self, _without_limits(self, seen.take(rows)))


class LowRankUpdate:
    """N(m + G_i (mu_i - m), P - G_i P) for a block of examples, with G_i = P (P + S_i)^-1.

    Write P + S_i = D + U'U, with D diagonal and U the rows of L and F_i. Let T be the prior's
    share of D, H = [L; 0] - U T, and R'R = (I + U D^-1 U')^-1. By Woodbury's identity,

        G_i = T + (R H)' (R U D^-1)    and    P - G_i P = (I - T) diag(variances) + (R H)' (R H).

    A missing cell has D^-1 = T = 0, and an exact one T = 1 and H = 0. Every product is taken
    example by example, so that a row's rounding does not depend on its neighbours.
    """

    def __init__(self, prior: LowRankGaussian, seen: Measurements) -> None:
        stacked = _stacked(prior, seen)  # U
        diagonal = prior.variances + seen.variances
        self._trust = prior.variances / diagonal  # T
        self._weighted = stacked / diagonal[:, None, :]  # U D^-1
        precision = np.eye(stacked.shape[1]) + self._weighted @ stacked.mT
        self._root = np.linalg.inv(np.linalg.cholesky(precision))  # R
        untrusted = stacked * -self._trust[:, None, :]  # H
        untrusted[:, : len(prior.loadings)] += prior.loadings
        self._factors = self._root @ untrusted
        self._variances = (1 - self._trust) * prior.variances

        self._latent = _times(self._root, _times(self._weighted, seen.values - prior.centre))
        blend = self._trust * seen.values + (1 - self._trust) * prior.centre
        self.means: Floats = blend + _times(self._factors.mT, self._latent)

    def latent(self) -> tuple[Floats, Floats]:
        """The posterior means and covariances of z, where a measurement is m + U'z + N(0, D)."""
        return _times(self._root.mT, self._latent), self._root.mT @ self._root

    def variances(self) -> Floats:
        """The covariances' diagonals, (N, d)."""
        variances: Floats = self._variances + (self._factors**2).sum(axis=1)
        return variances

    def covariances(self) -> Floats:
        """(N, d, d)."""
        identity = np.eye(self.means.shape[1])
        full: Floats = self._factors.mT @ self._factors + self._variances[:, None, :] * identity
        return full

    def total_covariance_times(self, vectors: Floats) -> Floats:
        """The sum of the covariances, times `vectors` of shape (d, k)."""
        factors = self._factors.reshape(-1, len(vectors))
        diagonal: Floats = self._variances.sum(axis=0)[:, None] * vectors
        return diagonal + factors.T @ (factors @ vectors)

    def pull_back(self, directions: Floats) -> Floats:
        """G_i' g_i, (N, d)."""
        latent = _times(self._root.mT, _times(self._factors, directions))
        return self._trust * directions + _times(self._weighted.mT, latent)


def _without_limits(prior: LowRankGaussian, seen: Measurements) -> Measurements:
    """Replace each limit, in turn, by the measurement that gives the same mean and variance."""
    if seen.limits is None or not seen.limits.any():
        return seen
    values, variances = seen.values.copy(), np.where(seen.limits, np.inf, seen.variances)
    mean, covariance = LowRankUpdate(prior, Measurements(values, variances, seen.factors)).latent()
    stacked = _stacked(prior, seen)
    for j in np.flatnonzero(seen.limits.any(axis=0)):
        rows = np.flatnonzero(seen.limits[:, j])
        loading, noise = stacked[rows, :, j], seen.variances[rows, j]
        gain = _times(covariance[rows], loading)
        expected = prior.centre[j] + (loading * mean[rows]).sum(axis=1)
        total = (loading * gain).sum(axis=1) + prior.variances[j] + noise
        limit = truncate(values[rows, j] - expected, total, seen.limits[rows, j])
        mean[rows] += limit.slope[:, None] * gain
        covariance[rows] -= limit.curvature[:, None, None] * gain[:, :, None] * gain[:, None, :]
        # A limit that was certain to hold says nothing, like a measurement of vast noise.
        widened = 1 / np.maximum(limit.curvature, 1e-30 / total)
        values[rows, j] = expected + limit.slope * widened
        variances[rows, j] = noise + widened - total
    return Measurements(values, variances, seen.factors)


def _stacked(prior: LowRankGaussian, seen: Measurements) -> Floats:
    loadings = np.broadcast_to(prior.loadings, (len(seen), *prior.loadings.shape))
    return np.concatenate([loadings, seen.factors], axis=1)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ np.ascontiguousarray(vectors)[:, :, None])[:, :, 0]
