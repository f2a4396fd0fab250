"""Fitting the distribution of true values to noisy measurements of them, by EM."""

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.transforms.denoise_posterior import Measurements, Prior, posteriors

# Past these, more examples or more directions of correlation cost much and change little.
_MAX_EXAMPLES = 10_000
_MAX_RANK = 64

_MARGINAL_STEPS = 20
_MAX_EM_STEPS = 100
# EM stops when a step moves the posterior means by this share of their standard deviation.
_SETTLED = 3e-3


def fit_prior(seen: Measurements, shrinkage: float | None) -> Prior:
    """The prior, with P = (1 - shrinkage) x EM's estimate + shrinkage x the features' variances.

    The default shrinkage, d / (N + d), counts d more examples whose features are uncorrelated.
    """
    rng = np.random.default_rng(0)
    centre, marginal = _marginals(seen)
    if len(seen.values) > _MAX_EXAMPLES:
        seen = seen.take(rng.choice(len(seen.values), _MAX_EXAMPLES, replace=False))
    count, d = seen.values.shape
    shrinkage = shrinkage or d / (count + d)

    prior, scale = Prior(centre, marginal, np.zeros((0, d))), np.sqrt(marginal)[:, None]
    sketch = rng.standard_normal((d, min(d, count, _MAX_RANK))) * scale
    before = None
    for _ in range(_MAX_EM_STEPS):
        # P is seen only through its product with some probes, which turn toward the leading
        # directions of correlation from step to step. With d probes, nothing is lost.
        probes = np.linalg.qr(sketch / scale).Q / scale
        means, doubt, sketch = _expect(prior, seen, probes)
        loadings = np.sqrt(1 - shrinkage) * _nystroem(sketch, probes)
        total = (1 - shrinkage) * (means.var(axis=0) + doubt) + shrinkage * marginal
        rest = np.maximum(total - (loadings**2).sum(axis=0), shrinkage * marginal)
        prior = Prior(means.mean(axis=0), rest, loadings)
        if before is not None:
            moved = ((means - before) ** 2).mean(axis=0)
            if (moved / marginal).sum() <= _SETTLED**2 * (doubt / marginal).sum():
                break
        before = means
    return prior


def _marginals(seen: Measurements) -> tuple[Floats, Floats]:
    """Each feature's true mean and variance by maximum likelihood, ignoring the other features.

    A variance is kept above its own standard error, so that noise never erases a feature. One
    that the data cannot tell, as for a constant, is 1.
    """
    noise = seen.marginal_variances()
    present = np.isfinite(noise)
    highest = seen.values.max(axis=0, where=present, initial=-np.inf)
    lowest = seen.values.min(axis=0, where=present, initial=np.inf)
    centre, variance = np.where(present.any(axis=0), highest, 0.0), np.ones(len(highest))
    for j in np.flatnonzero(highest > lowest):
        values, errors = seen.values[present[:, j], j], noise[present[:, j], j]
        variance[j] = values.var()
        for _ in range(_MARGINAL_STEPS):
            weights = variance[j] / (variance[j] + errors)
            centre[j] = weights @ values / weights.sum()
            information, last = weights @ weights, variance[j]
            excess = weights**2 @ ((values - centre[j]) ** 2 - errors) / information
            variance[j] = max(excess, last * np.sqrt(2 / information))
            if abs(variance[j] - last) < 0.01 * last:
                break
    return centre, variance


def _expect(prior: Prior, seen: Measurements, probes: Floats) -> tuple[Floats, Floats, Floats]:
    """The posterior means, the average posterior variances, and the new P times `probes`."""
    means = np.empty(seen.values.shape)
    doubt, sketch = np.zeros(len(probes)), np.zeros_like(probes)
    for rows, posterior in posteriors(prior, seen):
        means[rows] = posterior.means
        doubt += posterior.variances().sum(axis=0)
        sketch += posterior.total_covariance_times(probes)
    centred = means - means.mean(axis=0)
    return means, doubt / len(means), (sketch + centred.T @ (centred @ probes)) / len(means)


def _nystroem(sketch: Floats, probes: Floats) -> Floats:
    """L with L'L = P V (V'P V)^+ V'P, from the `sketch` P V and the `probes` V."""
    eigenvalues, vectors = np.linalg.eigh(probes.T @ sketch)
    kept = eigenvalues > 1e-10
    loadings: Floats = (vectors[:, kept] / np.sqrt(eigenvalues[kept])).T @ sketch.T
    return np.ascontiguousarray(loadings)
