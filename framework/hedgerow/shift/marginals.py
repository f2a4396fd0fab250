"""How each column of some rows is distributed, as counts and sums that add up over blocks."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints, ratio, row_blocks, row_dots
from hedgerow.data.state import State

_BINS_PER_UNIT, _SPAN = 3, 4
#: The edges of every histogram, in z. They avoid 0, where a column that is mostly one value lies.
EDGES = (np.arange(-_SPAN * _BINS_PER_UNIT, _SPAN * _BINS_PER_UNIT) + 0.5) / _BINS_PER_UNIT
#: A bin for gaps comes first, then one below each edge, and one above the last.
N_BINS = len(EDGES) + 2
#: Each block costs a whole table of counts, so a wider table's blocks get no shorter.
_WIDE = 256


@dataclass(frozen=True, eq=False)
class Positions:
    """Where N rows lie, relative to the training rows.

    Attributes
    ----------
    cells : (N, 2 d), each value and each error bar.
    z : (N, D), their `Coordinates`.
    reach : (N,), as `Region` defines it.
    unusual : (N,), whether the reach is one that only 1% of like rows have.
    remoteness : (N,), the reach of the values alone, in units of the least unusual reach. It is
        given as 1 where it is less.
    """

    cells: Floats
    z: Floats
    reach: Floats
    unusual: Bools
    remoteness: Floats

    def __getitem__(self, rows: Ints) -> "Positions":
        return Positions(*(array[rows] for array in vars(self).values()))


class Additive(State):
    """Counts and sums, which add field by field."""

    def __add__(self, other: Self) -> Self:
        names = [field.name for field in fields(self)]
        return type(self)(*(getattr(self, name) + getattr(other, name) for name in names))


class Marginals(Additive):
    """Some rows, column by column.

    Attributes
    ----------
    rows : how many there are.
    counts : (D, B), the histogram of each coordinate.
    outliers : (2,), how many have a reach above 1, and how many are unusual.
    sums : (D,), of each coordinate.
    log_sizes : (3, 2 d). For each value and error bar, over the cells that are not 0: their
        count, and the sums of log |x| and of its square. A change of unit moves only their mean.
    """

    rows: int
    counts: Ints
    outliers: Ints
    sums: Floats
    log_sizes: Floats

    @classmethod
    def of(cls, at: Positions) -> Self:
        counts, sums = np.zeros((at.z.shape[1], N_BINS), np.intp), np.zeros(at.z.shape[1])
        log_sizes = np.zeros((3, at.cells.shape[1]))
        for rows in row_blocks(len(at.z), min(at.z.shape[1], _WIDE)):
            counts += histograms(at.z[rows])
            sums += np.nansum(at.z[rows], axis=0)
            sizes = np.abs(at.cells[rows])
            is_sized = sizes > 0
            logs = np.log(np.where(is_sized, sizes, 1))
            log_sizes += is_sized.sum(axis=0), logs.sum(axis=0), row_dots(logs.T, logs.T)
        outliers = np.array([(at.reach > 1).sum(), at.unusual.sum()])
        return cls(len(at.z), counts, outliers, sums, log_sizes)

    @property
    def missing(self) -> Floats:
        """The share of gaps in each coordinate, (D,)."""
        return self.counts[:, 0] / self.rows

    @property
    def means(self) -> Floats:
        """Of each coordinate's numbers, (D,)."""
        return ratio(self.sums, self.rows * (1 - self.missing), np.nan)

    @property
    def log_moments(self) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of log |x|, each (2 d,)."""
        counts, sums, squares = self.log_sizes
        means = ratio(sums, counts, np.nan)
        return means, np.sqrt(np.maximum(ratio(squares, counts) - means**2, 0))


def histograms(z: Floats) -> Ints:
    """How many rows fall in each bin of each coordinate, (D, B)."""
    steps = np.clip((z - EDGES[0]) * _BINS_PER_UNIT + 2, 1, N_BINS - 1)
    bins = np.fmax(steps, 0).astype(np.intp) + N_BINS * np.arange(z.shape[1])
    return np.bincount(bins.ravel("K"), minlength=N_BINS * z.shape[1]).reshape(-1, N_BINS)
