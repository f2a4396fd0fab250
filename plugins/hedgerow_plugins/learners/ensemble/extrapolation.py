"""What becomes of a predicted number at the edges of the training data.

The members never follow a line beyond the training rows. Their blend is held within reach of the
training targets, and only then moved along the slopes that the outermost rows have confirmed.
"""

from typing import Self

import numpy as np

from hedgerow import Floats, NumericTarget, State
from hedgerow_plugins.learners.ensemble import quantiles
from hedgerow_plugins.learners.ensemble.trend import Trend, is_straight
from hedgerow_plugins.learners.ensemble.warp import Warp

#: How far past the training targets a prediction may go, as a share of their range.
_REACH = 0.25
#: The share of the rows, at each end of a feature, on which its slope is checked.
_OUTER_SHARE = 0.15
#: In standard errors, what counts as a slope, and what counts as a change of slope.
_SIGNIFICANT = 3.0
#: No row shows how far the truth lies past the last limit, so this share of the distance is added
#: to the standard deviation.
_DOUBT_PAST_LIMITS = 0.5
#: Arrays of shape (2, ...) hold the lower side, and then the upper.
_OUTWARD = np.array([-1.0, 1.0])


class TargetSpan(State):
    """Quantiles beyond the `knees` (2,) bend smoothly, so that they never pass the `ends` (2,)."""

    knees: Floats
    ends: Floats

    @classmethod
    def fit(cls, target: NumericTarget, completed: Floats) -> Self:
        """`completed` has a likely value in place of each limit."""
        knees = np.array([completed.min(), completed.max()])
        reach = max(_REACH, 2 / np.sqrt(len(target))) * np.ptp(knees)
        ends = (knees + _OUTWARD * reach).clip(*target.range)
        return cls(knees.clip(*ends), ends)

    def hold(self, values: Floats) -> Floats:
        held: Floats = values.clip(*self.knees)
        for knee, room, side in zip(
            self.knees, np.abs(self.ends - self.knees), _OUTWARD, strict=True
        ):
            if room > 0 and (beyond := side * (values - knee) > 0).any():
                held[beyond] += room * np.tanh((values[beyond] - knee) / room)
        return held


class Extrapolation(State):
    """The way from the blend's quantiles to the final ones.

    Attributes
    ----------
    warp : the scale on which the blend predicts.
    last_limits : (2,), on that scale, the last value seen on each side that has limits; else inf.
    edges : (2, d), each feature's least and greatest measured value in training.
    slopes : (2, d), what a unit past the edge adds to the prediction; 0 without a confirmed line.
    slope_errors : (2, d), what it adds to the prediction's standard deviation.
    """

    warp: Warp
    last_limits: Floats
    span: TargetSpan
    edges: Floats
    slopes: Floats
    slope_errors: Floats

    @classmethod
    def fit(
        cls, measured: Floats, x: Floats, target: NumericTarget, completed: Floats, warp: Warp
    ) -> Self:
        """`measured` and the denoised `x` are (N, d), on one scale."""
        edges = np.nan_to_num([np.fmin.reduce(measured), np.fmax.reduce(measured)])
        slopes, errors = np.zeros((2, *edges.shape))
        if is_straight(x, completed, target.weights):
            slopes, errors = _confirmed_slopes(x, completed, target.weights)
        seen = warp.of(np.array([target.values.min(), target.values.max()]))
        last_limits = np.where(np.isin(_OUTWARD, target.limits), seen, _OUTWARD * np.inf)
        return cls(warp, last_limits, TargetSpan.fit(target, completed), edges, slopes, errors)

    def apply(self, pooled: Floats, measured: Floats, x: Floats) -> Floats:
        """`pooled` are the blend's quantiles, (Q, N)."""
        if np.isfinite(self.last_limits).any():
            depths = quantiles.MASSES @ np.abs(pooled - np.clip(pooled, *self.last_limits))
            pooled = quantiles.widened(pooled, _DOUBT_PAST_LIMITS * depths)
        pooled = self.warp.undo(pooled)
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
