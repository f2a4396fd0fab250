"""The results as tables of text, which the terminal and the page each lay out in their way."""

import itertools
import math
import statistics
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hedgerow.experiment.importance import MAX_FEATURES
from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.contrasts import Contrast
from hedgerow.reports.names import RowNames, listing, printable
from hedgerow.reports.units import NEGLIGIBLE, NumberFormat, Unit, decimals

NOT_AVAILABLE = "n/a"


@dataclass(frozen=True)
class Cell:
    """`style` is better, worse, baseline, added or words. `aside` is a unit or a row's flag."""

    text: str
    style: str = ""
    aside: str = ""


@dataclass(frozen=True)
class Listing:
    """A titled table. Each line starts with its name."""

    title: str
    headers: list[Cell]
    lines: list[list[Cell]] = field(default_factory=list)


def measure_listings(ranking: Ranking, names: RowNames) -> Iterator[Listing]:
    """Every row's measures; and then their differences from the baseline, if there is one."""
    units = {label: Unit.of(ranking.study, label) for label in ranking.study.measures}
    forms = {label: _number_format(ranking, units, label) for label in units}
    hints = {unit.hint for unit in units.values()}
    shared = hints.pop() if len(hints) == 1 else ""
    headers = {one: Cell(u.quantity, aside="" if shared else u.hint) for one, u in units.items()}
    count = len(ranking.study.folds)
    source = f"over {count} splits" if count > 1 else "from the examples of one split"
    title = f"Mean ± standard error, {source}{shared and f' ({shared})'}"
    values = Listing(title, [Cell("model"), *headers.values()])
    for row in [*ranking.rows, *ranking.added_twins, ranking.constant]:
        style = "baseline" if row in ranking.baselines else "" if row in ranking.rows else "added"
        cells = [_value(row, label, units[label].scale, forms[label]) for label in units]
        values.lines.append([Cell(names.row(row), style, flag(row)), *cells])
    yield values

    partners = {row: partner for row in ranking.rows if (partner := ranking.partner(row))}
    against = {names.row(partner) for partner in partners.values()}
    baseline = min(against) if len(against) == 1 else "the baseline"
    known = [one for one in units if any(r.has(one) and p.has(one) for r, p in partners.items())]
    title = f"Difference from {baseline}, with its 95% interval"
    differences = Listing(title, [Cell("model"), *(headers[one] for one in known)])
    for row, partner in partners.items():
        name = Cell(names.row(row), aside=f"against {names.row(partner)}" * (len(against) > 1))
        cells = [_difference(row, partner, one, units[one].scale, forms[one]) for one in known]
        differences.lines.append([name, *cells])
    if known:
        yield differences


def class_listings(row: CVResult | None, names: RowNames) -> Iterator[Listing]:
    if row and row.held_out and (classes := row.held_out.by_class()):
        columns = {key: [one[key] for one in classes] for key in classes[0]}
        yield _listing(f"{names.row(row)}: each class, on held-out rows", columns, ".1%")


def interval_listings(ranking: Ranking, names: RowNames) -> Iterator[Listing]:
    """Each model's coverage beside its width, unless they are among the measures."""
    if "coverage" in ranking.study.measures:
        return
    headers = [Cell("model"), Cell("targets covered", aside="best at 90%"), Cell("mean width")]
    found = Listing("The 90% intervals, on held-out rows", headers)
    for row in [*ranking.best_rows, ranking.constant]:
        if (held := row.held_out) and held.intervals is not None:
            covered = held.coverage(0.9).mean
            width = held.mean(np.ptp(held.interval, axis=1)).mean
            name = Cell(names.row(row), "" if row.search.role == "model" else "added")
            cells = f"{covered:.1%}", NumberFormat.of(width)(width)
            found.lines.append([name, *map(Cell, cells)])
    if any(not name.style for name, *_ in found.lines):
        yield found


def learner_listings(rows: Iterable[CVResult], names: RowNames) -> Iterator[Listing]:
    """The tables of each row's refit."""
    for row in rows:
        for title, columns in row.refit.tables.items():
            yield _listing(f"{names.row(row)}: {printable(title)}", columns, "z.4g")


