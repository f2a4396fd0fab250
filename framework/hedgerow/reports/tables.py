"""The comparison as rows of text, which the terminal and the page each lay out in their way."""

import math
import statistics
from dataclasses import dataclass
from typing import Literal

from hedgerow.experiment.results import CVResult
from hedgerow.experiment.statistics import Estimate
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.names import listing, printable

_NOT_AVAILABLE = "n/a"


@dataclass(frozen=True)
class Cell:
    """A figure as text. `side` says whether a difference's whole interval is on one side of 0."""

    text: str
    side: Literal["better", "worse", ""] = ""


@dataclass(frozen=True)
class Line:
    """`errors` and `differences` have a cell per measure; the latter none without a partner."""

    model: str
    name: str
    role: Literal["model", "baseline", "floor"]
    flag: str
    errors: list[Cell]
    against: str
    differences: list[Cell]


def lines_of(ranking: Ranking, comparison: Comparison) -> list[Line]:
    """The ranked rows, then the constant classifier."""
    measures, names = comparison.results.measures, comparison.names
    formats = {measure: _Format.of(ranking, measure) for measure in measures}

    def errors(row: CVResult) -> list[Cell]:
        return [Cell(formats[m].value(row.estimate(m)) or _blank(row)) for m in measures]

    lines = []
    for row in ranking.rows:
        partner, differences = ranking.partner(row), []
        if partner:
            blank = Cell(_blank(row, partner))
            sound = row.status == partner.status == "solved"
            gaps = (formats[m].gap(row.difference(partner, m), sound) for m in measures)
            differences = [gap or blank for gap in gaps]
        role: Literal["model", "baseline"] = "baseline" if row in ranking.baselines else "model"
        against = names.row(partner) if partner else ""
        lines.append(
            Line(
                row.search.name, names.row(row), role, flag(row), errors(row), against, differences
            )
        )
    return [*lines, Line("", "(constant)", "floor", "", errors(ranking.constant), "", [])]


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
            elif row.refit.advice:
                flagged.setdefault(("note", printable(row.refit.advice)), []).append(name)
    said = [f"{word}: {listing(rows)}. {why}" for (word, why), rows in flagged.items()]
    rows = comparison.results.rows
    unavailable: dict[str, dict[str, None]] = {}
    for row in rows:
        for label, reason in (pair for fit in row.splits for pair in fit.unavailable.items()):
            unavailable.setdefault(reason, {})[printable(f"{label} of {row.search.name}")] = None
    said += [
        f"{_NOT_AVAILABLE}: {listing(at)}. {printable(why)}" for why, at in unavailable.items()
    ]
    unsaved = (r for r in rows if not all(c.model.whole.saves for c in r.search.candidates))
    if names := dict.fromkeys(printable(row.search.name) for row in unsaved):
        said.append(f"No model file for {listing(names)}: saving that learner would take a pickle.")
    return [*said, "(constant) ignores the features: the floor to beat."]


def _word(row: CVResult) -> str:
    return "FAILED" if row.status == "failed" else row.status


def _blank(*rows: CVResult) -> str:
    failed = any(fit.status == "failed" for row in rows for fit in row.splits)
    return "-" if failed else _NOT_AVAILABLE


@dataclass(frozen=True)
class _Format:
    """How one measure's figures are written. Fractions are in percent."""

    scale: int
    digits: int
    sign: int

    @classmethod
    def of(cls, ranking: Ranking, label: str) -> "_Format":
        measures, sign = (
            ranking.constant.study.config.labelled_measures,
            ranking.constant.sign(label),
        )
        if measures[label].unit != "fraction":
            sizes = [abs(row.estimate(label).mean) for row in [*ranking.rows, ranking.constant]]
            size = statistics.median([size for size in sizes if size > 0] or [1])
            return cls(1, max(0, 2 - math.floor(math.log10(size))), sign)
        fractions = [other for other, measure in measures.items() if measure.unit == "fraction"]
        ses = [se for r in ranking.rows for m in fractions if (se := r.estimate(m).se) > 0]
        return cls(100, 2 if ses and statistics.median(ses) < 0.003 else 1, sign)

    def value(self, estimate: Estimate) -> str | None:
        if math.isnan(estimate.mean):
            return None
        mean, se = (f"{self.scale * x:.{self.digits}f}" for x in (estimate.mean, estimate.se))
        return mean if math.isnan(estimate.se) else f"{mean} ± {se}"

    def gap(self, difference: Estimate, sound: bool) -> Cell | None:
        if math.isnan(difference.mean):
            return None
        ends = difference.interval()
        mean, first, last = (
            f"{self.scale * x:+z.{self.digits}f}" for x in (difference.mean, *ends)
        )
        if math.isnan(ends[0]):
            return Cell(mean)
        low, high = sorted(self.sign * end for end in ends)
        text = f"{mean} [{first}, {last}]"
        return Cell(text, "worse" if low > 0 else "better" if high < 0 and sound else "")
