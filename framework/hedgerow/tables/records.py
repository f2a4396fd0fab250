"""Rows of text, as delimited files and spreadsheets hold them: the header and the body."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hedgerow.errors import InputError, suggest
from hedgerow.tables.names import counted, folded
from hedgerow.tables.table import Batch

#: How far down the header is looked for.
HEADER_LINES = 1000


class Record(NamedTuple):
    place: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, without the empty ones at the end."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width


class Header(NamedTuple):
    """The columns' names, the place after which the data starts, and how well they fit it."""

    names: list[str]
    place: int
    fits: bool

    def notes(self, head: Iterable[Record], unit: str) -> list[str]:
        above = sum(record.place < self.place for record in head if record.width)
        return [f"Skipped {counted(above, unit)} above the header."] if above else []


def find_header(
    head: Sequence[Record], expected: Collection[str], given: Sequence[str]
) -> Header | None:
    """The first record that names an expected column, unless the user has `given` the names.

    A title may name one too, so a record that is as wide as the next is preferred.
    """
    records = [record for record in head if record.width]
    if given:
        first = next((record for record in records if not _is_comment(record)), None)
        return first and Header(list(given), first.place - 1, len(first.cells) == len(given))
    wanted, fallback = set(map(folded, expected)), None
    for record, following in zip_longest(records, records[1:]):
        names = [" ".join(cell.split()) for cell in record.cells[: record.width]]
        if len(names) > 1:  # NumPy writes its header as a comment.
            names[0] = names[0].removeprefix("# ")
            if names[0] == "#" and following and len(following.cells) == len(names) - 1:
                del names[0]
        if not wanted.isdisjoint(map(folded, names)) and not _is_data(record, records, wanted):
            fits = not following or following.width <= len(names) <= len(following.cells)
            header = Header(names, record.place, fits and sum(map(bool, names)) > 1)
            if header.fits:
                return header
            fallback = fallback or header
    return fallback


def no_header(origin: str, head: Iterable[Record], expected: Sequence[str]) -> InputError:
    widest = max(head, key=lambda record: record.width, default=None)
    if not widest or not widest.width:
        return InputError(f"{origin} is empty.")
    cells = [cell.strip()[:40] for cell in widest.cells if cell.strip()]
    if len(cells) == 1:
        cure = "Its lines do not split into cells: set `delimiter`, or `encoding`."
    elif _mostly_numbers(widest):
        cure = f"If it has no header, list its {len(cells)} columns' names under `header`."
    else:
        cure = suggest(expected[0], cells)
    return InputError(f"{origin} has no column '{expected[0]}'. {cure}")


def body(records: Iterable[Record], width: int, origin: str) -> Iterator[Record]:
    """The records that hold data, each checked against the header's width."""
    firsts: dict[bool, int] = {}  # The first full row that looks like a comment, and that does not.
    for record in records:
        if record.width <= width <= len(record.cells):
            if not record.width or (record.width == 1 < width and _is_comment(record)):
                continue
            firsts.setdefault(_is_comment(record), record.place)
            if len(firsts) == 2:
                raise InputError(
                    f"{origin} {firsts[True]} starts with '#' but has the cells of a row, so it may"
                    " be a comment or data. Remove it, or its '#'."
                )
            yield record
        elif record.width and not _is_comment(record):
            found = max(record.width, min(len(record.cells), width))
            cure = (
                "Name every column, and quote any cell that holds the delimiter."
                if found > width
                else "Complete it, or remove it if it is not data."
            )
            raise InputError(
                f"{origin} {record.place} has {counted(found, 'cell')}, but the header has {width}."
                f" {cure}"
            )


def as_batch(records: Iterable[Record], positions: Sequence[int]) -> Batch:
    rows = list(records)
    arrays = [pa.array([row.cells[j] or None for row in rows], pa.string()) for j in positions]
    return Batch(np.array([row.place for row in rows], dtype=np.intp), arrays)


def _is_data(record: Record, records: Sequence[Record], wanted: Collection[str]) -> bool:
    """Whether a row merely has the label's name as a value. Names can be numbers, as in spectra."""
    if len(wanted) > 1 or not _mostly_numbers(record):
        return False
    j = next((j for j, cell in enumerate(record.cells) if folded(cell) in wanted), 0)
    return any(
        _mostly_numbers(other) if other.place < record.place else other.cells[j] == record.cells[j]
        for other in records
        if other is not record and len(other.cells) == len(record.cells)
    )


def _mostly_numbers(record: Record) -> bool:
    return sum(cell.strip(" -")[:1].isdigit() for cell in record.cells) > record.width / 2


def _is_comment(record: Record) -> bool:
    return record.cells[0].lstrip().startswith("#")