def flag(row: CVResult) -> str:
    """The row's status if it is not solved, with how many splits it concerns if not all."""
    if row.status == "solved":
        return ""
    count, total = row.count(row.status), len(row.splits)
    extent = "" if count == total else f" {count}/{total}" if count else " refit"
    return row.status.replace("failed", "FAILED") + extent


def cause(row: CVResult) -> str:
    """Why a flagged row is flagged."""
    return printable(row.worst.advice or row.worst.note or "The learner gave no reason.")


def notes(comparison: Comparison) -> list[str]:
    """The cause of each flag, said once for all the rows that share it, and what else to know."""
    concerned: dict[tuple[str, str], dict[str, None]] = {}
    for ranking in comparison.rankings:
        for row in ranking.rows:
            for word, why, subject in _remarks(row, comparison.names.in_full(row)):
                concerned.setdefault((word, printable(why)), {})[printable(subject)] = None
        if ranking.recommended and ranking.recommended not in comparison.results.importances:
            why = f"They need two test examples, and at most {MAX_FEATURES} prepared features."
            name = comparison.names.row(ranking.recommended)
            concerned.setdefault(("No importances:", why), {})[name] = None
    said = [f"{word} {listing(subjects)}. {why}" for (word, why), subjects in concerned.items()]
    return [*said, "(constant) ignores the features: the floor to beat."]


def _remarks(row: CVResult, name: str) -> Iterator[tuple[str, str, str]]:
    """Each remark's heading, its explanation, and what it is about."""
    if row.status != "solved":
        yield f"{flag(row).split()[0]}:", cause(row), name
    elif remark := row.refit.advice or row.refit.note:
        yield "note:", remark, name
    reasons = {label: reason for fit in row.splits for label, reason in fit.unavailable.items()}
    for reason in dict.fromkeys(reasons.values()):
        labels = listing(printable(label) for label in reasons if reasons[label] == reason)
        yield f"{NOT_AVAILABLE}: {labels} of", reason, row.search.name
    if "effects" in row.refit.unavailable:
        yield "No effects:", row.refit.unavailable["effects"], row.search.name
    if not all(candidate.model.whole.saves for candidate in row.search.candidates):
        yield "No model file:", "Saving that learner would take a pickle.", row.search.name


def _listing(title: str, columns: Mapping[str, Iterable[Any]], form: str) -> Listing:
    def cell(value: Any) -> Cell:
        if isinstance(value, float):
            return Cell(NOT_AVAILABLE if math.isnan(value) else format(value, form))
        return Cell(printable(str(value)))

    lines = itertools.zip_longest(*columns.values(), fillvalue="")
    return Listing(title, list(map(cell, columns)), [list(map(cell, line)) for line in lines])


def _number_format(ranking: Ranking, units: dict[str, Unit], label: str) -> NumberFormat:
    """Three digits of a usual value. Percentages all get enough to show their least error."""
    if not units[label].is_fraction:
        sizes = [size for row in ranking.rows if (size := abs(row.estimate(label).mean)) > 0]
        return NumberFormat.of(statistics.median(sizes or [1]))
    fractions = [other for other, unit in units.items() if unit.is_fraction]
    found = [r.estimate(one) for r in ranking.rows if r.status == "solved" for one in fractions]
    least = min((one.se for one in found if one.se > NEGLIGIBLE), default=1)
    return NumberFormat(min(max(1, decimals(100 * least, 1)), 3))


def _value(row: CVResult, label: str, scale: int, show: NumberFormat) -> Cell:
    found = row.estimate(label)
    parts = [show(scale * x) for x in (found.mean, found.se) if not math.isnan(x)]
    return Cell(" ± ".join(parts) or _blank(row))


def _difference(
    row: CVResult, partner: CVResult, label: str, scale: int, show: NumberFormat
) -> Cell:
    gap = row.difference(partner, label)
    mean, low, high = (show(scale * x, "+") for x in (gap.mean, *gap.interval()))
    if math.isnan(gap.se):
        return Cell(_blank(row, partner) if math.isnan(gap.mean) else mean)
    is_sound = row.status == partner.status == "solved" and row.study.measures[label].ranks
    return Cell(f"{mean} [{low}, {high}]", Contrast.of(row, partner, label).side * is_sound)


def _blank(*rows: CVResult) -> str:
    return "-" if any(row.count("failed") for row in rows) else NOT_AVAILABLE
