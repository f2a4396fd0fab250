"""What a Gaussian prior and a noisy measurement together say of a true value.

Both covariances are kept as a diagonal plus a few factors, so no d x d matrix is needed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hedgerow import Floats, Ints

_CELLS_PER_BLOCK = 1 << 17


@dataclass(frozen=True, eq=False)
class Prior:
    """True values are N(m, P), with m = `centre` and P = diag(`variances`) + L'L.

    `variances` are positive, and the `loadings` L are (k, d).
    """

    centre: Floats
    variances: Floats
    loadings: Floats


@dataclass(frozen=True, eq=False)
class Measurements:
    """`values` (N, d) are true values plus noise of covariance diag(`variances`_i) + F_i'F_i.

    The `factors` F are (N, r, d). A missing value is 0, with an infinite variance.
    """

    values: Floats
    variances: Floats
    factors: Floats

    def take(self, rows: slice | Ints) -> "Measurements":
        return Measurements(self.values[rows], self.variances[rows], self.factors[rows])

    def marginal_variances(self) -> Floats:
        """The diagonal of each example's noise covariance, (N, d)."""
        shared: Floats = np.einsum("ikj,ikj->ij", self.factors, self.factors)
        return self.variances + shared


class Posterior:
    """N(m + G_i (mu_i - m), P - G_i P) for a block of examples, with G_i = P (P + S_i)^-1.

    Write P + S_i = D + U'U, with D diagonal and U the rows of L and F_i. Let T be the prior's
    share of D, H = [L; 0] - U T, and R'R = (I + U D^-1 U')^-1. By Woodbury's identity,

        G_i = T + (R H)' (R U D^-1)    and    P - G_i P = (I - T) diag(variances) + (R H)' (R H).

    A missing cell has D^-1 = T = 0, and an exact one T = 1 and H = 0. Every product is taken
    example by example, so that a row's rounding does not depend on its neighbours.
    """

    def __init__(self, prior: Prior, seen: Measurements) -> None:
        count, rank = len(seen.values), len(prior.loadings)
        loadings = np.broadcast_to(prior.loadings, (count, *prior.loadings.shape))
        stacked = np.concatenate([loadings, seen.factors], axis=1)
        diagonal = prior.variances + seen.variances
        self._trust = prior.variances / diagonal  # T
        self._weighted = stacked / diagonal[:, None, :]  # U D^-1
        precision = np.eye(stacked.shape[1]) + self._weighted @ stacked.mT
        self._root = np.linalg.inv(np.linalg.cholesky(precision))  # R
        untrusted = stacked * -self._trust[:, None, :]  # H
        untrusted[:, :rank] += loadings
        self._factors = self._root @ untrusted
        self._variances = (1 - self._trust) * prior.variances

        latent = _times(self._root, _times(self._weighted, seen.values - prior.centre))
        blend = self._trust * seen.values + (1 - self._trust) * prior.centre
        self.means: Floats = blend + _times(self._factors.mT, latent)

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


def posteriors(prior: Prior, seen: Measurements) -> Iterator[tuple[slice, Posterior]]:
    """Blocks of rows, each with its posterior."""
    count, noise_rank, d = seen.factors.shape
    step = max(1, _CELLS_PER_BLOCK // (d * max(1, len(prior.loadings) + noise_rank)))
    for start in range(0, count, step):
        rows = slice(start, start + step)
        yield rows, Posterior(prior, seen.take(rows))


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ np.ascontiguousarray(vectors)[:, :, None])[:, :, 0]
