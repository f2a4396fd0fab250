"""Small tables about one row: its figures by class, and those that its learner gives."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from hedgerow.experiment.results import CVResult
from hedgerow.reports.names import Names, printable
from hedgerow.reports.tables import NOT_AVAILABLE


@dataclass(frozen=True)
class Listing:
    title: str
    headers: list[str]
    lines: list[list[str]]


def class_listing(row: CVResult | None, names: Names) -> Iterator[Listing]:
    if row and (found := row.held_out and row.held_out.confusion):
        figures = zip(found.classes, found.counts, found.precision, found.recall, strict=True)
        lines = [
            [printable(str(label)), f"{count:,}", *(_text(100 * share, ".1f") for share in shares)]
            for label, count, *shares in figures
        ]
        headers = ["class", "examples", "precision, %", "recall, %"]
        yield Listing(f"{names.row(row)}: Each class, on held-out rows", headers, lines)


def learner_listings(rows: Iterable[CVResult], names: Names) -> Iterator[Listing]:
    """The tables of each row's refit on all the data."""
    for row in rows:
        for title, columns in row.refit.tables.items():
            cells = itertools.zip_longest(*columns.values(), fillvalue="")
            lines = [[_text(value, "z.4g") for value in line] for line in cells]
            headers = [printable(str(header)) for header in columns]
            yield Listing(f"{names.row(row)}: {printable(title)}", headers, lines)


def _text(value: Any, form: str) -> str:
    if isinstance(value, float):
        return NOT_AVAILABLE if math.isnan(value) else format(value, form)
    return printable(str(value))
