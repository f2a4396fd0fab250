"""The regression estimator of survey sampling, also called prediction-powered inference.

The truth y of the sampled rows is regressed on the model's predictions f and on the rows'
coordinates z, whose means over the table are known. With g = k f + z B,

    estimate = the table's mean of g + the sample's mean of (y - g), weighted by 1 / chance.

The interval holds however wrong the model is; a good model only makes it narrow. See Sarndal,
Swensson and Wretman, "Model assisted survey sampling".
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Floats, Ints

#: The slope k is drawn toward 1 as if by this many more rows, and kept in this range.
_SLOPE_PRIOR_ROWS, _SLOPES = 10, (0.0, 1.5)
#: The ridge penalties for B. The coordinates are used only if they beat none by this factor.
_PENALTIES, _WORTHWHILE = (100, 30, 10, 3, 1), 0.97
_MIN_ROWS_FOR_COORDINATES = 30


@dataclass(frozen=True, eq=False)
class Regression:
    """Fitted to Q quantities at once, so that shares that add up to 1 still do.

    Attributes
    ----------
    slope, coefficients : k, and B of shape (D, Q).
    misses : (n, Q), y - g.
    held_out : (n, Q), the same if each row had been left out of the fit, up to a constant.
    chances : (n,).
    """

    slope: float
    coefficients: Floats
    misses: Floats
    held_out: Floats
    chances: Floats

    @classmethod
    def fit(cls, truth: Floats, predicted: Floats, z: Floats, chances: Floats) -> Self:
        weights = 1 / chances / np.mean(1 / chances)
        y, f, x = (table - weights @ table / len(table) for table in (truth, predicted, z))
        squares, products = weights @ (f * f).sum(axis=1), weights @ (f * y).sum(axis=1)
        trust = len(y) / (len(y) + _SLOPE_PRIOR_ROWS)
        slope = float(np.clip(1 + trust * (products / squares - 1), *_SLOPES)) if squares else 1.0
        coefficients, held_out = _ridge(x, y - slope * f, weights)
        misses = truth - slope * predicted - z @ coefficients
        return cls(slope, coefficients, misses, held_out, chances)

    def fitted(self, predicted: Floats, z: Floats) -> Floats:
        """The g of some rows, or of their mean."""
        return self.slope * predicted + z @ self.coefficients

    def mean_miss(self, rows: Ints) -> Floats:
        mean: Floats = np.average(self.misses[rows], axis=0, weights=1 / self.chances[rows])
        return mean


def mean_variances(misses: Floats, chances: Floats) -> Floats:
    """The variances, (Q,), of the weighted means of n rows' misses, (n, Q)."""
    centred = misses - np.average(misses, axis=0, weights=1 / chances)
    return influences(chances) @ centred**2 * len(misses) / max(len(misses) - 2, 1)


def influences(chances: Floats) -> Floats:
    """How much of each row's variance, (n,), passes to the weighted mean."""
    shares: Floats = (1 - chances) * (1 / chances / np.sum(1 / chances)) ** 2
    return shares


def _ridge(x: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The coefficients with the least leave-one-out residuals, and those residuals."""
    best = np.zeros((x.shape[1], y.shape[1])), y
    size = np.sqrt((x**2).sum(axis=1).mean())
    if len(x) < _MIN_ROWS_FOR_COORDINATES or size < 1e-9:
        return best
    roots, least = np.sqrt(weights)[:, None], _WORTHWHILE * (weights**2 @ y**2).sum()
    left, values, right = np.linalg.svd(roots * x / size, full_matrices=False)
    projected = left.T @ (roots * y)
    for penalty in _PENALTIES:
        gains = values / (values**2 + penalty)
        coefficients = right.T @ (gains[:, None] * projected) / size
        held_out = (y - x @ coefficients) / (1 - left**2 @ (gains * values))[:, None]
        if (loss := (weights**2 @ held_out**2).sum()) < least:
            best, least = (coefficients, held_out), loss
    return best
