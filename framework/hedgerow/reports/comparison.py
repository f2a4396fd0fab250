"""Who is compared with whom: each setting's rows, ranked, and their baseline."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from hedgerow.config.grids import Point
from hedgerow.experiment.results import CVResult, Results
from hedgerow.reports.names import Names


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows of one setting. They saw the same splits, so they can be paired.

    Attributes
    ----------
    title : the setting's swept values; empty without a top-level sweep.
    rows : best first.
    baselines : the baseline model's rows, best first; empty if there is no baseline.
    evidence : the measures taken on test data.
    """

    title: str
    rows: list[CVResult]
    constant: CVResult
    baselines: list[CVResult]
    evidence: list[str]

    def partner(self, row: CVResult) -> CVResult | None:
        """The baseline's row with the same swept values, as far as it has any; else its best."""
        if row in self.baselines:
            return None
        partners = self.baselines
        for pair in row.search.swept.items():
            partners = [p for p in partners if pair in p.search.swept.items()] or partners
        return next(iter(partners), None)


@dataclass(frozen=True, eq=False)
class Comparison:
    results: Results
    rankings: list[Ranking]
    names: Names

    @classmethod
    def of(cls, results: Results) -> Self:
        names, rankings = Names(results.rows), []
        rows_of: dict[object, list[CVResult]] = {study: [] for study in results.constants}
        for row in results.rows:
            rows_of[row.study].append(row)
        for study, constant in results.constants.items():
            rows, config = rows_of[study], study.config
            evidence = [label for label, m in config.labelled_measures.items() if m.data == "test"]
            baselines = _baselines(rows, config.baseline)
            rankings.append(
                Ranking(
                    title=names.point(study.swept),
                    rows=ranked(rows, results.measures[0]),
                    constant=constant,
                    baselines=ranked(baselines, (evidence or results.measures)[0]),
                    evidence=evidence,
                )
            )
        return cls(results, rankings, names)


def ranked(rows: Iterable[CVResult], measure: str) -> list[CVResult]:
    """Best first, but flagged rows last: giving one label to all wins worst-case measures."""

    def key(row: CVResult) -> tuple[bool, float]:
        mean = row.sign(measure) * row.estimate(measure).mean
        return row.status != "solved", math.inf if math.isnan(mean) else mean

    return sorted(rows, key=key)


def numbers(point: Point) -> Point:
    """The swept values that are numbers."""
    return {key: value for key, value in point.items() if type(value) in (int, float)}


def is_plain(row: CVResult) -> bool:
    """Whether it declares itself a baseline, as the plain SVM does, whatever its tuning chooses."""
    return all(candidate.model.whole.role == "baseline" for candidate in row.search.candidates)


def uses_uncertainty(row: CVResult) -> bool:
    return any(candidate.model.whole.uses_uncertainty for candidate in row.search.candidates)


def _baselines(rows: list[CVResult], named: str | None) -> list[CVResult]:
    if named is not None:
        return [row for row in rows if row.search.name == named]
    plain = [row for row in rows if is_plain(row)]
    return [row for row in plain if row.search.name == plain[0].search.name]
