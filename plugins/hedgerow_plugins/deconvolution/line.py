"""Errors-in-variables linear regression: one Gaussian over the features and the target.

True values follow y = b + w'x + N(0, scatter^2), and both x and y are measured with noise. This is
the model of Kelly, "Some aspects of measurement error in linear regression of astronomical data".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hedgerow import Floats, Ints, progress
from hedgerow_plugins.deconvolution.measurements import Measurements
from hedgerow_plugins.deconvolution.mixture import Mixture
from hedgerow_plugins.deconvolution.mixture_em import Penalty, run_em

_CONFIDENCE = 0.95
_MAX_STEPS = 2000
# Of the whole log-likelihood, in which one standard error is worth 1/2.
_TOLERANCE = 1e-5
_STEP = 1e-5


@dataclass(frozen=True, eq=False)
class Line:
    """A fitted line, with 95% intervals.

    `estimates`, `lower` and `upper` list the slopes w, then the intercept b, then the scatter.
    `joint` is the Gaussian of (x, y).
    """

    joint: Mixture
    estimates: Floats
    lower: Floats
    upper: Floats


class _Gradients(NamedTuple):
    """The gradients of some quantities in the Gaussian's m, (..., d), and in its P, (..., d, d)."""

    in_mean: Floats
    in_covariance: Floats


def fit_line(seen: Measurements, weights: Floats, groups: Ints) -> Line:
    """Fit by maximum likelihood. The target is the last of d columns, and there are over d rows."""
    from scipy.special import stdtrit

    (count, d), weights = seen.values.shape, weights / weights.mean()
    centre, variances = seen.feature_moments()
    seen = seen.standardized(centre, variances)
    start = Mixture(np.ones(1), np.zeros((1, d)), np.eye(d)[None])
    joint = run_em(start, seen, weights, Penalty(np.eye(d), 0), _MAX_STEPS, _TOLERANCE / count)

    estimates, gradients = _coefficients(joint, centre, np.sqrt(variances))
    # The sandwich estimate of their variance, with each group as one independent observation.
    groups = np.unique(groups, return_inverse=True)[1]
    totals = np.zeros((groups.max() + 1, d + 1))
    np.add.at(totals, groups, _influences(joint, seen, weights, gradients))
    freedom = max(min(count - d, len(totals) - 1), 1)
    errors = np.sqrt((totals**2).sum(axis=0) * len(totals) / freedom)
    estimates[-1] *= count / (count - d)  # As in least squares, the line has fitted some scatter.

    t = stdtrit(freedom, (1 + _CONFIDENCE) / 2)
    lower, upper = estimates - t * errors, estimates + t * errors
    # A variance is skewed as chi-squared is, so its interval is even on a logarithmic scale.
    relative = np.sqrt(2 / freedom)
    ends = estimates[-1] + errors[-1] * np.expm1(t * relative * np.array([-1, 1])) / relative
    (lower[-1], upper[-1]), estimates[-1] = np.sqrt(np.maximum(ends, 0)), np.sqrt(estimates[-1])
    return Line(joint.unstandardized(centre, variances), estimates, lower, upper)


def _coefficients(joint: Mixture, centre: Floats, scale: Floats) -> tuple[Floats, _Gradients]:
    """w, b and scatter^2 in the data's units, and their gradients.

    With a = (-w, 1) in standard units, dw = P_xx^-1 (dP a)_x and d scatter^2 = a' dP a.
    """
    (mean,), (covariance,), d = joint.means, joint.covariances, len(centre)
    inverse = np.linalg.inv(covariance[:-1, :-1])
    residual = np.append(-inverse @ covariance[:-1, -1], 1.0)  # a
    units = scale[-1] / scale[:-1]
    slopes, pivot = -residual[:-1] * units, centre + scale * mean
    scatter = scale[-1] ** 2 * residual @ covariance @ residual

    of_slopes = np.pad(units[:, None] * inverse, [(0, 0), (0, 1)])[:, :, None] * residual
    of_intercept = -np.tensordot(pivot[:-1], of_slopes, 1)
    of_scatter = scale[-1] ** 2 * np.outer(residual, residual)
    in_covariance = np.concatenate([of_slopes, [of_intercept, of_scatter]])
    in_mean = np.zeros((d + 1, d))
    in_mean[-2] = scale[-1] * residual
    estimates = np.append(slopes, [pivot[-1] - slopes @ pivot[:-1], scatter])
    return estimates, _Gradients(in_mean, in_covariance)


def _influences(
    joint: Mixture, seen: Measurements, weights: Floats, gradients: _Gradients
) -> Floats:
    """How far each example moves each coefficient, (N, d + 1): its score over the information.

    The parameters are a, and the upper triangle of A, in m + R a and P + R A R'. R whitens the
    measurements, so that one size of step suits them all. The information is the rate at which the
    total score falls, by finite differences: with limits it has no simple formula.
    """
    d = seen.values.shape[1]
    roots = (block.components.root for block in joint.blocks(seen))
    precision = sum(np.einsum("aikn,ajkn->ij", root, root) for root in roots) / len(seen)
    whitener = np.linalg.inv(np.linalg.cholesky(precision)).T  # R
    i, j = np.triu_indices(d)

    def in_parameters(gradients: _Gradients) -> Floats:
        whitened = whitener.T @ gradients.in_covariance @ whitener
        folded = whitened[..., i, j] + (i != j) * whitened[..., j, i]
        return np.concatenate([gradients.in_mean @ whitener, folded], axis=-1)

    def total_score(parameters: Floats) -> Floats:
        change = np.zeros((d, d))
        change[i, j] = change[j, i] = parameters[d:]
        means = joint.means + whitener @ parameters[:d]
        moved = Mixture(joint.weights, means, joint.covariances + whitener @ change @ whitener.T)
        total = np.zeros(len(parameters))
        for rows, scores in _scores(moved, seen):
            total += in_parameters(_Gradients(*(np.tensordot(weights[rows], s, 1) for s in scores)))
        return total

    steps = _STEP * np.eye(d + len(i))
    moved = [total_score(step) for step in progress(steps, "Estimating the line's errors")]
    information = (total_score(np.zeros(len(steps))) - moved) / _STEP
    solved = np.linalg.lstsq(information, in_parameters(gradients).T)[0]
    moves = [in_parameters(scores) @ solved for _, scores in _scores(joint, seen)]
    influences: Floats = weights[:, None] * np.concatenate(moves)
    return influences


def _scores(joint: Mixture, seen: Measurements) -> Iterator[tuple[Ints, _Gradients]]:
    """Blocks of rows, with the gradients of their log-likelihoods: u and (u u' - T^-1) / 2."""
    for block in joint.blocks(seen):
        rows = np.unique(block.rows)
        slopes = block.components.slopes[:, 0, : len(rows)].T
        root = np.ascontiguousarray(block.components.root[:, :, 0, : len(rows)].transpose(2, 0, 1))
        yield rows, _Gradients(slopes, (slopes[:, :, None] * slopes[:, None] - root.mT @ root) / 2)
