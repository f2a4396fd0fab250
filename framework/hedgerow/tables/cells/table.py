"""`RawTable`: named columns that are read in batches of rows, whatever the format."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from hedgerow.arrays import Ints
from hedgerow.errors import InputError, suggest
from hedgerow.plugin.declared import Declared, param
from hedgerow.tables.names import NameIndex, listed

BATCH_ROWS = 1 << 14
Format = Literal["text", "workbook", "parquet", "fits", "votable", "ecsv", "ipac", "mrt"]


class FileOptions(Declared):
    """How a file holds its cells."""

    header: list[str] = param("The columns' names, for a file that has no header.", default=[])
    delimiter: str | None = param(
        "The character between cells, if not a comma, tab, semicolon, bar or space.", default=None
    )
    decimal: Literal[".", ","] | None = param(
        "The decimal mark, where the numbers leave it in doubt.", default=None
    )
    encoding: str = param("Of a text file, such as cp1252 or utf-16.", default="utf-8")
    sheet: str | None = param(
        "The sheet or table to read, of a file that has several.", default=None
    )
    format: Format | None = param("The kind of file, if its suffix does not say.", default=None)

    def validate(self) -> None:
        super().validate()
        mark = self.delimiter
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n\0'):
            raise InputError(r'Give one ASCII character, such as ";" or "\t".', ("delimiter",))
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except (LookupError, ValueError):
            cure = "Give one such as utf-8, cp1252 or utf-16."
            raise InputError(f"Unknown encoding '{self.encoding}'. {cure}", ("encoding",)) from None


class Batch(NamedTuple):
    """Some rows: the line or row number of each, and an Arrow array per column."""

    places: Ints
    arrays: Sequence[Any]


@dataclass
class RawTable:
    """A header, and a way to read the cells below it.

    Attributes
    ----------
    origin : what messages call the table.
    names : the columns; "" where the header has no name.
    batches : reads the columns at some positions.
    unit : what the batches' places count.
    decimal : the decimal mark of numbers that are stored as text, if the user has named it.
    delimiter : between the cells of a text file.
    notes : what the user should know about the reading.
    units : of the columns for which the file states one, as text or as astropy's objects.
    source_of : the place and column of a cell in the file, if the table was reshaped.
    """

    origin: str
    names: list[str]
    batches: Callable[[Sequence[int]], Iterator[Batch]]
    unit: str = "row"
    decimal: str | None = None
    delimiter: str | None = None
    notes: Sequence[str] = ()
    units: Mapping[str, Any] = field(default_factory=dict)
    source_of: Callable[[int, str], tuple[int, str]] | None = None

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.names)

    def position(self, name: str) -> int:
        positions = self.index.positions(name)
        if not positions:
            cure = suggest(name, filter(None, self.names))
            raise InputError(f"{self.origin} has no column '{name}'. {cure}")
        if len(positions) > 1:
            numbers = " and ".join(str(position + 1) for position in positions)
            raise InputError(
                f"{self.origin}: columns {numbers} share the name '{name}'. Rename all but one."
            )
        return positions[0]

    def spelling(self, name: str) -> str:
        """The column's name as the header has it."""
        return self.names[self.position(name)]

    def positions(self, names: Iterable[str]) -> dict[str, int]:
        """A different column for each name."""
        wanted = list(dict.fromkeys(names))
        if len(absent := [name for name in wanted if name not in self.index]) > 1:
            raise InputError(
                f"{self.origin} lacks the columns {listed(map(repr, absent))}. Add or rename them."
            )
        owners: dict[int, str] = {}
        for name in wanted:
            if (owner := owners.setdefault(self.position(name), name)) != name:
                raise InputError(
                    f"{self.origin} has one column for both '{owner}' and '{name}'. Add the other."
                )
        return {name: position for position, name in owners.items()}

    def mistake(self, place: int, column: str, problem: str) -> InputError:
        if self.source_of:
            place, column = self.source_of(place, column)
        return InputError(f"{self.origin}, {self.unit} {place}, column '{column}': {problem}")
