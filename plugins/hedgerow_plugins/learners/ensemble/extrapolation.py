"""What becomes of a predicted number at the edges of the training data.

The members never follow a line beyond the training rows. Their blend is held within reach of the
training targets, and only then moved along the slopes that the outermost rows have confirmed.
"""

from typing import Self

import numpy as np

from hedgerow import Floats, NumericTarget, State
from hedgerow_plugins.learners.ensemble import quantiles
from hedgerow_plugins.learners.ensemble.trend import Trend, is_straight

#: How far past the training targets a prediction may go, as a share of their range.
_REACH = 0.25
#: The share of the rows, at each end of a feature, on which its slope is checked.
_OUTER_SHARE = 0.15
#: In standard errors, what counts as a slope, and what counts as a change of slope.
_SIGNIFICANT = 3.0
#: Arrays of shape (2, ...) hold the lower side, and then the upper.
_OUTWARD = np.array([-1.0, 1.0])


class TargetSpan(State):
    """Quantiles beyond the `knees` (2,) bend smoothly, so that they never pass the `ends` (2,)."""

    knees: Floats
    ends: Floats

    @classmethod
    def fit(cls, target: NumericTarget, completed: Floats) -> Self:
        """`completed` has a likely value in place of each limit."""
        given, likely = (np.array([y.min(), y.max()]) for y in (target.values, completed))
        reach = max(_REACH, 2 / np.sqrt(len(target))) * np.ptp(completed)
        ends = (likely + _OUTWARD * reach).clip(*target.range)
        # No row shows the shape beyond the last limit, so the bend starts halfway to the end.
        inward = np.minimum(_OUTWARD * likely, _OUTWARD * (given + ends) / 2)
        return cls((_OUTWARD * inward).clip(*ends), ends)

    def hold(self, values: Floats) -> Floats:
        held: Floats = values.clip(*self.knees)
        for knee, room, side in zip(
            self.knees, np.abs(self.ends - self.knees), _OUTWARD, strict=True
        ):
            if room > 0 and (beyond := side * (values - knee) > 0).any():
                held[beyond] += room * np.tanh((values[beyond] - knee) / room)
        return held


class Extrapolation(State):
    """Each array but `span` is (2, d), for the low and the high end of each feature.

    Attributes
    ----------
    edges : the least and the greatest measured value in training.
    slopes : what a unit past the edge adds to the prediction; 0 where no line was confirmed.
    slope_errors : what it adds to the prediction's standard deviation.
    """

    span: TargetSpan
    edges: Floats
    slopes: Floats
    slope_errors: Floats

    @classmethod
    def fit(cls, measured: Floats, x: Floats, target: NumericTarget, completed: Floats) -> Self:
        """`measured` and the denoised `x` are (N, d), on one scale."""
        edges = np.nan_to_num([np.fmin.reduce(measured), np.fmax.reduce(measured)])
        slopes, errors = np.zeros((2, *edges.shape))
        if is_straight(x, completed, target.weights):
            slopes, errors = _confirmed_slopes(x, completed, target.weights)
        return cls(TargetSpan.fit(target, completed), edges, slopes, errors)

    def apply(self, pooled: Floats, measured: Floats, x: Floats) -> Floats:
        """From the blend's quantiles (Q, N) to the final ones."""
        # A value is as far out as both its measurement and its posterior mean say. A gap is not.
        below = np.fmin(np.maximum(measured, x) - self.edges[0], 0)
        above = np.fmax(np.minimum(measured, x) - self.edges[1], 0)
        moves = below @ self.slopes[0] + above @ self.slopes[1]
        variances = below**2 @ self.slope_errors[0] ** 2 + above**2 @ self.slope_errors[1] ** 2
        held = self.span.hold(pooled)
        # A median that had to be held back is that much less sure.
        variances += (held - pooled)[quantiles.MEDIAN] ** 2
        if (unsure := variances > 0).any():
            held[:, unsure] = quantiles.widened(held[:, unsure], np.sqrt(variances[unsure]))
        moved: Floats = held + moves
        return moved


def _confirmed_slopes(x: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The slopes at each end of each feature, and their errors.

    A line's leave-one-out residuals show how its slope changes among the outermost rows. Where it
    does, the smaller of the two slopes is followed. Where those rows show no slope, none is.
    """
    line, residuals = Trend.fit(x, y, weights)
    shares = weights / weights.sum()
    knots = np.quantile(x, [_OUTER_SHARE, 1 - _OUTER_SHARE], axis=0)
    outer = np.array([np.minimum(x - knots[0], 0), np.maximum(x - knots[1], 0)])
    # The line has already taken up the part of a bend that is linear in the feature.
    centred = x - shares @ x
    outer -= (shares @ outer)[:, None]
    outer -= centred * (shares @ (outer * centred) / (shares @ centred**2 + 1e-300))[:, None]
    sizes = weights @ outer**2 + 1e-20
    changes = (weights * residuals) @ outer / sizes
    errors = np.sqrt(shares @ residuals**2 / sizes)

    at_ends = line.slopes + changes
    smaller = np.where(np.abs(at_ends) < np.abs(line.slopes), at_ends, line.slopes)
    slopes = np.where(np.abs(changes) > _SIGNIFICANT * errors, smaller, line.slopes)
    confirmed = np.sign(line.slopes) * at_ends > _SIGNIFICANT * errors
    return confirmed * slopes, confirmed * np.hypot(errors, changes)
