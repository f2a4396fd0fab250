"""Empirical Bayes: each measurement gives way to what is known of its true value."""

from typing import Literal

import numpy as np

from hedgerow import (
    Floats,
    InputError,
    Ints,
    NotAvailableError,
    Transform,
    UncertainData,
    Units,
    param,
)
from hedgerow_plugins.deconvolution import (
    LowRankGaussian,
    Measurements,
    Mixture,
    fit_low_rank,
    fit_mixture,
)
from hedgerow_plugins.deconvolution.mixture_em import supported_components

_MAX_COVARIANCE_CELLS = 1 << 28


class Denoise(Transform):
    """Replace each example by the posterior mean and covariance of its true value.

    True values are taken to be N(m, P), or a mixture of such Gaussians, which EM fits without
    labels. With noise covariance S and G = P (P + S)^-1, the new mean is m + G (mean - m) and the
    new covariance P - G P. A missing value is infinite noise, and a limit cuts the Gaussian off.
    The result has no bounds or replicates, so ellipsoid models follow.
    """

    name = "denoise"
    estimates = True

    covariance: Literal["diagonal", "full"] = param(
        "What to keep of each posterior covariance. `full` takes N x d x d numbers.",
        default="diagonal",
    )
    shrinkage: float | None = param(
        "How far P moves toward its diagonal. Default: Ledoit and Wolf's estimate; 0 in a mixture.",
        default=None,
        ge=1e-8,
        le=1,
    )
    components: int = param(
        "The most Gaussians to mix. Each needs 2 d examples; past 64 features there is one.",
        default=1,
        ge=1,
        le=256,
    )

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        self._require_room(data)
        self.pooled_ = data.noise.pooled_variances()
        seen = Measurements.of(data, self.pooled_)
        if min(self.components, supported_components(*data.shape)) > 1:
            mixture = fit_mixture(seen, self.components, shrinkage=self.shrinkage or 0.0)
            self.weights_, self.means_ = mixture.weights, mixture.means
            self.covariances_ = mixture.covariances
        else:
            prior = fit_low_rank(seen, self.shrinkage)
            self.centre_, self.variances_ = prior.centre, prior.variances
            self.loadings_ = prior.loadings

    def apply(self, data: UncertainData) -> UncertainData:
        self._require_room(data)
        posterior = self._prior().posterior(Measurements.of(data, self.pooled_), self.covariance)
        full = self.covariance == "full"
        return UncertainData(
            posterior.means,
            std=None if full else np.sqrt(posterior.variances, out=posterior.variances),
            covariance=posterior.covariances if full else None,
            feature_names=data.feature_names,
            extras=data.extras,
        )

    def map_units(self, units: Units) -> Units:
        raise NotAvailableError(
            "After `denoise`, effects would be corrected for the noise twice. Remove it:"
            " `errors_in_variables` takes errors, limits and gaps as they are."
        )

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        prior, seen = self._prior(), Measurements.of(data, self.pooled_)
        if isinstance(prior, Mixture) or data.n_limits:
            raise NotAvailableError(
                "Sets cannot pass through `denoise` with several components or with limits, since"
                " it is then not linear. For classes, the learner `certified` gives a guarantee."
            )
        blocks = prior.blocks(seen)
        return np.concatenate([block.pull_back(directions[rows]) for rows, block in blocks])

    def _prior(self) -> LowRankGaussian | Mixture:
        if hasattr(self, "weights_"):
            return Mixture(self.weights_, self.means_, self.covariances_)
        return LowRankGaussian(self.centre_, self.variances_, self.loadings_)

    def _require_room(self, data: UncertainData) -> None:
        count, d = data.shape
        if self.covariance == "full" and count * d * d > _MAX_COVARIANCE_CELLS:
            raise InputError(
                f"Full covariances of {count:,} examples with {d:,} features pass the limit of"
                f" {_MAX_COVARIANCE_CELLS >> 27} GiB. Use `covariance: diagonal` in `denoise`."
            )
