"""Fitting the distribution of true values to noisy measurements of them, by EM."""

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.transforms.denoise_posterior import Measurements, Prior, posteriors

# Past these, more examples or more directions of correlation cost much and change little.
_MAX_EXAMPLES = 10_000
_MAX_RANK = 32

_MARGINAL_STEPS = 20
_MAX_EM_STEPS = 30
# EM stops when a step moves the posterior means by this share of their standard deviation.
_SETTLED = 0.01


def fit_prior(seen: Measurements, shrinkage: float | None) -> Prior:
    """The prior, with P = (1 - shrinkage) x EM's estimate + shrinkage x the features' variances."""
    rng = np.random.default_rng(0)
    centre, marginal = _marginals(seen)
    if len(seen.values) > _MAX_EXAMPLES:
        seen = seen.take(rng.choice(len(seen.values), _MAX_EXAMPLES, replace=False))

    # In these units every feature's true values have a mean of 0 and a variance of 1.
    (count, d), scale = seen.values.shape, np.sqrt(marginal)
    seen = Measurements(
        (seen.values - centre) / scale, seen.variances / marginal, seen.factors / scale
    )
    shrinkage = shrinkage or _ledoit_wolf(seen)
    prior, before = Prior(np.zeros(d), np.ones(d), np.zeros((0, d))), np.full((count, d), np.inf)
    sketch = rng.standard_normal((d, min(d, count, _MAX_RANK)))
    for _ in range(_MAX_EM_STEPS):
        # P is seen only through its product with some probes, which turn toward its leading
        # eigenvectors from step to step. With d probes, nothing is lost.
        probes = np.linalg.qr(sketch).Q
        means, doubts, sketch = _expect(prior, seen, probes)
        variances = means.var(axis=0) + doubts
        loadings = np.sqrt(1 - shrinkage) * _loadings(sketch, probes, variances.sum())
        rest = np.maximum((1 - shrinkage) * variances - (loadings**2).sum(axis=0), 0)
        prior = Prior(means.mean(axis=0), rest + shrinkage, loadings)
        if np.mean((means - before) ** 2) <= _SETTLED**2 * doubts.mean():
            break
        before = means
    return Prior(centre + scale * prior.centre, marginal * prior.variances, scale * prior.loadings)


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


def _ledoit_wolf(seen: Measurements) -> float:
    """The share of the correlations that is sampling error, and at least one example's share."""
    from sklearn.covariance import ledoit_wolf_shrinkage

    trusted = seen.values / (1 + seen.marginal_variances())
    sizes = np.sqrt((trusted**2).mean(axis=0))
    if np.count_nonzero(sizes) < 2:
        return 1.0
    share = ledoit_wolf_shrinkage(trusted[:, sizes > 0] / sizes[sizes > 0], assume_centered=True)
    return float(np.clip(share, 1 / len(trusted), 1))


def _expect(prior: Prior, seen: Measurements, probes: Floats) -> tuple[Floats, Floats, Floats]:
    """The posterior means, the average posterior variances, and the new P times `probes`."""
    means = np.empty(seen.values.shape)
    doubts, sketch = np.zeros(len(probes)), np.zeros_like(probes)
    for rows, posterior in posteriors(prior, seen):
        means[rows] = posterior.means
        doubts += posterior.variances().sum(axis=0)
        sketch += posterior.total_covariance_times(probes)
    centred = means - means.mean(axis=0)
    return means, doubts / len(means), (sketch + centred.T @ (centred @ probes)) / len(means)


def _loadings(sketch: Floats, probes: Floats, trace: float) -> Floats:
    """P's leading eigenvectors as rows, from the `sketch` P V and the `probes` V.

    They are those of P V (V'P V)^+ V'P. As in probabilistic PCA, each is scaled by the root of its
    eigenvalue's excess over the average of the eigenvalues that are left out.
    """
    eigenvalues, vectors = np.linalg.eigh(probes.T @ sketch)
    kept = eigenvalues > 1e-10
    root = (vectors[:, kept] / np.sqrt(eigenvalues[kept])).T @ sketch.T
    _, stds, axes = np.linalg.svd(root, full_matrices=False)
    left_out = max(trace - stds @ stds, 0) / max(len(probes) - len(stds), 1)
    loadings: Floats = np.sqrt(np.maximum(stds**2 - left_out, 0))[:, None] * axes
    return loadings
