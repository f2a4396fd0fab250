"""`Cells`: a batch of a table, with its texts, and the place of each cell for messages."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.errors import InputError
from hedgerow.tables.cells import arrow, grammar
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.names import plain

_AS_FLOAT = r"^\d+[.,]\d+[eE]\+\d+$|^\d{16,}[.,]0$"
_LOST_DIGITS = (
    "is an id that was stored as a floating-point number too large to keep its last digits, so"
    " different ids may have merged. Export the column again, as integers or text."
)


@dataclass
class Cells:
    """Some columns of a batch.

    Attributes
    ----------
    is_decimal_sure : whether the user or some number has shown the decimal mark.
    grouped : whether commas are known to separate thousands.
    seen : the measured numbers that were read from each column.
    """

    table: RawTable
    places: Ints
    arrays: Mapping[str, Any]
    decimal: str = "."
    is_decimal_sure: bool = False
    grouped: bool = False
    seen: dict[str, Floats] = field(default_factory=dict)

    def coded(self, column: str) -> tuple[Ints, NDArray[np.object_]]:
        """The different texts, and each cell's index among them."""
        return arrow.coded(self.trimmed(column))

    def texts(self, column: str) -> NDArray[np.object_]:
        """Without padding, and "" for an empty cell."""
        codes, texts = self.coded(column)
        return texts[codes]

    def keys(self, column: str) -> NDArray[np.object_]:
        """The texts of a column of ids, which must not have lost digits on the way."""
        array, problem = self.arrays[column], _LOST_DIGITS
        if pa.types.is_floating(array.type):
            values = array.to_numpy(zero_copy_only=False)
            self.refuse(
                np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1), column, problem
            )
        texts = self.texts(column)
        if arrow.is_text(array) and (floats := self.matches(column, _AS_FLOAT)).any():
            floats[floats] = [float(text.replace(",", ".")) >= 2**53 for text in texts[floats]]
            self.refuse(floats, column, problem)
        return texts

    def is_flat(self, column: str) -> bool:
        """Whether each cell holds one thing, and no list."""
        return not pa.types.is_nested(self.arrays[column].type)

    def refuse(
        self, bad: Bools, column: str, problem: str, kind: type[InputError] = InputError
    ) -> None:
        """Raise for the first bad cell; `problem` follows its content in the message."""
        if bad.any():
            row = int(bad.argmax())
            problem = f"{self.shown(row, column)} {problem}"
            raise kind(self.table.mistake(self.places[row], column, problem).message)

    def shown(self, row: int, column: str) -> str:
        cell = self.arrays[column][row].as_py()
        return repr("" if cell is None else str(cell).strip()[:40])

    def matches(self, column: str, pattern: str) -> Bools:
        return arrow.matches(self.trimmed(column), pattern)

    def trimmed(self, column: str) -> Any:
        try:
            texts = pc.cast(self.arrays[column], pa.string())
        except pa.ArrowException:
            raise InputError(
                f"{self.table.origin}: the column '{column}' holds {self.arrays[column].type}."
                " Give one number or name in each cell."
            ) from None
        return pc.utf8_trim_whitespace(texts.fill_null(""))

    def find_marks(self, columns: Iterable[str]) -> None:
        """Take the decimal mark of the first number that leaves no doubt, as 0,5 does."""
        texts = {name: self.arrays[name] for name in columns if arrow.is_text(self.arrays[name])}
        if mark := self.table.decimal:
            self.decimal, self.grouped = mark, mark == "."
            return
        for array, mark in product(texts.values(), ".,"):
            fractions, unsure = (
                arrow.matches(array, pattern.replace("MARK", mark))
                for pattern in (grammar.FRACTION, grammar.THOUSANDS)
            )
            if (fractions & ~unsure).any():
                self.decimal, self.is_decimal_sure = mark, True
                return
        self.grouped = any(arrow.matches(own, grammar.GROUPED).any() for own in texts.values())
        if self.table.delimiter == ";" and not self.grouped:  # There, a point separates thousands.
            thousands = grammar.THOUSANDS.replace("MARK", ".")
            problem = 'may have decimals or thousands. If decimals, set `decimal: "."`.'
            for name, array in texts.items():
                self.refuse(arrow.matches(array, thousands), name, problem)


def read_cells(table: RawTable, numbers: Iterable[str], texts: Iterable[str]) -> Iterator[Cells]:
    """Those columns, batch by batch."""
    numeric, cells = list(numbers), None
    positions = table.positions([*numeric, *texts])
    for places, arrays in table.batches(list(positions.values())):
        if len(places):
            named = dict(zip(positions, arrays, strict=True))
            if cells:
                cells = replace(cells, places=places, arrays=named, seen={})
            else:
                (cells := Cells(table, places, named)).find_marks(numeric)
            yield cells
    if not cells:
        raise InputError(f"{table.origin} has no rows of data.")


def distinct_texts(table: RawTable, column: str, most: int) -> list[str]:
    """What a column's cells say, in the order of first appearance."""
    found = dict[str, None]()
    for cells in read_cells(table, [], [column]):
        found |= dict.fromkeys(map(plain, filter(None, cells.coded(column)[1])))
        if len(found) > most:
            raise InputError(f"'{column}' has over {most:,} different values. Name another column.")
    if not found:
        raise InputError(f"Every cell of '{column}' is empty. Name another column.")
    return list(found)
