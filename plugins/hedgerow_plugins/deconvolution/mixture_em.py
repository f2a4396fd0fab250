"""Fitting a `Mixture` to noisy measurements by EM.

This is the method of Bovy, Hogg and Roweis, "Extreme deconvolution: inferring complete distribution
functions from noisy, heterogeneous and incomplete observations".
"""

from dataclasses import dataclass

import numpy as np

from hedgerow import Floats, InputError, progress
from hedgerow_plugins.deconvolution.measurements import Measurements
from hedgerow_plugins.deconvolution.mixture import Mixture

#: An example costs d^3 operations for each component, which is too slow past this.
MAX_FEATURES = 64

_MAX_EXAMPLES = 20_000
#: The start takes limits for values, so with them it has further to go.
_OVERALL_STEPS, _OVERALL_STEPS_WITH_LIMITS = 10, 30
_K_MEANS_STEPS = 5
# As a share of each feature's variance. It keeps exact, collinear features from making P singular.
_RIDGE = 1e-7


@dataclass(frozen=True, eq=False)
class Penalty:
    """How each covariance is regularized, in standardized units.

    It is averaged with `covariance`, which counts as `examples` examples. Then it moves toward its
    own diagonal by the share `shrinkage`.
    """

    covariance: Floats
    examples: float
    shrinkage: float = 0.0

    def apply(self, covariances: Floats, counts: Floats) -> Floats:
        """Regularize K covariances, each estimated from `counts` examples."""
        share = (self.examples / (self.examples + counts))[:, None, None]
        blend = (1 - share) * covariances + share * self.covariance
        identity = np.eye(len(self.covariance))
        shrunk: Floats = blend * (1 - self.shrinkage * (1 - identity)) + _RIDGE * identity
        return shrunk


