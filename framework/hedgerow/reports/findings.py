"""The two questions about a setting: which model to use, and whether the uncertainty helped."""

from dataclasses import dataclass, field
from typing import Literal, Self

from hedgerow.experiment.results import CVResult, Results
from hedgerow.experiment.selection import Selection
from hedgerow.experiment.twins import has_uncertainty, uses_uncertainty
from hedgerow.reports import cautions
from hedgerow.reports.contrasts import Contrast
from hedgerow.reports.names import RowNames, printable

Effect = Literal["helped", "harmed", "unclear"]

_EFFECTS: dict[str, Effect] = {"better": "helped", "worse": "harmed", "": "unclear"}


@dataclass(frozen=True, eq=False)
class Recommendation:
    """The best row on the `measure`, or else the `obstacle` to naming one.

    `contrasts` sets it against each other row that can be judged, best first.
    """

    row: CVResult | None = None
    measure: str = ""
    contrasts: list[Contrast] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    obstacle: str = ""

    @classmethod
    def of(cls, rows: list[CVResult], constant: CVResult, names: RowNames) -> Self:
        if not (selection := Selection.of(rows)):
            return cls(obstacle=_unjudged(rows, "model"))
        (best, *others), measure = selection.rows, selection.measure
        warnings = [
            *cautions.no_better_than_constant(Contrast.of(best, constant, measure), names),
            *cautions.missed_classes(best, selection.rows, names),
            *cautions.worse_when_noisy(best, names),
        ]
        return cls(best, measure, [Contrast.of(best, other, measure) for other in others], warnings)

    @property
    def ties(self) -> list[CVResult]:
        """The rows that are not measurably worse."""
        return [contrast.other for contrast in self.contrasts if contrast.side != "better"]


@dataclass(frozen=True, eq=False)
class TwinTest:
    """The best row that uses the uncertainty against its twin, or else the `obstacle` to that.

    The best of n rows flatters, so the intervals have the `level` 1 - 0.05 / n (Bonferroni). The
    first contrast is on the measure that chose the row, and it alone decides.
    """

    contrasts: list[Contrast] = field(default_factory=list)
    contenders: int = 1
    warnings: list[str] = field(default_factory=list)
    obstacle: str = ""

    @classmethod
    def of(cls, rows: list[CVResult], results: Results, names: RowNames) -> Self:
        study = rows[0].study
        users = [row for row in rows if uses_uncertainty(study, row.search)]
        selection = Selection.of(users)
        if not (selection and (twin := results.twins.get(selection.best))):
            if not has_uncertainty(study):
                return cls(obstacle="the data has no error bars, intervals or replicates")
            return cls(
                obstacle=_unjudged(users, "model that uses it") if users else "no model uses it"
            )
        row, count = selection.best, len(selection.rows)
        if twin.status in ("failed", "unconverged"):
            why = printable(twin.worst.note or twin.worst.advice).rstrip(".")
            return cls(obstacle=f"the twin of {names.row(row)} is marked {twin.status}. {why}")
        measures = dict.fromkeys([selection.measure, *study.test_measures])
        first, *others = (Contrast.of(row, twin, label, _level(count)) for label in measures)
        if not first.is_known:
            label = printable(first.measure)
            return cls(obstacle=f"{label} has no interval for {names.row(row)} against its twin")

        warnings = list(cautions.classes_lost(row, twin, names))
        if first.side == "better":
            if twin.status == "collapsed":
                warnings.append(f"The twin of {names.row(row)} collapsed, so it is easy to beat.")
            floor = Contrast.of(row, results.constants[study], first.measure)
            warnings += cautions.no_better_than_constant(floor, names)
        return cls([first, *(other for other in others if other.is_known)], count, warnings)

    @property
    def level(self) -> float:
        return _level(self.contenders)

    @property
    def effect(self) -> Effect:
        return effect_of(self.contrasts[0]) if self.contrasts else "unclear"


def effect_of(contrast: Contrast) -> Effect:
    return _EFFECTS[contrast.side]


def _level(contenders: int) -> float:
    return 1 - 0.05 / contenders


def _unjudged(rows: list[CVResult], noun: str) -> str:
    """Why `Selection` has none of these rows."""
    if not rows[0].study.test_measures:
        return "every measure is taken on the training data. Add one on the test data"
    if all(row.status != "solved" for row in rows):
        return f"every {noun} is marked {' or '.join(sorted({row.status for row in rows}))}"
    return f"each measure is n/a for every {noun}, for the reasons given. Add one that is not"
