"""Repeated measurements of each example, and their summaries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedgerow.arrays import Floats, Ints, Rows, ratio
from hedgerow.data.spread import FactorSpread


@dataclass(frozen=True, eq=False)
class Replicates:
    """All replicates as the rows of `values`, example after example; `counts` says how many each.

    A missing cell is NaN, and the summaries use the cells that are present.
    """

    values: Floats
    counts: Ints

    @cached_property
    def starts(self) -> Ints:
        """The row of each example's first replicate."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def owners(self) -> Ints:
        """The example that each row belongs to."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def take(self, rows: Rows) -> "Replicates":
        counts = self.counts[rows]
        jumps = self.starts[rows] - (np.cumsum(counts) - counts)
        return Replicates(self.values[np.repeat(jumps, counts) + np.arange(counts.sum())], counts)

    def present(self) -> Floats:
        """How many replicates measured each cell, of shape (N, d)."""
        return np.add.reduceat(~np.isnan(self.values), self.starts, dtype=np.float64)

    def bounds(self) -> tuple[Floats, Floats]:
        starts = self.starts
        return np.fmin.reduceat(self.values, starts), np.fmax.reduceat(self.values, starts)

    def mean(self) -> Floats:
        totals = np.add.reduceat(np.nan_to_num(self.values), self.starts)
        # Rounding can put the mean of equal values just beside them.
        return np.clip(ratio(totals, self.present(), np.nan), *self.bounds())

    def spread(self) -> FactorSpread:
        """The sample covariance (ddof 1) of one replicate, as a factor of at most d rows."""
        deviations = np.nan_to_num(self.values - self.mean()[self.owners])
        deviations /= np.sqrt(np.maximum(self.present() - 1, 1))[self.owners]
        n_features = self.values.shape[1]
        factors = np.zeros((len(self.counts), min(self.counts.max(), n_features), n_features))
        for count in np.unique(self.counts):
            examples = self.counts == count
            stack = deviations[self.starts[examples, None] + np.arange(count)]
            if count > n_features:
                stack = np.linalg.qr(stack).R
            factors[examples, : stack.shape[1]] = stack
        return FactorSpread(factors)
