"""What labels say of each quantity, where some of them are limits or blank."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.interfaces.distributions import midpoints
from hedgerow.interfaces.predictions import Predictions
from hedgerow.shift.assessment import shares_in_bins
from hedgerow.shift.labels import Labels

_STEPS = 200


@dataclass(frozen=True, eq=False)
class Truths:
    """Each of n rows' part in each of Q quantities. Each array is (n, Q).

    Attributes
    ----------
    guess : the truth; for a limit, what the model expects beyond it. Not read for a blank.
    low, high : the least and the most that the truth may be.
    """

    guess: Floats
    low: Floats
    high: Floats

    @classmethod
    def of_classes(cls, labels: Labels, n_classes: int) -> Self:
        truth = 1.0 * (labels.values[:, None] == np.arange(n_classes))
        return cls(truth, truth, truth + labels.blank[:, None])

    @classmethod
    def of_numbers(cls, labels: Labels, given: Predictions, bounds: tuple[float, float]) -> Self:
        """A limit reaches to the target's bound, if it has one.

        Else a limit, like a blank, may be as extreme as any label is, or as the model's 99%
        interval for that row, and at least two of the labels' standard deviations beyond itself.
        """
        values, limits = labels.values, labels.limits
        steps = quantile_steps(given)
        slack = 2 * np.nanstd(values)
        least = np.fmin(np.minimum(steps[:, 0], np.nanmin(values)), values - slack)
        most = np.fmax(np.maximum(steps[:, -1], np.nanmax(values)), values + slack)
        least, most = np.clip([least, most], *bounds)
        low = np.where(limits < 0, bounds[0] if np.isfinite(bounds[0]) else least, values)
        high = np.where(limits > 0, bounds[1] if np.isfinite(bounds[1]) else most, values)
        low = np.where(labels.blank, least, np.fmin(low, values))
        high = np.where(labels.blank, most, np.fmax(high, values))
        guess = np.clip(imputed(labels, steps, np.full(len(values), 0.5)), low, high)
        return cls(guess[:, None], low[:, None], high[:, None])

    def in_bins(self, edges: Floats) -> "Truths":
        """From the truths of a number."""
        is_open = self.low < self.high
        # A limit's own number is not among those that the truth may be.
        inner = np.nextafter([self.low, self.high], [self.high, self.low])
        low, high = np.where(is_open, inner, self.low)
        guess = shares_in_bins(np.clip(self.guess, low, high), edges)
        sure = shares_in_bins(low, edges) * shares_in_bins(high, edges)
        return Truths(guess, sure, np.maximum(sure, (low < edges[1:]) & (high >= edges[:-1])))

    def errors(self, given: Predictions) -> "Truths":
        """Each row's error: 1 for a wrong label, or a number's absolute miss."""
        if not given.has("values"):
            picked = np.arange(len(self.guess)), given.labels, None
            return Truths(1 - self.guess[picked], 1 - self.high[picked], 1 - self.low[picked])
        values = given.values[:, None]
        nearest = np.abs(np.clip(values, self.low, self.high) - values)
        farthest = np.maximum(self.high - values, values - self.low)
        return Truths(np.abs(self.guess - values), nearest, farthest)


def quantile_steps(given: Predictions) -> Floats:
    """Equally likely values of each row's number, in rising order, (n, S)."""
    return given.quantiles(midpoints(_STEPS)) if given.has("quantiles") else given.values[:, None]


def imputed(labels: Labels, steps: Floats, levels: Floats) -> Floats:
    """The labels, with each limit replaced by a quantile of the `steps` that lie beyond it."""
    values, count = labels.values, steps.shape[1]
    below = (steps < values[:, None]).sum(axis=1)
    ranks = np.where(labels.limits < 0, levels * below, below + levels * (count - below))
    drawn = steps[np.arange(len(values)), np.minimum(ranks.astype(np.intp), count - 1)]
    low = np.where(labels.limits < 0, -np.inf, values)
    high = np.where(labels.limits > 0, np.inf, values)
    filled: Floats = np.clip(drawn, low, high)
    return filled
