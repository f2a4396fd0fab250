"""How much noisy examples and cells count.

Discounting them is efficient, but biased if an error bar was worked out from the measured value,
since the weight then depends on the error itself. The data shows which case it is.
"""

from dataclasses import replace

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.deconvolution import Measurements
from hedgerow_plugins.deconvolution.mixture_em import fit_gaussian

_SAMPLE = 5000
#: In standard errors of a correlation.
_SIGNIFICANT = 3.5
#: A row is wild if a cell's noise has over this many times the variance of the whole column.
_WILD = 3.0
_WILD_STEPS = 6
_MOST_GAIN_CELLS = 1 << 23
#: Error bars come from a formula if it explains this share of their variation.
_FORMULA = 0.98


def is_unrelated(seen: Measurements) -> bool:
    """Whether no column's error bars go with its values, or with their distance from the mean."""
    seen = _sample(seen)
    noise, measured = seen.marginal_variances(), seen.measured()
    for j in range(noise.shape[1]):
        own = measured[:, j]
        if _is_uneven(noise[own, j]) and np.ptp(seen.values[own, j]):
            scores, errors = _normal_scores(seen.features(slice(j, j + 1)))
            if _goes_with(errors, scores[None]):
                return False
    return True


def is_unrelated_across(seen: Measurements) -> bool:
    """Whether no column's error bars go with any column's values. No cell is a limit or a gap."""
    seen = _sample(seen)
    noise = seen.marginal_variances()
    centre, variances = seen.feature_moments()
    scores = (seen.values - centre) / np.sqrt(variances + noise)
    return not any(_goes_with(errors, scores.T) for errors in noise.T)


def with_unbiased_errors(seen: Measurements) -> Measurements:
    """Correct error bars that are a formula of the measured value W, such as 25% of it.

    The formula was meant for the true value. If a variance is a + b W + c W^2, then on average it
    is 1 + c times the right one.
    """
    sample, factors = _sample(seen), np.ones(seen.values.shape[1])
    noise, measured = sample.marginal_variances(), sample.measured()
    for j in range(len(factors)):
        values, errors = sample.values[measured[:, j], j], noise[measured[:, j], j]
        if len(np.unique(values)) >= 10 and _is_uneven(errors):
            powers = np.vander((values - values.mean()) / values.std(), 3)
            terms = np.linalg.lstsq(powers, errors)[0]
            if (errors - powers @ terms).var() < (1 - _FORMULA) * errors.var():
                factors[j] = 1 / max(1 + terms[0] / values.var(), 1 / 2)
    if (factors == 1).all():
        return seen
    return replace(
        seen, variances=seen.variances * factors, factors=seen.factors * np.sqrt(factors)
    )


def taming_weights(seen: Measurements) -> Floats:
    """1 for each example, but less for one whose noise would swamp all the others' signal."""
    noise, sample = seen.marginal_variances(), _sample(seen)

    def weights(noise: Floats, variances: Floats) -> Floats:
        wildness: Floats = (noise / (_WILD * variances)).max(axis=1)
        return np.maximum(wildness, 1) ** -2

    tamed, sampled = np.ones(len(sample)), sample.marginal_variances()
    for _ in range(_WILD_STEPS):
        offsets = sample.values - np.average(sample.values, axis=0, weights=tamed)
        variances = np.average(offsets**2, axis=0, weights=tamed)
        variances[variances == 0] = np.inf
        tamed = weights(sampled, variances)
    return weights(noise, variances)


def discounts(seen: Measurements, prior: Floats) -> tuple[Floats, Floats | None]:
    """Each example's weight and gain, for true features of covariance `prior`.

    The gain P (P + S_i)^-1 turns a measurement into the best guess at its true value. It is padded
    for the column of ones. In a large table, one weight stands in for it.
    """
    (count, d), noise = seen.values.shape, seen.marginal_variances()
    if not len(seen.factors[0]) and (noise == noise[0]).all():
        return np.ones(count), None
    if count * d**2 > _MOST_GAIN_CELLS:
        return 1 / (1 + noise @ (1 / np.diag(prior)) / d), None
    gains = np.zeros((count, d + 1, d + 1))
    gains[:, :d, :d], gains[:, d, d] = prior @ np.linalg.inv(prior + seen.covariances()), 1
    return np.ones(count), gains


def _goes_with(errors: Floats, scores: Floats) -> bool:
    """Whether the errors' ranks are correlated with any row of scores, or with its squares."""
    if not _is_uneven(errors):
        return False
    ranks, rows = np.searchsorted(np.sort(errors), errors), np.vstack([scores, scores**2])
    correlations = np.corrcoef(ranks, rows[np.ptp(rows, axis=1) > 0])
    strongest = np.abs(np.atleast_2d(correlations)[0, 1:]).max(initial=0)
    return bool(strongest * np.sqrt(len(errors)) > _SIGNIFICANT)


def _is_uneven(variances: Floats) -> bool:
    return len(variances) > 2 and bool(np.ptp(variances) > 1e-9 * variances.max())


def _normal_scores(column: Measurements) -> tuple[Floats, Floats]:
    """Where each measured value lies in the spread that its error gives it; and those errors.

    Limits cut each such spread at another point, so a score is then of the part within them.
    """
    from scipy.special import ndtr, ndtri

    values, noise = column.values[:, 0], column.marginal_variances()[:, 0]
    kept = column.measured()[:, 0]
    if column.limits is None or not column.limits.any():
        centre, variance = column.feature_moments()
        return ((values - centre) / np.sqrt(variance + noise))[kept], noise[kept]
    sides = column.limits[:, 0]
    usual = np.where(kept | (noise > 0), noise, np.median(noise[kept]))
    filled = replace(
        Measurements.exact(column.values), variances=usual[:, None], limits=sides[:, None]
    )
    fit = fit_gaussian(filled, np.ones(len(values)))
    low, high = (np.median(values[sides == s]) if s in sides else s * np.inf for s in (-1, 1))
    kept &= (low < values) & (values < high)
    std = np.sqrt(fit.covariances.item() + noise[kept])
    below, own, above = (ndtr((x - fit.means.item()) / std) for x in (low, values[kept], high))
    shares = (own - below) / np.maximum(above - below, 1e-300)
    return ndtri(shares.clip(1e-6, 1 - 1e-6)), noise[kept]


def _sample(seen: Measurements) -> Measurements:
    if len(seen) <= _SAMPLE:
        return seen
    return seen.take(np.random.default_rng(0).choice(len(seen), _SAMPLE, replace=False))
