"""A logarithmic scale for a target that calls for one, as a concentration does."""

from dataclasses import replace

import numpy as np
from scipy.special import log_ndtr

from hedgerow import Floats, NumericTarget, State
from hedgerow_plugins.learners.ensemble.censoring import completed_by_line
from hedgerow_plugins.learners.ensemble.trend import Trend

#: The units that are tried, as shares of the median distance from the floor.
_UNITS = (1.0, 0.2, 0.02)
#: In the log likelihood for each measured row, what a warp must gain to be used.
_LEAST_GAIN = 0.1
_MAX_ROWS, _STEPS = 1000, 10


class Warp(State):
    """The scale on which a number is learned. This one leaves it as it is."""

    def of(self, values: Floats) -> Floats:
        return values

    def undo(self, warped: Floats) -> Floats:
        return warped

    def of_target(self, target: NumericTarget) -> NumericTarget:
        return target


class LogWarp(Warp):
    """asinh((y - `floor`) / `unit`). It is a logarithm above a few units, and takes any value."""

    floor: float
    unit: float

    def of(self, values: Floats) -> Floats:
        return np.arcsinh((values - self.floor) / self.unit)

    def undo(self, warped: Floats) -> Floats:
        values: Floats = self.floor + self.unit * np.sinh(warped.clip(-50, 50))
        return values

    def of_target(self, target: NumericTarget) -> NumericTarget:
        values, (low, high) = target.values, self.of(np.array(target.range))
        std = (self.of(values + target.std) - self.of(values - target.std)) / 2
        return replace(target, values=self.of(values), std=std, stated_range=(low, high))


def choose_warp(target: NumericTarget, x: Floats) -> Warp:
    """The warp under which a line in `x` makes the targets likeliest, if it clearly does.

    This is the method of Box and Cox, "An analysis of transformations".
    """
    floor, rows = target.range[0], slice(None, None, 1 + len(target) // _MAX_ROWS)
    target, x = target[rows], x[rows]
    above = target.values[(target.values > floor) & (target.limits == 0)]
    if np.isinf(floor) or len(np.unique(above)) < 2:
        return Warp()
    # A pile of values on the floor would make any logarithm look likely.
    piled = (target.values <= floor) & (target.limits == 0)
    values, limits = np.where(piled, above.min(), target.values), target.limits - piled
    target = replace(target, values=values, limits=limits)
    measured = target.weights * (limits == 0)

    def log_likelihood(warp: LogWarp) -> float:
        slopes = 1 / np.hypot(values - floor, warp.unit)
        return _log_likelihood(warp.of_target(target), x) + float(measured @ np.log(slopes))

    warps = [LogWarp(floor, float(share * (np.median(above) - floor))) for share in _UNITS]
    gains = np.array([log_likelihood(warp) for warp in warps]) - _log_likelihood(target, x)
    return warps[gains.argmax()] if gains.max() > _LEAST_GAIN * measured.sum() else Warp()


def _log_likelihood(target: NumericTarget, x: Floats) -> float:
    """That of a censored linear regression, with each row left out in turn."""
    completed = completed_by_line(target, x, _STEPS)
    residuals = Trend.fit(x, completed, target.weights)[1]
    std = np.sqrt(target.mean(residuals**2)) + 1e-100
    scores = (target.values - completed + residuals) / std
    densities = -0.5 * scores**2 - np.log(np.sqrt(2 * np.pi) * std)
    return float(
        target.weights @ np.where(target.limits, log_ndtr(-target.limits * scores), densities)
    )
