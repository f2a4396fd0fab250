"""Whether one row is measurably better than another."""

import math
from dataclasses import dataclass, replace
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
        """The interval is never narrower than one test example makes it, even if all splits agree.

        One example is worth 1/n of a fraction, and 1/n of any other measure's own size.
        """
        study, excess = row.study, row.excess(other, measure)
        size = 1 if study.measures[measure].unit == "fraction" else abs(other.loss(measure))
        least, count = size / len(study.folds[0].test), len(study.folds)
        if count > 1:
            least *= math.sqrt(1 / count + study.overlap)
        low, high = replace(excess, se=max(excess.se, least)).interval(level)
        return cls(row, other, measure, -excess.mean, -high, -low)

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.low)

    @property
    def side(self) -> Literal["better", "worse", ""]:
        """Where the whole interval lies, if it leaves out 0."""
        return "better" if self.low > 0 else "worse" if self.high < 0 else ""
