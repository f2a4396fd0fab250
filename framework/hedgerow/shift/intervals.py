"""Estimates of several quantities, and the intervals around them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Bools, Floats, ratio


@dataclass(frozen=True, eq=False)
class Estimates:
    """Of Q quantities in one group of rows. Each array is (Q,).

    Attributes
    ----------
    lower, upper : NaN where there is no interval.
    basis : what each estimate and its interval rest on.
    """

    values: Floats
    lower: Floats
    upper: Floats
    basis: list[str]

    @classmethod
    def without_intervals(cls, values: Floats, basis: str) -> Self:
        blank = np.full(len(values), np.nan)
        return cls(values, blank, blank, [basis] * len(values))

    @classmethod
    def within(cls, values: Floats, ends: tuple[Floats, Floats], basis: str) -> Self:
        """The intervals are widened to hold the estimates, if need be."""
        lower, upper = np.minimum(ends[0], values), np.maximum(ends[1], values)
        return cls(values, lower, upper, [basis] * len(values))

    def __add__(self, other: "Estimates") -> "Estimates":
        """These quantities, and then the other's."""
        values, lower, upper = np.hstack([[e.values, e.lower, e.upper] for e in (self, other)])
        return Estimates(values, lower, upper, self.basis + other.basis)


def interval(
    values: Floats, variances: Floats, is_share: Bools | bool, score: float, rows: float
) -> tuple[Floats, Floats]:
    """The values plus or minus `score` standard errors; for shares, Wilson's interval.

    Wilson's is taken at the number of independent rows that would give a share the same variance.
    A share is not known to be nearer 0 or 1 than one in `rows`.
    """
    shares = np.clip(values, 0, 1)
    sure = np.clip(shares, 1 / (rows + 1), rows / (rows + 1))
    inflation = score**2 * ratio(variances, sure * (1 - sure))
    middle = (shares + inflation / 2) / (1 + inflation)
    half = np.sqrt(inflation * shares * (1 - shares) + inflation**2 / 4) / (1 + inflation)
    middle, half = np.where(is_share, [middle, half], [values, score * np.sqrt(variances)])
    return middle - half, middle + half


def as_shares(values: Floats, total: float = 1.0) -> Floats:
    """Estimates of shares, with none below 0 and with the given sum."""
    shares = np.maximum(values, 0)
    return ratio(shares * total, shares.sum())
