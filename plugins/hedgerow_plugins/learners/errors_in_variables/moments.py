"""A more precise line, for errors that are uneven and say nothing of any true value.

Every example's features and target z_i then have one true covariance C, whatever its noise N_i is.
The estimating equations do not use that. Here C solves

    sum k_i T_i^-1 [(z_i - m) (z_i - m)' - N_i - C] T_i^-1 = 0,

where T_i is N_i plus a first guess at C. That is a scoring step of the Gaussian likelihood, but it
is unbiased for true values of any distribution.
"""

from dataclasses import replace

import numpy as np

from hedgerow import Effects, Floats
from hedgerow_plugins.deconvolution import Measurements
from hedgerow_plugins.learners.errors_in_variables.design import Design
from hedgerow_plugins.learners.errors_in_variables.fallback import is_barely_known
from hedgerow_plugins.learners.errors_in_variables.weighting import is_unrelated_across

_MOST_COLUMNS = 13
_EXAMPLES_PER_COLUMN = 30


def refined(first: Effects, seen: Measurements, design: Design, prior: Floats) -> Effects:
    """The `first` fit, improved where this applies. The target is the last column of `seen`."""
    count, p = seen.values.shape
    if design.gains is None or p > _MOST_COLUMNS or count < _EXAMPLES_PER_COLUMN * p:
        return first
    if is_barely_known(first) or not is_unrelated_across(seen):
        return first
    assert first.scatter is not None
    assert first.fieller is not None
    unit = seen.values[:, -1].std()
    seen = seen.standardized(np.zeros(p), np.append(np.ones(p - 1), unit**2))
    lift = np.vstack([np.eye(p - 1), first.estimates[:, :-1] / unit])
    guess = lift @ prior @ lift.T
    guess[-1, -1] += max(first.scatter.max() / unit**2, 1e-8)

    estimates, influences = _solve(seen, design.weights, guess)
    influences *= unit * count / (count - p)
    covariance = design.sandwich(influences, influences)[0][None]
    gained = covariance.diagonal(axis1=1, axis2=2) / first.std_errors**2
    return replace(
        first,
        estimates=unit * estimates[None],
        covariance=covariance,
        fieller=first.fieller * gained,
    )


def _solve(seen: Measurements, weights: Floats, guess: Floats) -> tuple[Floats, Floats]:
    """The slopes and the intercept, (p,), and how far each example moves them, (N, p)."""
    (count, p), noise = seen.values.shape, seen.covariances()
    inverses = np.linalg.inv(guess + noise)
    weighted = weights[:, None, None] * inverses
    to_mean = np.linalg.inv(weighted.sum(axis=0))
    mean = to_mean @ np.einsum("ijk,ik->j", weighted, seen.values)
    offsets = seen.values - mean

    information = np.tensordot(weighted, inverses, (0, 0)).transpose(0, 2, 1, 3)
    to_covariance = np.linalg.inv(information.reshape(p * p, -1))
    # Leaving a little of the noise in is Fuller's correction for small samples.
    products = offsets[:, :, None] * offsets[:, None] - (1 - (p + 4) / count) * noise
    covariance = (to_covariance @ (weighted @ products @ inverses).sum(axis=0).ravel()).reshape(
        p, p
    )
    inverse = np.linalg.inv(covariance[:-1, :-1])
    slopes = inverse @ covariance[:-1, -1]

    residual = np.append(-slopes, 1.0)
    gradients = np.kron(np.pad(inverse, [(0, 0), (0, 1)]), residual)
    scores = (weighted @ (products - covariance) @ inverses).reshape(count, -1)
    moves = scores @ (gradients @ to_covariance).T
    heights = np.einsum("ij,ij->i", residual @ to_mean @ weighted, offsets) - moves @ mean[:-1]
    return np.append(slopes, residual @ mean), np.column_stack([moves, heights])
