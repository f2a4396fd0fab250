"""The comparison as rows of text, which the terminal and the page each lay out in their way."""

import math
import statistics
from dataclasses import dataclass
from typing import Literal

from hedgerow.experiment.results import Row, Scores
from hedgerow.experiment.statistics import Estimate
from hedgerow.reports.comparison import Comparison, Section
from hedgerow.reports.names import listing, printable

_NOT_AVAILABLE = "n/a"
_COLLAPSED = (
    "The fit puts every training example on one side. Use narrower sets, a larger `C` or"
    " `norm_bound`, or `class_weight: balanced`."
)
_CLASS_COLLAPSED = (
    "For at least one class, the fit against the rest puts every training example on one side."
    " Use narrower sets, a larger `C` or `norm_bound`, `class_weight: balanced`, or a `kernel`."
)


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


def lines_of(section: Section, comparison: Comparison) -> list[Line]:
    """The ranked rows, then the constant classifier."""
    measures, names = comparison.results.measures, comparison.names
    scores: list[Scores] = [*section.rows, section.floor]
    estimates = {row: [row.estimate(measure) for measure in measures] for row in scores}
    ses = [e.se for row in section.rows for e in estimates[row] if e.se > 0]
    digits = 2 if ses and statistics.median(ses) < 0.003 else 1

    def errors(row: Scores) -> list[Cell]:
        return [Cell(_error(estimate, digits) or _blank(row)) for estimate in estimates[row]]

    lines = []
    for row in section.rows:
        partner, differences = section.partner(row), []
        if partner:
            blank = Cell(_blank(row, partner))
            sound = row.status == partner.status == "solved"
            gaps = (_gap(row.difference(partner, measure), digits, sound) for measure in measures)
            differences = [gap or blank for gap in gaps]
        role: Literal["model", "baseline"] = "baseline" if row in section.baselines else "model"
        against = names.row(partner) if partner else ""
        lines.append(
            Line(row.case.name, names.row(row), role, flag(row), errors(row), against, differences)
        )
    return [*lines, Line("", "(constant)", "floor", "", errors(section.floor), "", [])]


def flag(row: Row) -> str:
    """The row's status if it is not solved, with how many splits it concerns if not all."""
    if row.status == "solved":
        return ""
    count, total = row.count(row.status), len(row.splits)
    extent = "" if count == total else f" {count}/{total}" if count else " refit"
    return _word(row) + extent


def cause(row: Row) -> str:
    """Why a flagged row is flagged."""
    if row.status == "collapsed":
        return _COLLAPSED if len(row.setting.examples.classes) == 2 else _CLASS_COLLAPSED
    return printable(row.note or "It stopped early.")


def notes(comparison: Comparison) -> list[str]:
    """The cause of each flag, said once for all the rows that share it, and what else to know."""
    flagged: dict[tuple[str, str], list[str]] = {}
    for section in comparison.sections:
        where = f" at {section.title}" if section.title else ""
        for row in section.rows:
            if row.status != "solved":
                name = comparison.names.row(row) + where
                flagged.setdefault((_word(row), cause(row)), []).append(name)
    said = [f"{word}: {listing(rows)}. {why}" for (word, why), rows in flagged.items()]
    results = comparison.results
    if any(math.isnan(v) for row in results.rows for o in row.splits for v in o.measures.values()):
        said.append(
            f"{_NOT_AVAILABLE}: the measure is not available for that model, since its sets or"
            " its noise cannot pass through the model's own transforms or kernel."
        )
    return [*said, "(constant) gives every example the commonest label: the floor to beat."]


def _word(row: Row) -> str:
    return "FAILED" if row.status == "failed" else row.status


def _blank(*rows: Scores) -> str:
    failed = any(outcome.status == "failed" for row in rows for outcome in row.splits)
    return "-" if failed else _NOT_AVAILABLE


def _error(estimate: Estimate, digits: int) -> str | None:
    if math.isnan(estimate.mean):
        return None
    se = "" if math.isnan(estimate.se) else f" ± {100 * estimate.se:.{digits}f}"
    return f"{100 * estimate.mean:.{digits}f}{se}"


def _gap(difference: Estimate, digits: int, sound: bool) -> Cell | None:
    if math.isnan(difference.mean):
        return None
    low, high = difference.interval()
    mean, first, last = (f"{100 * x:+z.{digits}f}" for x in (difference.mean, low, high))
    if math.isnan(low):
        return Cell(mean)
    text = f"{mean} [{first}, {last}]"
    return Cell(text, "worse" if low > 0 else "better" if high < 0 and sound else "")
