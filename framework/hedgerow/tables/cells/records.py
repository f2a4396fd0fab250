"""Rows of text, as delimited files and spreadsheets hold them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hedgerow.errors import InputError
from hedgerow.tables.cells.table import Batch
from hedgerow.tables.names import counted


class TextRow(NamedTuple):
    place: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, without the empty ones at the end."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width

    @property
    def is_comment(self) -> bool:
        return self.cells[0].lstrip().startswith("#")


def body(records: Iterable[TextRow], width: int, origin: str) -> Iterator[TextRow]:
    """The records that hold data, each checked against the header's width."""
    firsts: dict[bool, int] = {}  # The first full row that looks like a comment, and that does not.
    for record in records:
        if record.width <= width <= len(record.cells):
            if not record.width or (record.width == 1 < width and record.is_comment):
                continue
            firsts.setdefault(record.is_comment, record.place)
            if len(firsts) == 2:
                raise InputError(
                    f"{origin} {firsts[True]} starts with '#' but has the cells of a row, so it may"
                    " be a comment or data. Remove it, or its '#'."
                )
            yield record
        elif record.width and not record.is_comment:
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


def as_batch(records: Iterable[TextRow], positions: Sequence[int]) -> Batch:
    rows = list(records)
    arrays = [pa.array([row.cells[j] or None for row in rows], pa.string()) for j in positions]
    return Batch(np.array([row.place for row in rows], dtype=np.intp), arrays)
