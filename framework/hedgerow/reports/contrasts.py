"""Whether one row is measurably better than another."""

import math
from dataclasses import dataclass
from typing import Literal, Self

from hedgerow.experiment.results import CVResult


@dataclass(frozen=True, eq=False)
class Contrast:
    """A row against another on the same splits.

    `gain` is how much better the row is, in the measure's unit, and lies from `low` to `high`.
    """

    row: CVResult
    other: CVResult
    measure: str
    gain: float
    low: float
    high: float

    @classmethod
    def of(cls, row: CVResult, other: CVResult, measure: str, level: float = 0.95) -> Self:
        excess = row.excess(other, measure)
        low, high = excess.interval(level)
        return cls(row, other, measure, -excess.mean, -high, -low)

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.low)

    @property
    def is_no_better(self) -> bool:
        """Whether the interval allows no gain; or without an interval, whether there is none."""
        return self.low <= 0 if self.is_known else self.gain <= 0

    @property
    def side(self) -> Literal["better", "worse", ""]:
        """Where the whole interval lies, if it leaves out 0."""
        return "better" if self.low > 0 else "worse" if self.high < 0 else ""
