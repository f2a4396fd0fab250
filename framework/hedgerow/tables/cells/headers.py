"""Finding the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import NamedTuple

from hedgerow.errors import InputError, suggest
from hedgerow.tables.cells.grammar import MISSING
from hedgerow.tables.cells.records import TextRow
from hedgerow.tables.cells.units import is_unit
from hedgerow.tables.names import counted, folded

#: How far down the header is looked for.
HEADER_LINES = 1000
_MOST_ROWS = 3
_NUMBER = re.compile(r"[<>≤≥= ]*[-+\u2212]?[.,]?\d[\d.,eE+\- ]*((±|\+/-).*)?")
_RULE = re.compile(r"[-=: ]*")


class Header(NamedTuple):
    """The columns' names, the place after which the data starts, and how well they fit it.

    `top` is the header's first place. Its last may be a row of units or of dashes.
    """

    names: list[str]
    place: int
    fits: bool
    top: int = 0
    units: Mapping[str, str] = {}

    def notes(self, head: Iterable[TextRow], unit: str) -> list[str]:
        top = self.top or self.place
        above = sum(record.place < top for record in head if record.width)
        notes = [f"Skipped {counted(above, unit)} above the header."] if above else []
        return notes + [f"Read {unit}s {top} to {self.place} as the header."] * (top < self.place)


def find_header(
    head: Sequence[TextRow], expected: Collection[str], given: Sequence[str]
) -> Header | None:
    """The header that names an expected column, unless the user has `given` the names.

    A "{}" in an expected name stands for any text.
    """
    records = [record for record in head if record.width]
    if given:
        first = next((record for record in records if not record.is_comment), None)
        return first and Header(list(given), first.place - 1, len(first.cells) == len(given))
    wanted = set(map(folded, expected))
    for pattern in [name.replace("{}", "?*") for name in wanted if "{}" in name]:
        cells = (folded(cell) for record in records for cell in record.cells)
        wanted.update(cell for cell in cells if fnmatchcase(cell, pattern))
    single = _single(records, wanted)
    if single and single.fits and not _is_ambiguous(single, records):
        return single
    return _stacked(records, wanted, single) or single


def _single(records: Sequence[TextRow], wanted: set[str]) -> Header | None:
    """The first record that names a wanted column, with any rows of units and dashes below.

    A title may name one too, so a record that is as wide as the next is preferred.
    """
    fallback = None
    for k, record in enumerate(records):
        names = _names(record)[: record.width]
        following = records[k + 1] if k + 1 < len(records) else None
        if len(names) > 1:  # NumPy writes its header as a comment.
            names[0] = names[0].removeprefix("# ")
            if names[0] == "#" and following and len(following.cells) == len(names) - 1:
                del names[0]
        if not wanted.isdisjoint(map(folded, names)) and not _is_data(record, records, wanted):
            last = k + _rows_of_units(records[k + 1 : k + 4])
            following = records[last + 1] if last + 1 < len(records) else None
            fits = not following or following.width <= len(names) <= len(following.cells)
            fits = fits and sum(map(bool, names)) > 1
            below = zip(names, records[k + 1].cells if last > k else [], strict=False)
            units = {name: unit.strip(" ()[]") for name, unit in below if is_unit(unit)}
            header = Header(names, records[last].place, fits, record.place, units)
            if header.fits:
                return header
            fallback = fallback or header
    return fallback


def _rows_of_units(below: Sequence[TextRow]) -> int:
    """How many records under a header are its units, and a rule of dashes."""
    if below and sum("!!" in cell for cell in below[0].cells) > 1:
        return 1  # The Census describes each column there, as in Estimate!!Total.
    for count, record in enumerate(below[:2], 1):
        if _is_rule(record):
            return count
        if _has_number(record):
            break
    if len(below) < 2 or _has_number(below[0]) or below[0].is_comment:
        return 0
    # With no rule, units are in brackets, or leave the columns of text empty as no example would.
    pairs = list(zip_longest(_names(below[0]), _names(below[1]), fillvalue=""))
    units = [unit for unit, cell in pairs if _NUMBER.fullmatch(cell) and not _is_missing(unit)]
    others = [unit for unit, cell in pairs if not _is_missing(cell) and not _NUMBER.fullmatch(cell)]
    bracketed = all(unit[0] + unit[-1] in ("()", "[]") for unit in units)
    return int(bool(units) and (bracketed or (bool(others) and all(map(_is_missing, others)))))


def _is_ambiguous(header: Header, records: Sequence[TextRow]) -> bool:
    """Whether it has a name twice, or none for a column with data other than the first."""
    named = [*filter(None, header.names)]
    first = next((record for record in records if record.place > header.place), None)
    filled = zip(header.names[1:], first.cells[1:] if first else [], strict=False)
    return len(set(named)) < len(named) or any(cell and not name for name, cell in filled)


def _stacked(records: Sequence[TextRow], wanted: set[str], single: Header | None) -> Header | None:
    """The header of several rows that ends above the first row with a number, if there is one."""
    start = single.top if single else 0
    data = (k for k, r in enumerate(records) if r.place > start and r.width > 1 and _has_number(r))
    end = next(data, 0)
    rows = [r for r in records[max(0, end - _MOST_ROWS - 1) : end] if not _is_rule(r)]
    for count in range(2, min(_MOST_ROWS, len(rows)) + 1):
        stack = rows[-count:]
        if any(r.is_comment or len(r.cells) != len(records[end].cells) for r in stack):
            break
        names = _joined([_names(row) for row in stack])
        header = Header(names, records[end - 1].place, True, stack[0].place)
        if not (wanted.isdisjoint(map(folded, names)) or _is_ambiguous(header, records)):
            return header
    return None


def _joined(rows: list[list[str]]) -> list[str]:
    """One name for each column: "a mean" for an a above a mean."""
    *upper, last = rows
    counts = Counter(last)
    # If the last row names every column, the rows above only serve to tell its twins apart.
    complete = all(last[1:]) and not any(a == b != "" for a, b in zip(upper[-1], last, strict=True))
    names, previous = [], [""] * len(rows)
    for column in map(list, zip(*rows, strict=True)):
        for level in range(len(upper)):  # A name stands for the columns to its right, too.
            below = next((k for k in range(level + 1, len(rows)) if column[k]), None)
            if not column[level] and below and previous[below]:
                column[level] = previous[level]
        previous = column
        alone = complete and counts[column[-1]] == 1
        names.append(column[-1] if alone else " ".join(dict.fromkeys(filter(None, column))))
    return names


def _names(record: TextRow) -> list[str]:
    return [" ".join(cell.split()) for cell in record.cells]


def _has_number(record: TextRow) -> bool:
    return not record.is_comment and any(_NUMBER.fullmatch(cell.strip()) for cell in record.cells)


def _is_rule(record: TextRow) -> bool:
    text = " ".join(record.cells)
    return bool(_RULE.fullmatch(text)) and ("---" in text or "===" in text)


def _is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def no_header(origin: str, head: Iterable[TextRow], expected: Sequence[str]) -> InputError:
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


def _is_data(record: TextRow, records: Sequence[TextRow], wanted: Collection[str]) -> bool:
    """Whether a row merely has the label's name as a value. Names can be numbers, as in spectra."""
    if len(wanted) > 1 or not _mostly_numbers(record):
        return False
    j = next((j for j, cell in enumerate(record.cells) if folded(cell) in wanted), 0)
    return any(
        _mostly_numbers(other) if other.place < record.place else other.cells[j] == record.cells[j]
        for other in records
        if other is not record and len(other.cells) == len(record.cells)
    )


def _mostly_numbers(record: TextRow) -> bool:
    return sum(cell.strip(" -")[:1].isdigit() for cell in record.cells) > record.width / 2
