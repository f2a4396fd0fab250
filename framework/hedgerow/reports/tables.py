"""The comparison as rows of text, which the terminal and the page each lay out in their way."""

import math
import statistics
from dataclasses import dataclass
from typing import Literal

from hedgerow.experiment.importance import MAX_FEATURES
from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.names import listing, printable
from hedgerow.reports.units import Unit, decimals

NOT_AVAILABLE = "n/a"


@dataclass(frozen=True)
class Cell:
    """A figure as text. `side` says whether a difference's whole interval is on one side of 0."""

    text: str
    side: Literal["better", "worse", ""] = ""


@dataclass(frozen=True)
class Line:
    """`values` and `differences` have a cell per measure; the latter none without a partner."""

    model: str
    name: str
    role: Literal["model", "baseline", "added"]
    flag: str
    values: list[Cell]
    against: str
    differences: list[Cell]


def units_of(ranking: Ranking) -> list[Unit]:
    study = ranking.constant.study
    return [Unit.of(study, label) for label in study.measures]


def lines_of(ranking: Ranking, comparison: Comparison) -> list[Line]:
    """The ranked rows; then the twin, if the run added one, and the constant model."""
    names = comparison.names
    formats = [_Format.of(ranking, label) for label in comparison.results.measures]

    def line(row: CVResult, role: Literal["model", "baseline", "added"]) -> Line:
        partner = ranking.partner(row) if role == "model" else None
        return Line(
            model=row.search.name,
            name=names.row(row),
            role=role,
            flag=flag(row),
            values=[form.value(row) for form in formats],
            against=names.row(partner) if partner else "",
            differences=[form.difference(row, partner) for form in formats] if partner else [],
        )

    own = [line(row, "baseline" if row in ranking.baselines else "model") for row in ranking.rows]
    return own + [line(row, "added") for row in [*ranking.added_twins, ranking.constant]]


def flag(row: CVResult) -> str:
    """The row's status if it is not solved, with how many splits it concerns if not all."""
    if row.status == "solved":
        return ""
    count, total = row.count(row.status), len(row.splits)
    extent = "" if count == total else f" {count}/{total}" if count else " refit"
    return _word(row) + extent


def cause(row: CVResult) -> str:
    """Why a flagged row is flagged."""
    return printable(row.worst.advice or row.worst.note or "The learner gave no reason.")


def notes(comparison: Comparison) -> list[str]:
    """The cause of each flag, said once for all the rows that share it, and what else to know."""
    flagged: dict[tuple[str, str], list[str]] = {}
    for ranking in comparison.rankings:
        where = f" at {ranking.title}" if ranking.title else ""
        for row in ranking.rows:
            name = comparison.names.row(row) + where
            if row.status != "solved":
                flagged.setdefault((_word(row), cause(row)), []).append(name)
            elif remark := row.refit.advice or row.refit.note:
                flagged.setdefault(("note", printable(remark)), []).append(name)
    said = [f"{word}: {listing(rows)}. {why}" for (word, why), rows in flagged.items()]
    rows = comparison.results.rows
    unavailable: dict[str, dict[str, None]] = {}
    for row in rows:
        for label, reason in (pair for fit in row.splits for pair in fit.unavailable.items()):
            unavailable.setdefault(reason, {})[printable(f"{label} of {row.search.name}")] = None
    said += [f"{NOT_AVAILABLE}: {listing(at)}. {printable(why)}" for why, at in unavailable.items()]
    unsaved = (r for r in rows if not all(c.model.whole.saves for c in r.search.candidates))
    if names := dict.fromkeys(printable(row.search.name) for row in unsaved):
        said.append(f"No model file for {listing(names)}: saving that learner would take a pickle.")
    recommended = [ranking.recommended for ranking in comparison.rankings if ranking.recommended]
    if lacking := [row for row in recommended if row not in comparison.results.importances]:
        said.append(
            f"No importances for {listing(dict.fromkeys(map(comparison.names.row, lacking)))}. They"
            f" need two test examples, and at most {MAX_FEATURES} features after the top-level"
            " `prepare`."
        )
    return [*said, "(constant) ignores the features: the floor to beat."]


def _word(row: CVResult) -> str:
    return "FAILED" if row.status == "failed" else row.status


def _blank(*rows: CVResult) -> str:
    failed = any(fit.status == "failed" for row in rows for fit in row.splits)
    return "-" if failed else NOT_AVAILABLE


@dataclass(frozen=True)
class _Format:
    """How one measure's figures are written."""

    label: str
    scale: int
    digits: int

    @classmethod
    def of(cls, ranking: Ranking, label: str) -> "_Format":
        study = ranking.constant.study
        unit = Unit.of(study, label)
        if not unit.is_fraction:
            sizes = [size for row in ranking.rows if (size := abs(row.estimate(label).mean)) > 0]
            return cls(label, unit.scale, decimals(statistics.median(sizes or [1])))
        fractions = [other for other in study.measures if Unit.of(study, other).is_fraction]
        ses = [se for r in ranking.rows for m in fractions if (se := r.estimate(m).se) > 0]
        return cls(label, unit.scale, 2 if ses and statistics.median(ses) < 0.003 else 1)

    def value(self, row: CVResult) -> Cell:
        estimate = row.estimate(self.label)
        if math.isnan(estimate.mean):
            return Cell(_blank(row))
        mean, se = (f"{self.scale * x:z.{self.digits}f}" for x in (estimate.mean, estimate.se))
        return Cell(mean if math.isnan(estimate.se) else f"{mean} ± {se}")

    def difference(self, row: CVResult, partner: CVResult) -> Cell:
        gap = row.difference(partner, self.label)
        if math.isnan(gap.mean):
            return Cell(_blank(row, partner))
        mean, *ends = (f"{self.scale * x:+z.{self.digits}f}" for x in (gap.mean, *gap.interval()))
        if math.isnan(gap.se):
            return Cell(mean)
        low, high = row.excess(partner, self.label).interval()
        is_better = high < 0 and row.status == partner.status == "solved"
        text = f"{mean} [{', '.join(ends)}]"
        return Cell(text, "worse" if low > 0 else "better" if is_better else "")
