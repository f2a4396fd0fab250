"""A table's shares, mean and error from the labels of a random sample of its rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.shift.intervals import Estimates, as_shares, interval
from hedgerow.shift.labels import LabelledSample
from hedgerow.shift.regression import Regression, influences, mean_variances
from hedgerow.shift.truths import Truths
from hedgerow.tables.names import counted

#: Fewer labels than this give no interval.
MIN_LABELS = 10
#: Rare large misses can be absent from a sample. So its variance is raised toward what the model's
#: own spreads imply, by this factor at most; and a share's to that of this many wrong labels.
_MOST_RAISED, _UNSEEN_MISSES = 2.0, 0.5


@dataclass(frozen=True, eq=False)
class SampleEstimator:
    """Estimates Q quantities of one kind, for the whole table or for any group of its rows.

    Attributes
    ----------
    predicted, variances : (n, Q), what the model expects of each sampled row, and how surely.
    z : (n, D), the sampled rows' coordinates.
    kind : "classes" are shares that add up to 1.
    """

    sample: LabelledSample
    truths: Truths
    predicted: Floats
    variances: Floats
    z: Floats
    kind: Literal["classes", "shares", "number"]

    def estimates(
        self, rows: Ints, predicted: Floats, z: Floats, coverage: float, prior: Floats | None = None
    ) -> Estimates:
        """For a group with these sampled rows, and these means of all its predictions and z.

        `prior` is the estimate without labels, if the group is like the training rows.
        """
        from scipy.special import stdtrit

        fit, known = self._regression, np.flatnonzero(np.isin(self._known, rows))
        if len(known) < MIN_LABELS:
            misses = MIN_LABELS * fit.mean_miss(np.arange(len(self._known)))
            misses += len(known) * fit.mean_miss(known) if len(known) else 0
            values = fit.fitted(predicted, z) + misses / (MIN_LABELS + len(known))
            basis = f"the model and {self._counted(rows)}; no interval under {MIN_LABELS} labels"
            return Estimates.without_intervals(self._tidied(values), basis)

        values, variances = fit.fitted(predicted, z) + fit.mean_miss(known), self._variances(known)
        score = float(stdtrit(len(known) - 1, (1 + coverage) / 2))
        lower, upper = interval(values, variances, self.kind != "number", score, len(known))
        down, up = self._leeway(rows, fit.mean_miss(known))
        ends = self._clipped(lower - down), self._clipped(upper + up)
        if prior is not None and (distance := ((values - prior) ** 2).sum()):
            # As James and Stein do. The interval stays that of the labels.
            shrunk = prior + (values - prior) * max(0, 1 - variances.sum() / distance)
            values = np.clip(shrunk, *ends)
        return Estimates.within(self._tidied(values), ends, self._counted(rows))

    @cached_property
    def _known(self) -> Ints:
        return np.flatnonzero(~self.sample.labels.blank)

    @cached_property
    def _regression(self) -> Regression:
        tables = self.truths.guess, self.predicted, self.z, self.sample.chances
        return Regression.fit(*(table[self._known] for table in tables))

    def _variances(self, known: Ints) -> Floats:
        chances = self._regression.chances[known]
        seen, parts = mean_variances(self._regression.held_out[known], chances), influences(chances)
        implied = parts @ self.variances[self._known[known]]
        unseen = 0 if self.kind == "number" else _UNSEEN_MISSES * parts.mean()
        variances: Floats = np.maximum(np.clip(implied, seen, _MOST_RAISED * seen), unseen)
        return variances

    def _leeway(self, rows: Ints, mean_miss: Floats) -> tuple[Floats, Floats]:
        """How far down and up the estimates go if all the blanks and limits are at one extreme."""
        truths, weights = self.truths, 1 / self.sample.chances[rows]
        assumed = self._regression.fitted(self.predicted[rows], self.z[rows]) + mean_miss
        assumed = np.where(self.sample.labels.blank[rows, None], assumed, truths.guess[rows])
        down, up = np.average([assumed - truths.low[rows], truths.high[rows] - assumed], 1, weights)
        return down, up

    def _clipped(self, values: Floats) -> Floats:
        return values if self.kind == "number" else np.clip(values, 0, 1)

    def _tidied(self, values: Floats) -> Floats:
        if self.kind == "number":
            return values
        total = 1.0 if self.kind == "classes" else float(np.clip(values.sum(), 0, 1))
        return as_shares(values, total)

    def _counted(self, rows: Ints) -> str:
        labels = self.sample.labels[rows]
        blanks, limits = int(labels.blank.sum()), int(np.count_nonzero(labels.limits))
        unknown = [counted(n, noun) for n, noun in ((blanks, "blank"), (limits, "limit")) if n]
        allowing = f", allowing for {' and '.join(unknown)}" if unknown else ""
        return counted(len(labels) - blanks, "sampled label") + allowing
