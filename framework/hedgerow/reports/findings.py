"""The two questions about a setting: which model to use, and whether the uncertainty helped."""

from dataclasses import dataclass, field
from typing import Literal, Self

from hedgerow.experiment.results import CVResult, Results
from hedgerow.experiment.selection import Selection
from hedgerow.experiment.twins import has_uncertainty, uses_uncertainty
from hedgerow.reports import cautions
from hedgerow.reports.contrasts import Contrast
from hedgerow.reports.names import RowNames, printable

Outcome = Literal["helped", "harmed", "unclear"]

_OUTCOMES: dict[str, Outcome] = {"better": "helped", "worse": "harmed", "": "unclear"}


@dataclass(frozen=True, eq=False)
class Recommendation:
    """The `best` row on the `measure`. It is recommended unless there is an `obstacle`.

    Attributes
    ----------
    contrasts : the best row against each other row that can be judged, best first.
    floors : the best row against the constant model on each measure, the ranking one first.
    trades : for each other measure, the best row against the row that beats it by most, if any.
    """

    best: CVResult | None = None
    measure: str = ""
    contrasts: list[Contrast] = field(default_factory=list)
    floors: list[Contrast] = field(default_factory=list)
    trades: dict[str, Contrast | None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    obstacle: str = ""

    @classmethod
    def of(cls, rows: list[CVResult], constant: CVResult, names: RowNames) -> Self:
        if not (selection := Selection.of(rows)):
            return cls(obstacle=_unjudged(rows, "model"))
        (best, *others), measure = selection.rows, selection.measure
        later = [m for m in best.study.ranking_measures if m != measure and best.has(m)]
        floors = [Contrast.of(best, constant, label) for label in [measure, *later]]
        contrasts = [Contrast.of(best, other, measure) for other in others]
        warnings = [*cautions.missed_classes(best, selection.rows, names)]
        warnings += [*cautions.overconfident(best, names), *cautions.blind_to_limits(best, measure)]
        # If another row shows that the constant can be beaten, then so can the one that leads it.
        level = _level(len(selection.rows))
        chances = (Contrast.of(other, constant, measure, level) for other in others)
        if all(contrast.is_no_better for contrast in [floors[0], *chances]):
            obstacle = "none is measurably better than the constant model"
            return cls(best, measure, contrasts, floors, {}, warnings, obstacle)
        shared = [label for label in later if any(other.has(label) for other in others)]
        trades = {label: _greatest_loss(best, others, label) for label in shared}
        warnings += cautions.worse_than_constant(floors, names)
        warnings += cautions.worse_when_noisy(best, names)
        return cls(best, measure, contrasts, floors, trades, warnings)

    @property
    def row(self) -> CVResult | None:
        return None if self.obstacle else self.best

    @property
    def ties(self) -> list[CVResult]:
        """The rows that are not measurably worse than the recommended one."""
        return [one.other for one in self.contrasts if self.row and one.side != "better"]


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
        measures = dict.fromkeys([selection.measure, *study.ranking_measures])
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
    def outcome(self) -> Outcome:
        return outcome_of(self.contrasts[0]) if self.contrasts else "unclear"


def outcome_of(contrast: Contrast) -> Outcome:
    return _OUTCOMES[contrast.side]


def _greatest_loss(row: CVResult, others: list[CVResult], measure: str) -> Contrast | None:
    contrasts = (Contrast.of(row, other, measure) for other in others)
    return min((c for c in contrasts if c.side == "worse"), key=lambda c: c.gain, default=None)


def _level(contenders: int) -> float:
    return 1 - 0.05 / contenders


def _unjudged(rows: list[CVResult], noun: str) -> str:
    """Why `Selection` has none of these rows."""
    if not rows[0].study.ranking_measures:
        return "every measure that can rank is taken on the training data. Add one on the test data"
    if all(row.status != "solved" for row in rows):
        return f"every {noun} is marked {' or '.join(sorted({row.status for row in rows}))}"
    return f"each measure is n/a for every {noun}, for the reasons given. Add one that is not"