def supported_components(count: int, d: int) -> int:
    """The most components that `count` examples of d features can fit: one for every 2 d."""
    return 1 if d > MAX_FEATURES else max(1, count // (2 * d))


def fit_mixture(
    seen: Measurements,
    components: int = 4,
    *,
    weights: Floats | None = None,
    seed: int = 0,
    steps: int = 25,
    shrinkage: float = 0.0,
    restarts: int = 1,
    toward: Mixture | None = None,
    keep_scatter: bool = False,
) -> Mixture:
    """Fit the distribution of the true values, on at most 20,000 of the examples.

    Parameters
    ----------
    seen : N measurements of at most `MAX_FEATURES` features.
    components : how many Gaussians, K. There are fewer if `supported_components` is less.
    weights : (N,), how much each example counts. Default: all alike.
    seed : fixes the starting point, and the choice of examples.
    steps : the most EM steps to take.
    shrinkage : the share by which each covariance moves toward its diagonal. Besides, each is
        averaged with the overall covariance over K^(2/d), which counts as d/2 + 1 examples.
    restarts : how many fits to average. The result has the components of them all.
    toward : a mixture whose covariance stands in for the overall one, to help few examples.
    keep_scatter : whether the components start with all of the last feature's variance given the
        others. Where that feature has only limits, nothing would widen them later.
    """
    d = seen.values.shape[1]
    require_narrow(d)
    rng = np.random.default_rng(seed)
    seen, weights = _training_sample(seen, weights, rng)
    if toward is None:
        units, anchor = seen.feature_moments(), np.eye(d)
    else:
        covariance = toward.covariance()
        units = toward.weights @ toward.means, np.diag(covariance)
        anchor = covariance / np.sqrt(np.outer(units[1], units[1]))
    seen = seen.standardized(*units)
    overall = _overall(seen, weights, anchor)

    k = min(components, supported_components(len(seen), d))
    anchor = overall.covariances[0] if toward is None else anchor
    penalty = Penalty(_share_of(anchor, k, keep_scatter), d / 2 + 1, shrinkage)
    covariances = np.tile(_share_of(overall.covariances[0], k, keep_scatter), (k, 1, 1))
    fits = []
    for _ in range(restarts if k > 1 else 1):
        start = Mixture(np.full(k, 1 / k), _centres(overall, seen, weights, k, rng), covariances)
        fits.append(run_em(start, seen, weights, penalty, steps))
    return Mixture.blend(fits, np.ones(len(fits))).unstandardized(*units)


def fit_gaussian(seen: Measurements, weights: Floats) -> Mixture:
    """A quick fit of one Gaussian."""
    centre, variances = seen.feature_moments()
    seen, weights = seen.standardized(centre, variances), weights / weights.mean()
    return _overall(seen, weights, np.eye(len(centre))).unstandardized(centre, variances)


def require_narrow(d: int) -> None:
    """Refuse more features than a dense covariance is practical for."""
    if d > MAX_FEATURES:
        raise InputError(
            f"A mixture of Gaussians takes at most {MAX_FEATURES} columns, and the data has {d:,}."
            " Keep the best features with the `select` transform, or choose another learner."
        )


def _training_sample(
    seen: Measurements, weights: Floats | None, rng: np.random.Generator
) -> tuple[Measurements, Floats]:
    """The examples to fit on, and their weights, which are positive and average 1."""
    weights = np.ones(len(seen)) if weights is None else weights
    rows = np.flatnonzero(weights)
    if len(rows) > _MAX_EXAMPLES:
        rows = np.sort(rng.choice(rows, _MAX_EXAMPLES, replace=False))
    return seen.take(rows), weights[rows] / weights[rows].mean()


def _overall(seen: Measurements, weights: Floats, anchor: Floats) -> Mixture:
    start = Mixture(np.ones(1), np.zeros((1, len(anchor))), anchor[None])
    has_limits = seen.limits is not None and seen.limits.any()
    steps = _OVERALL_STEPS_WITH_LIMITS if has_limits else _OVERALL_STEPS
    return run_em(start, seen, weights, Penalty(anchor, len(anchor) / 2 + 1), steps)


def _share_of(covariance: Floats, k: int, keep_scatter: bool) -> Floats:
    """The covariance of each of k components that share one Gaussian's volume."""
    parts = k ** (2 / len(covariance))
    own: Floats = covariance / parts
    if keep_scatter:
        own[-1, -1] += (1 - 1 / parts) / np.linalg.inv(covariance)[-1, -1]
    return own


def _centres(
    overall: Mixture, seen: Measurements, weights: Floats, k: int, rng: np.random.Generator
) -> Floats:
    """Where EM starts: the k-means centres of the denoised examples."""
    from sklearn.cluster import kmeans_plusplus

    points = overall.posterior(seen, "none").means
    state = int(rng.integers(2**32))
    centres: Floats = kmeans_plusplus(points, k, sample_weight=weights, random_state=state)[0]
    for _ in range(_K_MEANS_STEPS):
        nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        members = (nearest == np.arange(k)[:, None]) * weights
        sizes = members.sum(axis=1, keepdims=True)
        np.divide(members @ points, sizes, out=centres, where=sizes > 0)
    return centres


def run_em(
    mixture: Mixture,
    seen: Measurements,
    weights: Floats,
    penalty: Penalty,
    steps: int,
    tolerance: float = 1e-5,
) -> Mixture:
    """Take EM steps until the mean log-likelihood changes by less than `tolerance`."""
    before = -np.inf
    for _ in progress(range(steps), "Deconvolving"):
        mixture, log_likelihood = em_step(mixture, seen, weights, penalty)
        if abs(log_likelihood - before) < tolerance:
            break
        before = log_likelihood
    return mixture


def em_step(
    mixture: Mixture, seen: Measurements, weights: Floats, penalty: Penalty
) -> tuple[Mixture, float]:
    """The next mixture, and the mean log-likelihood under this one.

    Let <.> average over the examples, by their weight in a component. With u and T as in
    `Conditioned`, the posterior moments give the component its next parameters:

        m + P <u>        and        P + P (<u u' - T^-1> - <u> <u>') P
    """
    k, d = mixture.means.shape
    counts, first, second = np.full(k, 1e-10), np.zeros((k, d, 1)), np.zeros((k, d, d))
    total = 0.0
    for rows, components, shares, log_likelihood in mixture.blocks(seen):
        own = weights[rows] / (2 if rows[0] == rows[-1] else 1)  # A lone example comes twice.
        shares = shares * own
        slopes, root = components.slopes.swapaxes(0, 1), components.root.swapaxes(1, 2)
        total += float(own @ log_likelihood)
        counts += shares.sum(axis=1)
        first += slopes @ shares[:, :, None]
        second += (slopes * shares[:, None]) @ slopes.mT
        for row in root:
            second -= (row * shares[:, None]) @ row.mT
    first, second = first / counts[:, None, None], second / counts[:, None, None]
    old = mixture.covariances
    change = old @ (second - first @ first.mT) @ old
    covariances = penalty.apply(old + (change + change.mT) / 2, counts)
    means = mixture.means + (old @ first)[:, :, 0]
    return Mixture(counts / counts.sum(), means, covariances), total / weights.sum()
