"""A measure's mean and standard error, from several splits or from the examples of one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats


@dataclass(frozen=True)
class Estimate:
    """A mean and its standard error, which comes from `count` values and is NaN if unknown."""

    mean: float
    se: float
    count: int

    @classmethod
    def of(cls, values: Sequence[float], overlap: float) -> Self:
        """Nadeau and Bengio's correction: the variance of the mean is (1/J + overlap) s^2.

        `overlap` is the ratio of test to training examples. Without it, repeating the splits
        would shrink the error to nothing, though they bring no new data.
        """
        count = len(values)
        variance = np.var(values, ddof=1) if count > 1 else math.nan
        return cls(float(np.mean(values)), math.sqrt((1 / count + overlap) * variance), count)

    @classmethod
    def of_examples(cls, values: Floats, weights: NDArray[Any]) -> Self:
        """The weighted mean of independent values."""
        shares = weights / (weights.sum() or math.nan)
        mean = float(shares @ values)
        return cls(mean, float(np.linalg.norm(shares * (values - mean))), len(values))

    @classmethod
    def of_splits(cls, splits: Sequence[Sequence[float]], overlap: float, share: float = 1) -> Self:
        """Each split is its value, and may go on with its value without each of G blocks of rows.

        A split's jackknife variance is G - 1 times the variance of those. So few splits have an
        error with the rows' degrees of freedom, and it is no less than the rows alone give.
        `share` is the part of all the tested rows that one split tests.
        """
        found = cls.of([value for value, *_ in splits], overlap)
        jackknives = [left_out for _, *left_out in splits if len(left_out) > 1]
        if len(jackknives) < len(splits):
            return found
        variance = share * np.mean([(len(one) - 1) * np.var(one) for one in jackknives])
        if math.isnan(variance):
            return found
        count = 1 + sum(len(one) - 1 for one in jackknives)
        return cls(found.mean, float(np.fmax(found.se, math.sqrt(variance))), count)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Student's interval, with `count` - 1 degrees of freedom."""
        from scipy.special import stdtrit

        half = float(stdtrit(self.count - 1, (1 + level) / 2)) * self.se
        return self.mean - half, self.mean + half
