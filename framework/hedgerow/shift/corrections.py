"""What corrections of classes and of numbers share.

A correction is linear in the model's prediction and in the row's coordinates. Its size is left to
the labels: it is fitted under several priors, from "next to no change" to "much has changed", and
the fits are averaged by how well each prior accounts for the labels.
"""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.data.state import State
from hedgerow.interfaces.predictions import Predictions
from hedgerow.shift.marginals import Positions

#: Fewer labels than this correct only the level and the scale, and not by a row's coordinates.
MIN_ROWS_FOR_SLOPES = 20
#: The odds, before the labels are seen, that next to nothing has changed.
_ODDS_OF_NO_CHANGE = 10.0
_MAX_COMPONENTS = 16
_REACH_IN_DEVIATIONS = 3.0


class TrendBasis(State):
    """Linear functions of the coordinates, which level off beyond the labelled rows.

    Attributes
    ----------
    centre, bound : (D,), the labelled rows' mean, and the furthest from it that counts.
    slopes : (D, M).
    """

    centre: Floats
    bound: Floats
    slopes: Floats

    @classmethod
    def components(cls, z: Floats) -> Self:
        """The leading principal components, scaled so that their variances add up to 1."""
        z = np.nan_to_num(z)
        # Both are rounded, so that they say little of a few rows.
        centre = np.rint(8 * z.mean(axis=0)) / 8
        bound = np.ceil(8 * _REACH_IN_DEVIATIONS * z.std(axis=0) - 1e-9) / 8
        _, sizes, axes = np.linalg.svd(z - z.mean(axis=0), full_matrices=False)
        count = min(_MAX_COMPONENTS, int(np.sum(sizes > 1e-9))) * (len(z) >= MIN_ROWS_FOR_SLOPES)
        return cls(centre, bound, axes[:count].T * np.sqrt(len(z)) / np.linalg.norm(sizes[:count]))

    def __call__(self, z: Floats) -> Floats:
        offsets = np.clip(np.nan_to_num(z) - self.centre, -self.bound, self.bound)
        table: Floats = np.einsum("ij,jk->ik", offsets, self.slopes)
        return table

    def combined(self, coefficients: Floats) -> "TrendBasis":
        return TrendBasis(self.centre, self.bound, self.slopes @ coefficients)


class Correction(State, ABC):
    """Corrects a model's predictions for the population of some labelled rows.

    Attributes
    ----------
    tolerance : the remoteness that the labelled rows have shown to be no fault.
    fingerprint : tells those rows from others, and nothing else about them.
    """

    trend: TrendBasis
    tolerance: float
    fingerprint: str

    @abstractmethod
    def apply(self, given: Predictions, at: Positions) -> Predictions:
        """The new predictions. They have no guarantee, since that was about the old ones."""


@dataclass(frozen=True, eq=False)
class PriorFit:
    """A fit under one prior: its parameters, and the log of the labels' marginal likelihood."""

    parameters: Floats
    evidence: float


def prior_weights(fits: list[PriorFit]) -> Floats:
    """Each fit's posterior probability. The first is that of next to no change."""
    from scipy.special import softmax

    odds = np.append(_ODDS_OF_NO_CHANGE, np.full(len(fits) - 1, 1 / (len(fits) - 1)))
    weights: Floats = softmax(np.log(odds) + [fit.evidence for fit in fits])
    return weights


def tolerance_of(at: Positions) -> float:
    return float(np.ceil(4 * np.quantile(at.remoteness, 0.9, method="lower")) / 4)


def fingerprint_of(at: Positions) -> str:
    """The same for the same rows in any order, even after a spreadsheet has rounded them."""
    means = np.nan_to_num(at.z).mean(axis=0).round(3) + 0.0  # The sum turns -0.0 into 0.0.
    return hashlib.sha256(means.tobytes()).hexdigest()[:8]
