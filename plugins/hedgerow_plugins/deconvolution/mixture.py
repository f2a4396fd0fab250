"""A mixture of Gaussians for the true values, and what it says of noisy measurements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hedgerow import Floats, Ints
from hedgerow_plugins.deconvolution.conditioning import Conditioned
from hedgerow_plugins.deconvolution.measurements import Measurements, Posterior, SpreadForm

# A block should fit in the cache, but be long enough to repay the cost of each call to NumPy.
_CELLS_PER_BLOCK = 1 << 17
_MIN_MATRICES_PER_BLOCK = 512


class Block(NamedTuple):
    """n examples under K components, with each component's share (K, n) of each example."""

    rows: Ints
    components: Conditioned
    responsibilities: Floats
    log_likelihood: Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    """True values come from N(`means`[k], `covariances`[k]) with probability `weights`[k].

    The shapes are (K, d), (K, d, d) and (K,). `Mixture(**vars(mixture))` is the same mixture, so
    a saved model keeps `vars(mixture)`.
    """

    weights: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def blend(cls, mixtures: Sequence["Mixture"], shares: Floats) -> "Mixture":
        """The weighted average of some mixtures' densities."""
        weights = [share * part.weights for part, share in zip(mixtures, shares, strict=True)]
        return cls(
            np.concatenate(weights) / shares.sum(),
            np.concatenate([part.means for part in mixtures]),
            np.concatenate([part.covariances for part in mixtures]),
        )

    def covariance(self) -> Floats:
        """The covariance of the whole mixture, (d, d)."""
        offsets = self.means - self.weights @ self.means
        between: Floats = (offsets.T * self.weights) @ offsets
        return between + np.tensordot(self.weights, self.covariances, 1)

    def unstandardized(self, centre: Floats, variances: Floats) -> "Mixture":
        """The mixture in the units that `Measurements.standardized` started from."""
        scale = np.sqrt(variances)
        covariances = self.covariances * np.outer(scale, scale)
        return Mixture(self.weights, centre + scale * self.means, covariances)

    def log_likelihood(self, seen: Measurements) -> Floats:
        """The log density of each measurement, noise included, (N,)."""
        result = np.empty(len(seen))
        for block in self.blocks(seen):
            result[block.rows] = block.log_likelihood
        return result

    def posterior(self, seen: Measurements, spread: SpreadForm = "diagonal") -> Posterior:
        """The mean and spread of each true value, over all the components."""
        result = Posterior(seen, spread)
        for rows, components, shares, _ in self.blocks(seen):
            means = components.means()
            mean = np.einsum("jkn,kn->jn", means, shares)
            offsets = means - mean[:, None]
            result.means[rows] = mean.T
            if spread == "diagonal":
                squares = components.variances() + offsets**2
                result.variances[rows] = np.einsum("jkn,kn->jn", squares, shares).T
            elif spread == "full":
                products = components.covariances() + offsets[:, None] * offsets
                result.covariances[rows] = np.einsum("ijkn,kn->ijn", products, shares).T
        _restore_exact_cells(result, seen)
        return result

    def last_feature(self, seen: Measurements) -> tuple[Floats, Floats, Floats]:
        """The posterior of the last feature, as a mixture: weights, means and variances, (N, K)."""
        weights, means, variances = np.empty((3, len(seen), len(self.weights)))
        for rows, components, shares, _ in self.blocks(seen):
            weights[rows] = shares.T
            means[rows] = components.means(slice(-1, None))[0].T
            variances[rows] = components.variances(slice(-1, None))[0].T
        return weights, means, variances

    def blocks(self, seen: Measurements) -> Iterator[Block]:
        """Condition on the measurements, a few at a time, so that memory stays bounded."""
        k, d = self.means.shape
        step = max(_MIN_MATRICES_PER_BLOCK, _CELLS_PER_BLOCK // d**2) // k + 1
        for start in range(0, len(seen), step):
            rows = np.arange(start, min(start + step, len(seen)))
            if len(rows) == 1:  # NumPy would sum a lone example's terms in another order.
                rows = rows.repeat(2)
            components = Conditioned(self.means, self.covariances, seen.take(rows))
            joint = components.log_densities + np.log(self.weights)[:, None]
            highest = joint.max(axis=0)
            shares = np.exp(joint - highest)
            total = shares.sum(axis=0)
            yield Block(rows, components, shares / total, highest + np.log(total))


def _restore_exact_cells(posterior: Posterior, seen: Measurements) -> None:
    """Undo the rounding in cells that were measured without noise."""
    exact = (seen.marginal_variances() == 0) & seen.measured()
    np.copyto(posterior.means, seen.values, where=exact)
    if posterior.variances.size:
        posterior.variances[exact] = 0
    if posterior.covariances.size:
        posterior.covariances[exact] = posterior.covariances.mT[exact] = 0
