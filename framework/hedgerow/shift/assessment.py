"""`Assessment`: a model's predictions for some rows, beside where those rows lie."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedgerow.arrays import Bools, Floats
from hedgerow.interfaces.distributions import midpoints
from hedgerow.interfaces.predictions import Predictions
from hedgerow.shift.baselines import TargetSummary, expectations
from hedgerow.shift.doubt import FAR, with_doubt, without_certainty
from hedgerow.shift.marginals import Positions
from hedgerow.shift.sampling import doubts

_QUANTILES = 50


@dataclass(frozen=True, eq=False)
class Assessment:
    """A model's view of N rows.

    Attributes
    ----------
    own : the learner's predictions. Estimates with an interval start from these: they are what was
        checked on held-out rows, and unlike an adapted model's they owe nothing to any label.
    corrected : those, with the doubt of each row's reach, and then any corrections.
    remoteness : (N,), that of `at`, over what the corrections have shown to be no fault.
    bounds : the range of a numeric target.
    """

    own: Predictions
    corrected: Predictions
    at: Positions
    remoteness: Floats
    target: TargetSummary
    bounds: tuple[float, float]

    @property
    def is_far(self) -> Bools:
        return self.remoteness > FAR

    @cached_property
    def measured(self) -> Predictions:
        """The answer, but with far rows' guarantees, which a measure checks against the truth."""
        given = without_certainty(self.corrected, self.remoteness, self.target.variances[0])
        is_bounded = given is not self.corrected and np.isfinite(self.bounds).any()
        return given.within(*self.bounds) if is_bounded else given

    @cached_property
    def shown(self) -> Predictions:
        """The model's answer."""
        if not (given := self.measured).has("guarantee"):
            return given
        reasons = {"far from the training rows": self.is_far}
        return given.replace(guarantee=given.guarantee.withheld(reasons))

    @property
    def doubt(self) -> Floats:
        return doubts(with_doubt(self.own, self.at.reach), self.at.reach, self.target)

    def expected(self, given: Predictions, bins: Floats | None) -> Floats:
        """Each row's expected part in each quantity, (N, Q): the classes; or the mean and bins."""
        table = expectations(given, len(self.target.means))
        if not given.has("values"):
            return table
        means = np.clip(table, *self.target.plausible)  # No wild value may move a table's mean.
        if bins is None:
            return means
        steps = given.quantiles(midpoints(_QUANTILES)) if given.has("quantiles") else table
        return np.hstack([means, shares_in_bins(steps, bins)])


def shares_in_bins(numbers: Floats, edges: Floats) -> Floats:
    """The share of each row's numbers in each bin, (N, B). As in NumPy, the last bin is closed."""
    ends = np.append(edges[:-1], np.nextafter(edges[-1], np.inf))
    return np.diff([(numbers < end).mean(axis=1) for end in ends], axis=0).T
