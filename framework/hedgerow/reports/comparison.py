"""Who is compared with whom: each setting's rows, ranked, and their baseline."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from hedgerow.config.grids import Point
from hedgerow.config.schema import ModelConfig
from hedgerow.experiment.results import Results, Row, Scores
from hedgerow.reports.names import Names


@dataclass(frozen=True, eq=False)
class Section:
    """The rows of one setting. They saw the same splits, so they can be paired.

    Attributes
    ----------
    title : the setting's swept values; empty without a top-level sweep.
    rows : best first.
    baselines : the baseline model's rows, best first; empty if there is no baseline.
    evidence : the measures taken on test data.
    """

    title: str
    rows: list[Row]
    floor: Scores
    baselines: list[Row]
    evidence: list[str]

    def partner(self, row: Row) -> Row | None:
        """The baseline's row with the same swept values, as far as it has any; else its best."""
        if row in self.baselines:
            return None
        partners = self.baselines
        for pair in row.case.swept.items():
            partners = [p for p in partners if pair in p.case.swept.items()] or partners
        return next(iter(partners), None)


@dataclass(frozen=True, eq=False)
class Comparison:
    results: Results
    sections: list[Section]
    names: Names

    @classmethod
    def of(cls, results: Results) -> Self:
        names, sections = Names(results.rows), []
        rows_of: dict[object, list[Row]] = {setting: [] for setting in results.floors}
        for row in results.rows:
            rows_of[row.setting].append(row)
        for setting, floor in results.floors.items():
            rows, config = rows_of[setting], setting.variant.config
            evidence = [label for label, m in config.labelled_measures.items() if m.data == "test"]
            baselines = _baselines(rows, config.baseline)
            sections.append(
                Section(
                    title=names.point(setting.variant.swept),
                    rows=ranked(rows, results.measures[0]),
                    floor=floor,
                    baselines=ranked(baselines, (evidence or results.measures)[0]),
                    evidence=evidence,
                )
            )
        return cls(results, sections, names)


def ranked(rows: Iterable[Row], measure: str) -> list[Row]:
    """Lowest error first, but flagged rows last, since a constant wins worst-case measures."""

    def key(row: Row) -> tuple[bool, float]:
        mean = row.estimate(measure).mean
        return row.status != "solved", math.inf if math.isnan(mean) else mean

    return sorted(rows, key=key)


def numbers(point: Point) -> Point:
    """The swept values that are numbers."""
    return {key: value for key, value in point.items() if type(value) in (int, float)}


def is_plain(row: Row) -> bool:
    """Whether it is an ordinary SVM on the means, whatever its tuning chooses."""
    return all(_ignores_uncertainty(candidate.model) for candidate in row.case.candidates)


def _ignores_uncertainty(model: ModelConfig) -> bool:
    return (
        model.uncertainty is not None
        and model.uncertainty.name == "none"
        and not model.loss.smooth
        and not model.rule.needs
        and not (model.kernel and model.kernel.feature_radius)
        and not any(step.estimates for step in model.prepare)
    )


def _baselines(rows: list[Row], named: str | None) -> list[Row]:
    if named is not None:
        return [row for row in rows if row.case.name == named]
    plain = [row for row in rows if is_plain(row)]
    return [row for row in plain if row.case.name == plain[0].case.name]
