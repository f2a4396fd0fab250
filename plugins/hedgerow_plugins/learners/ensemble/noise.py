"""The noise model: what a measurement says of the true value, and how it might have been worse."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from hedgerow import Floats, State, UncertainData
from hedgerow_plugins.deconvolution import (
    LowRankGaussian,
    Measurements,
    Mixture,
    fit_low_rank,
    fit_mixture,
)
from hedgerow_plugins.transforms import RobustScale

#: Past this many features a mixture costs more than all the members, so one Gaussian stands in.
_MIXTURE_FEATURES = 32
_MIXTURE_ROWS = 4000
_COMPONENTS, _ROWS_PER_COMPONENT, _STEPS = 4, 50, 15
#: In this share of the copied rows each cell is degraded by a factor of its own, so that no member
#: takes the ratios of a row's error bars on trust.
_UNEVEN_SHARE = 0.3
_TAIL_SHARE, _TAIL_WIDTH = 0.01, 10


@dataclass(frozen=True, eq=False)
class Features:
    """N examples as the members see them. Each array is (N, d), on the features' robust scales.

    Attributes
    ----------
    measured : the values as they were given; NaN where they are missing.
    values, errors : the same less the mean of their errors, and the errors' standard deviations.
    skews : that mean over that standard deviation, which is 0 unless an error has two sides.
    limits : -1 or +1 where the true value is only known to be below or above the measurement.
    denoised : the posterior means of the true values.
    uncompressed : the same, without the compression of heavy tails, so linear in the user's units.
    """

    measured: Floats
    values: Floats
    errors: Floats
    skews: Floats
    limits: Floats
    denoised: Floats
    uncompressed: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


class NoiseModel(State):
    """A robust scale for each feature, and the distribution of the true values on that scale.

    Attributes
    ----------
    pooled : (d,), the variance between replicates.
    prior : the fields of a `Mixture` or a `LowRankGaussian`; None to take values as measured.
    """

    pooled: Floats
    scale: RobustScale
    prior: dict[str, Floats] | None

    @classmethod
    def fit(
        cls, data: UncertainData, weights: Floats, deconvolve: bool, rng: np.random.Generator
    ) -> Self:
        scale = RobustScale().fit(UncertainData(data.mean))
        model = cls(data.noise.pooled_variances(), scale, None)
        if not deconvolve:
            return model
        rows = rng.permutation(len(data))[:_MIXTURE_ROWS]
        seen = model._scaled(Measurements.of(data[rows], model.pooled))
        if data.shape[1] > _MIXTURE_FEATURES:
            return replace(model, prior=vars(fit_low_rank(seen, None)))
        seed = int(rng.integers(2**32))
        components = min(_COMPONENTS, 1 + len(seen) // _ROWS_PER_COMPONENT)
        steps = _STEPS if components > 1 else 1  # It starts from a fit of one Gaussian.
        mixture = fit_mixture(seen, components, weights=weights[rows], seed=seed, steps=steps)
        return replace(model, prior=vars(_with_tails(mixture)))

    def features(self, data: UncertainData) -> Features:
        return self._features(Measurements.of(data, self.pooled), _skews(data))

    def degraded_copies(
        self, data: UncertainData, count: int, rng: np.random.Generator
    ) -> Iterator[Features]:
        """The examples as worse instruments would have measured them. Exact data has no copies.

        The added noise is a random multiple of the row's own error bars in every other copy, and of
        another row's in the rest. The first kind keeps what the pattern of a row's errors says of
        its target, and the second teaches not to rely on it. It is as lopsided as the cell's own.
        """
        seen, skews = Measurements.of(data, self.pooled), _skews(data)
        errors = np.sqrt(np.nan_to_num(seen.marginal_variances(), posinf=0.0))
        for index in range(count if errors.any() else 0):
            if index % 2:
                added = rng.permutation(errors) * rng.lognormal(0.3, 1.0, (len(seen), 1))
            else:
                added = errors * rng.lognormal(0.5, 0.8, (len(seen), 1))
            is_uneven = rng.random((len(seen), 1)) < _UNEVEN_SHARE
            added *= np.where(is_uneven, rng.lognormal(-0.3, 1.0, added.shape), 1)
            added = added if seen.limits is None else np.where(seen.limits, 0.0, added)
            values = seen.values + data.noise.draw(rng, added) + skews * added
            copy = replace(seen, values=values, variances=seen.variances + added**2)
            yield self._features(copy, skews)

    def uncompressed(self, values: Floats) -> Floats:
        """Undo the compression of heavy tails."""
        restored = values.copy()
        np.sinh(values.clip(-50, 50), out=restored, where=self.scale.compressed_)
        return restored

    def _features(self, unscaled: Measurements, skews: Floats) -> Features:
        seen = self._scaled(unscaled)
        variances = seen.marginal_variances()
        missing = np.isinf(variances)
        limits = np.zeros(missing.shape) if seen.limits is None else seen.limits.astype(float)
        denoised = seen.values.copy()
        if self.prior:
            prior = (Mixture if "weights" in self.prior else LowRankGaussian)(**self.prior)
            inexact = ((variances > 0) | (limits != 0)).any(axis=1)
            denoised[inexact] = prior.posterior(seen.take(inexact), "none").means
        values, errors = np.where(missing, np.nan, [seen.values, np.sqrt(variances)])
        measured = values
        if skews.any():
            shifts = skews * np.sqrt(np.where(missing, np.nan, unscaled.marginal_variances()))
            measured = self.scale.apply(UncertainData(unscaled.values - shifts)).mean
        return Features(
            measured, values, errors, skews, limits, denoised, self.uncompressed(denoised)
        )

    def _scaled(self, seen: Measurements) -> Measurements:
        """Each cell's noise is stretched as its error bar is, which keeps the correlations."""
        missing = np.isinf(seen.variances)
        errors = np.sqrt(np.where(missing, 0.0, seen.marginal_variances()))
        scaled = self.scale.apply(UncertainData(seen.values, std=errors))
        stretch = np.divide(scaled.std, errors, out=np.zeros(errors.shape), where=errors > 0)
        return Measurements(
            np.where(missing, 0.0, scaled.mean),
            np.where(missing, np.inf, np.where(missing, 0.0, seen.variances) * stretch**2),
            seen.factors * stretch[:, None, :],
            seen.limits,
        )


def _skews(data: UncertainData) -> Floats:
    noise, skews = data.noise, np.zeros(data.shape)
    if "two_sided" in noise.kinds:
        is_measured = data.limits is None or data.limits == 0
        np.divide(noise.shift, noise.std, out=skews, where=(noise.std > 0) & is_measured)
    return skews


def _with_tails(mixture: Mixture) -> Mixture:
    """Add a rare and very wide component, for true values unlike any in the training data.

    Without it, a poor measurement far from those is put down to noise and pulled back among them,
    as is the faint u band of a quasar more distant than any that was trained on.
    """
    centre, spread = mixture.weights @ mixture.means, _TAIL_WIDTH**2 * mixture.covariance()
    tails = Mixture(np.ones(1), centre[None], spread[None])
    return Mixture.blend([mixture, tails], np.array([1, _TAIL_SHARE]))
