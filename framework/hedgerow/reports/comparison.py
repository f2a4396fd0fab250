"""Who is compared with whom: each setting's rows, ranked, and their baseline."""

from dataclasses import dataclass
from typing import Self

from hedgerow.config.grids import Point
from hedgerow.experiment.applying import Applied
from hedgerow.experiment.results import CVResult, Results
from hedgerow.experiment.selection import ranked
from hedgerow.experiment.study import Study
from hedgerow.reports.findings import Recommendation, TwinTest
from hedgerow.reports.names import RowNames


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows of one setting. They saw the same splits, so they can be paired.

    Attributes
    ----------
    title : the setting's swept values; empty without a top-level sweep.
    rows : best first.
    baselines : the baseline model's rows, best first; empty if there is no baseline.
    recommendation, twin_test : the answers to the verdict's two questions.
    """

    title: str
    rows: list[CVResult]
    constant: CVResult
    baselines: list[CVResult]
    recommendation: Recommendation
    twin_test: TwinTest

    @property
    def study(self) -> Study:
        return self.constant.study

    @property
    def best_rows(self) -> list[CVResult]:
        """Each model's highest ranked row."""
        best = {row.search.name: row for row in reversed(self.rows)}
        return [row for row in self.rows if row is best[row.search.name]]

    @property
    def recommended(self) -> CVResult | None:
        return self.recommendation.row

    @property
    def added_twins(self) -> list[CVResult]:
        """The twin that the verdict compares with, unless it is one of the rows."""
        return [c.other for c in self.twin_test.contrasts[:1] if c.other not in self.rows]

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(self.recommendation.warnings + self.twin_test.warnings))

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
    """A ranking for each setting; and what came of the config's `apply`, as the `new_table`."""

    results: Results
    rankings: list[Ranking]
    names: RowNames
    new_table: Applied | None = None

    @classmethod
    def of(cls, results: Results) -> Self:
        names, rankings = RowNames(results.rows), []
        for study, rows in results.rows_by_study().items():
            constant, baselines = results.constants[study], _baselines(rows, study.config.baseline)
            found = Recommendation.of(rows, constant, names)
            usable = (label for label, measure in study.measures.items() if measure.ranks)
            measure = found.measure or next(usable)
            ranking = Ranking(
                title=names.point(study.swept),
                rows=ranked(rows, measure),
                constant=constant,
                baselines=ranked(baselines, measure),
                recommendation=found,
                twin_test=TwinTest.of(rows, results, names),
            )
            rankings.append(ranking)
        return cls(results, rankings, names)

    @property
    def leading(self) -> Ranking:
        """The first setting that has a recommended row, or else the first with a best row."""
        return max(self.rankings, key=lambda r: (bool(r.recommended), bool(r.recommendation.best)))

    @property
    def rows_with_effects(self) -> list[CVResult]:
        """Of each model that gives effects, its best row in each setting."""
        return [row for one in self.rankings for row in one.best_rows if row.refit.effects]

    @property
    def data_warnings(self) -> list[str]:
        """What the checks of the config and its data warned of."""
        return list(self.results.plan.warnings)

    @property
    def data_notes(self) -> list[str]:
        """What else there is to know about how the data was read and split."""
        return list(dict.fromkeys(note for one in self.rankings for note in one.study.notes))


def numbers(point: Point) -> Point:
    """The swept values that are numbers."""
    return {key: value for key, value in point.items() if type(value) in (int, float)}


def _baselines(rows: list[CVResult], named: str | None) -> list[CVResult]:
    """The named model's rows, or else those of the first that declares itself a baseline."""
    plain = (r for r in rows if all(c.model.whole.role == "baseline" for c in r.search.candidates))
    name = named or next((row.search.name for row in plain), None)
    return [row for row in rows if row.search.name == name]
