"""Which rows of a study are best."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from hedgerow.experiment.results import CVResult
from hedgerow.experiment.twins import uses_uncertainty


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows that can be judged, best first, and the test measure by which they are."""

    measure: str
    rows: list[CVResult]

    @classmethod
    def of(cls, rows: Iterable[CVResult]) -> Self | None:
        """By the first ranking measure that any solved row has. None if there is none."""
        solved = [row for row in rows if row.status == "solved"]
        for measure in solved[0].study.ranking_measures if solved else []:
            if judged := [row for row in solved if row.has(measure)]:
                return cls(measure, ranked(judged, measure))
        return None

    @classmethod
    def using_uncertainty(cls, rows: Iterable[CVResult]) -> Self | None:
        return cls.of(row for row in rows if uses_uncertainty(row.study, row.search))

    @property
    def best(self) -> CVResult:
        return self.rows[0]


def ranked(rows: Iterable[CVResult], measure: str) -> list[CVResult]:
    """Best first, but flagged rows last: giving one label to all wins worst-case measures."""

    def key(row: CVResult) -> tuple[bool, float]:
        loss = row.loss(measure)
        return row.status != "solved", math.inf if math.isnan(loss) else loss

    return sorted(rows, key=key)
