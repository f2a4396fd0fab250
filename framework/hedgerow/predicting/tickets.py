"""The ticket of a sampled row, which says how it was drawn in text that spreadsheets leave alone.

A spreadsheet rounds `chance`, and nothing else in the file would show that a row was deleted.
"""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from hedgerow.errors import InputError

COLUMN = "sample_ticket"
_TEXT = re.compile(r"row(\d+)of(\d+)_p(\d[\d.]*(?:e-\d+)?)_n(\d+)_([0-9a-f]{6})", re.IGNORECASE)


class Ticket(NamedTuple):
    """A row among the table's, its chance of being drawn, and the size and digest of its sample."""

    row: int
    table_size: int
    chance: float
    sample_size: int
    sample: str

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _TEXT.fullmatch(text)):
            raise InputError(
                f"A row's `{COLUMN}` is '{text}', so it is not one of those sampled. Label only the"
                " rows that `hedgerow sample` wrote: others would bias the estimates."
            )
        return cls(int(match[1]), int(match[2]), float(match[3]), int(match[4]), match[5].lower())

    def __str__(self) -> str:
        drawn = f"p{self.chance!r}_n{self.sample_size}_{self.sample}"
        return f"row{self.row}of{self.table_size}_{drawn}"


def issue(rows: Sequence[int], chances: Sequence[float], table_size: int) -> list[Ticket]:
    digest = _digest(zip(rows, chances, strict=True))
    return [
        Ticket(row, table_size, chance, len(rows), digest)
        for row, chance in zip(rows, chances, strict=True)
    ]


def require_whole_sample(tickets: Iterable[Ticket], table_size: int) -> None:
    first, *_ = distinct = set(tickets)
    if len({ticket.sample for ticket in distinct}) > 1:
        raise InputError("Its rows are from several samples. Use the whole of one sample.")
    if first.table_size != table_size:
        raise InputError(
            f"It was sampled from a table of {first.table_size:,} rows, and this one has"
            f" {table_size:,}. Give that table, read in the same way, or sample this one."
        )
    if len(distinct) < first.sample_size:
        raise InputError(
            f"It has {len(distinct):,} of the {first.sample_size:,} rows that were sampled. Put the"
            " others back. A row that you cannot label may stay blank, and is then allowed for."
        )
    if _digest((ticket.row, ticket.chance) for ticket in distinct) != first.sample:
        raise InputError(f"These are not the rows that were sampled: a `{COLUMN}` was changed.")


def _digest(drawn: Iterable[tuple[int, float]]) -> str:
    return hashlib.sha256(repr(sorted(drawn)).encode()).hexdigest()[:6]
