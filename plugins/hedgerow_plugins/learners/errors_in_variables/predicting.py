"""Predictions: the fitted effects, applied to what a measurement says of the true features."""

import numpy as np

from hedgerow import Effects, Floats, Predictions
from hedgerow_plugins.deconvolution import Measurements, Mixture

#: A prime, so that each power of the generator visits every point of the lattice.
_NODES, _GENERATOR = 61, 17


def predict_numbers(line: Effects, prior: Mixture, seen: Measurements) -> Predictions:
    """Student's t, as wide as the scatter, the features' errors and the line's own together."""
    from scipy.special import stdtrit

    assert line.scatter is not None
    points, covariances = _posterior(line, prior, seen)
    values = np.einsum("ij,j->i", points, line.estimates[0])
    variances = covariances[:, 0, 0] + np.einsum("ij,jk,ik->i", points, line.covariance[0], points)
    # A scatter below its own standard error may well be that large.
    std, freedom = np.sqrt(np.maximum(variances, 0) + line.scatter.max()), np.max(line.freedom)
    return Predictions(
        values=values,
        quantiles=lambda levels: values[:, None] + std[:, None] * stdtrit(freedom, levels),
        of_true_target=True,
    )


def predict_probabilities(line: Effects, prior: Mixture, seen: Measurements) -> Floats:
    """The classes' probabilities, (N, K), averaged over a lattice of the possible log odds."""
    from scipy.special import ndtri, softmax

    points, covariances = _posterior(line, prior, seen)
    logits = np.einsum("ij,cj->ci", points, line.estimates)
    sizes = 1e-9 * (1 + np.einsum("icc->i", covariances))[:, None, None]
    roots = np.linalg.cholesky(covariances + sizes * np.eye(len(logits)))
    strides = [pow(_GENERATOR, k, _NODES) for k in range(len(logits))]
    nodes = ndtri((np.outer(np.arange(_NODES), strides) % _NODES + 0.5) / _NODES)
    total, every = np.zeros((2, len(logits) + 1, len(points)))
    for node in (nodes - nodes.mean(axis=0)) / nodes.std(axis=0):
        every[1:] = logits + np.einsum("icd,d->ci", roots, node)
        total += softmax(every, axis=0)
    probabilities: Floats = total.T / _NODES
    return probabilities


def _posterior(line: Effects, prior: Mixture, seen: Measurements) -> tuple[Floats, Floats]:
    """The true features' means, followed by 1; and the C predictors' covariances, (N, C, C)."""
    slopes = line.estimates[:, :-1]
    points = np.ones((len(seen), slopes.shape[1] + 1))
    covariances = np.empty((len(seen), len(slopes), len(slopes)))
    for rows, components, _, _ in prior.blocks(seen):
        points[rows, :-1] = components.means()[:, 0].T
        along = np.einsum("cj,jkn->ckn", slopes, components.covariances()[:, :, 0])
        covariances[rows] = np.einsum("ckn,dk->ncd", along, slopes)
    return points, covariances
