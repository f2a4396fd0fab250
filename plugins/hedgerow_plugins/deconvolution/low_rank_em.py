"""Fitting a `LowRankGaussian` to noisy measurements by EM."""

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.deconvolution.low_rank import LowRankGaussian
from hedgerow_plugins.deconvolution.measurements import Measurements

# Past these, more examples or more directions of correlation cost much and change little.
_MAX_EXAMPLES = 10_000
_MAX_RANK = 32

_MAX_EM_STEPS = 30
# EM stops when a step moves the posterior means by this share of their standard deviation.
_SETTLED = 0.01


def fit_low_rank(seen: Measurements, shrinkage: float | None) -> LowRankGaussian:
    """The prior, with P = (1 - shrinkage) x EM's estimate + shrinkage x the features' variances."""
    rng = np.random.default_rng(0)
    centre, marginal = seen.feature_moments()
    if len(seen.values) > _MAX_EXAMPLES:
        seen = seen.take(rng.choice(len(seen.values), _MAX_EXAMPLES, replace=False))

    # In these units every feature's true values have a mean of 0 and a variance of 1.
    (count, d), scale = seen.values.shape, np.sqrt(marginal)
    seen = seen.standardized(centre, marginal)
    shrinkage = shrinkage or _ledoit_wolf(seen)
    prior = LowRankGaussian(np.zeros(d), np.ones(d), np.zeros((0, d)))
    before = np.full((count, d), np.inf)
    sketch = rng.standard_normal((d, min(d, count, _MAX_RANK)))
    for _ in range(_MAX_EM_STEPS):
        # P is seen only through its product with some probes, which turn toward its leading
        # eigenvectors from step to step. With d probes, nothing is lost.
        probes = np.linalg.qr(sketch).Q
        means, posterior_variances, sketch = _expect(prior, seen, probes)
        variances = means.var(axis=0) + posterior_variances
        loadings = np.sqrt(1 - shrinkage) * _loadings(sketch, probes, variances.sum())
        rest = np.maximum((1 - shrinkage) * variances - (loadings**2).sum(axis=0), 0)
        prior = LowRankGaussian(means.mean(axis=0), rest + shrinkage, loadings)
        if np.mean((means - before) ** 2) <= _SETTLED**2 * posterior_variances.mean():
            break
        before = means
    return LowRankGaussian(
        centre + scale * prior.centre, marginal * prior.variances, scale * prior.loadings
    )


def _ledoit_wolf(seen: Measurements) -> float:
    """The share of the correlations that is sampling error, and at least one example's share."""
    from sklearn.covariance import ledoit_wolf_shrinkage

    trusted = seen.values / (1 + seen.marginal_variances())
    sizes = np.sqrt((trusted**2).mean(axis=0))
    if np.count_nonzero(sizes) < 2:
        return 1.0
    share = ledoit_wolf_shrinkage(trusted[:, sizes > 0] / sizes[sizes > 0], assume_centered=True)
    return float(np.clip(share, 1 / len(trusted), 1))


def _expect(
    prior: LowRankGaussian, seen: Measurements, probes: Floats
) -> tuple[Floats, Floats, Floats]:
    """The posterior means, the average posterior variances, and the new P times `probes`."""
    means = np.empty(seen.values.shape)
    posterior_variances, sketch = np.zeros(len(probes)), np.zeros_like(probes)
    for rows, posterior in prior.blocks(seen):
        means[rows] = posterior.means
        posterior_variances += posterior.variances().sum(axis=0)
        sketch += posterior.total_covariance_times(probes)
    centred = means - means.mean(axis=0)
    sketch += centred.T @ (centred @ probes)
    return means, posterior_variances / len(means), sketch / len(means)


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
