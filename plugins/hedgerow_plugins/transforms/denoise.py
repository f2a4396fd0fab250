"""Empirical Bayes: each measurement gives way to what is known of its true value."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from hedgerow import FactorSpread, Floats, InputError, Ints, Transform, UncertainData, param
from hedgerow_plugins.transforms.denoise_posterior import Measurements, Posterior, Prior, posteriors
from hedgerow_plugins.transforms.denoise_prior import fit_prior

# How many degrees of freedom the pooled variance has, beside an example's own replicates.
_POOLED_FREEDOM = 4
_MAX_COVARIANCE_CELLS = 1 << 28


class Denoise(Transform):
    """Replace each example by the posterior mean and covariance of its true value.

    True values are taken to be N(m, P), which EM fits without labels. With noise covariance S and
    G = P (P + S)^-1, the new mean is m + G (mean - m) and the new covariance P - G P. A missing
    value is infinite noise. The result has no bounds or replicates, so ellipsoid models follow.
    """

    name = "denoise"
    estimates = True

    covariance: Literal["diagonal", "full"] = param(
        "What to keep of each posterior covariance. `full` takes N x d x d numbers.",
        default="diagonal",
    )
    shrinkage: float | None = param(
        "How far P moves toward its diagonal. Default: Ledoit and Wolf's estimate.",
        default=None,
        ge=1e-8,
        le=1,
    )

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        self._require_room(data)
        self.pooled_ = _pooled_variances(data)
        prior = fit_prior(_measurements(data, self.pooled_), self.shrinkage)
        self.centre_, self.variances_ = prior.centre, prior.variances
        self.loadings_ = prior.loadings

    def apply(self, data: UncertainData) -> UncertainData:
        self._require_room(data)
        full = self.covariance == "full"
        means = np.empty(data.shape)
        spreads = np.empty((*data.shape, data.shape[1]) if full else data.shape)
        for rows, posterior in self._posteriors(data):
            means[rows] = posterior.means
            spreads[rows] = posterior.covariances() if full else np.sqrt(posterior.variances())
        return UncertainData(
            means,
            std=None if full else spreads,
            covariance=spreads if full else None,
            feature_names=data.feature_names,
            extras=data.extras,
        )

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        blocks = self._posteriors(data)
        return np.concatenate([posterior.pull_back(directions[rows]) for rows, posterior in blocks])

    def _posteriors(self, data: UncertainData) -> Iterator[tuple[slice, Posterior]]:
        prior = Prior(self.centre_, self.variances_, self.loadings_)
        return posteriors(prior, _measurements(data, self.pooled_))

    def _require_room(self, data: UncertainData) -> None:
        count, d = data.shape
        if self.covariance == "full" and count * d * d > _MAX_COVARIANCE_CELLS:
            raise InputError(
                f"Full covariances of {count:,} examples with {d:,} features pass the limit of"
                f" {_MAX_COVARIANCE_CELLS >> 27} GiB. Use `covariance: diagonal` in `denoise`."
            )


def _measurements(data: UncertainData, pooled: Floats) -> Measurements:
    """The means with their noise: from replicates, else the spread, else the bounds."""
    count, d = data.shape
    factors = data.spread.factors if isinstance(data.spread, FactorSpread) else np.zeros((1, 0, d))
    if data.replicates:
        # The covariance of r replicates is singular, which would mean exact in most directions.
        # So it is blended with the pooled variances, and then divided by r for their mean.
        present = np.maximum(data.replicates.present(), 1)
        borrowed = _POOLED_FREEDOM * (pooled > 0)
        divisor = np.maximum(present - 1 + borrowed, 1) * present
        factors = factors * np.sqrt((present - 1) / divisor)[:, None, :]
        variances = borrowed * pooled / divisor
    elif factors.size:
        variances = 1e-12 * data.std**2  # Keeps a huge, correlated noise from breaking Cholesky.
    elif data.spread:
        variances = data.std**2
    else:
        lower, upper = data.bounds
        variances = (upper - lower) ** 2 / 12  # Of a uniform law; 0 for exact data.
    missing = np.isnan(data.mean)
    return Measurements(
        np.where(missing, 0.0, data.mean),
        np.where(missing, np.inf, variances),
        np.broadcast_to(factors, (count, *factors.shape[1:])),
    )


def _pooled_variances(data: UncertainData) -> Floats:
    """Each feature's variance between the replicates of one example; 0 without replicates."""
    if not data.replicates:
        return np.zeros(data.shape[1])
    freedom = np.maximum(data.replicates.present() - 1, 0)
    pooled: Floats = (freedom * data.std**2).sum(axis=0) / np.maximum(freedom.sum(axis=0), 1)
    return pooled
