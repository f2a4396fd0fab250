"""The cells of a batch, as numbers or as text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.errors import InputError
from hedgerow.tables.table import Table

#: How programs and people write a missing number, in lower case.
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", ".", "-", "--")

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"
_ANY_NUMBER = (
    r"^([-+\x{2212}]?([\d, ']*\.?\d*|[\d. ]*,\d+)(e[-+]?\d+)?( ?(±|\+/?-).*)?|true|false)$"
)
_FRACTION = r"^\s*[-+]?\d*[{}]\d+([eE][-+]?\d+)?\s*$"
_THOUSANDS = r"^\s*[-+]?[1-9]\d{{0,2}}[{}]\d{{3}}\s*$"
_SPELLINGS = {"\N{MINUS SIGN}": "-", "^true$": "1", "^false$": "0"}


class NotANumberError(InputError):
    """A cell that holds text. `fault` is the message without its cure."""

    column: str
    fault: str


@dataclass
class Cells:
    table: Table
    places: Ints
    arrays: Mapping[str, Any]
    decimal: str = "."

    def texts(self, column: str) -> NDArray[np.object_]:
        """Without padding, and "" for an empty cell."""
        texts = self._trimmed(column).to_numpy(zero_copy_only=False)
        # Not Arrow's `utf8_normalize`, which in older versions decomposes when asked to compose.
        return np.array([unicodedata.normalize("NFC", text) for text in texts], dtype=object)

    def numbers(self, column: str) -> Floats:
        """NaN for a missing cell."""
        array = self.arrays[column]
        # Arrow would count a date in days, and take a point for the decimal mark.
        plain = self.decimal == "." if _is_text(array) else not pa.types.is_temporal(array.type)
        try:
            array = pc.cast(array, pa.float64(), safe=False) if plain else self._parsed(column)
        except pa.ArrowException:
            array = self._parsed(column)
        values: Floats = array.to_numpy(zero_copy_only=False)
        self.refuse(np.isinf(values), column, "is infinite. Give a finite value, or none.")
        return values

    def look_numeric(self, column: str) -> bool:
        """Whether most cells that are filled in hold some form of number, and none is like 007."""
        array = self.arrays[column]
        if pa.types.is_nested(array.type):
            return False
        with suppress(pa.ArrowException):  # The usual case, without the cost of the patterns.
            values = pc.cast(array, pa.float64())
            if pc.any(pc.less(pc.floor(values), values)).as_py():
                return True
        texts = pc.utf8_lower(self._trimmed(column))
        texts = texts.filter(pc.invert(pc.is_in(texts, pa.array(MISSING))))
        numbers = _matches(texts, _ANY_NUMBER).sum()
        return bool(2 * numbers >= len(texts) and not _matches(texts, r"^0\d+$").any())

    def refuse(self, bad: Bools, column: str, problem: str) -> None:
        """Raise for the first bad cell; `problem` follows its content in the message."""
        if bad.any():
            row = int(bad.argmax())
            raise self.table.mistake(
                self.places[row], column, f"{self.shown(row, column)} {problem}"
            )

    def shown(self, row: int, column: str) -> str:
        return repr(str(self.arrays[column][row].as_py()).strip()[:40])

    def _trimmed(self, column: str) -> Any:
        try:
            texts = pc.cast(self.arrays[column], pa.string())
        except pa.ArrowException:
            raise InputError(
                f"{self.table.origin}: the column '{column}' holds {self.arrays[column].type}."
                " Give one number or name in each cell."
            ) from None
        return pc.utf8_trim_whitespace(texts.fill_null(""))

    def _parsed(self, column: str) -> Any:
        texts = pc.utf8_lower(self._trimmed(column))
        texts = pc.if_else(pc.is_in(texts, pa.array(MISSING)), None, texts)
        if self.decimal == ",":
            texts = pc.replace_substring(pc.replace_substring(texts, ".", "'"), ",", ".")
        try:
            return pc.cast(texts, pa.float64())
        except pa.ArrowInvalid:
            for spelling, meaning in _SPELLINGS.items():
                texts = pc.replace_substring_regex(texts, spelling, meaning)
        if (bad := ~_matches(texts.fill_null("0"), _NUMBER)).any():
            row = int(bad.argmax())
            place = self.table.mistake(self.places[row], column, self.shown(row, column))
            error = NotANumberError(
                f"{place} {_not_a_number(self.texts(column)[row], self.decimal)}"
            )
            error.column, error.fault = column, f"{place} is not a number."
            raise error
        return pc.cast(texts, pa.float64())

    def decimal_mark(self, columns: Iterable[str]) -> str:
        """The mark of the first number that leaves no doubt, as 0,5 does and 1,234 does not."""
        texts = {name: self.arrays[name] for name in columns if _is_text(self.arrays[name])}
        for array in texts.values():
            for mark in ".,":
                fractions = _matches(array, _FRACTION.format(mark))
                if (fractions & ~_matches(array, _THOUSANDS.format(mark))).any():
                    return mark
        if self.table.delimiter == ";":  # Usual where a point separates thousands.
            for name, array in texts.items():
                problem = 'may have decimals or thousands. If decimals, set `decimal: "."`.'
                self.refuse(_matches(array, _THOUSANDS.format(".")), name, problem)
        return "."


def read_cells(table: Table, numbers: Iterable[str], texts: Iterable[str]) -> Iterator[Cells]:
    """Those columns, batch by batch."""
    numeric, decimal, empty = list(numbers), table.decimal, True
    positions = table.positions([*numeric, *texts])
    for places, arrays in table.batches(list(positions.values())):
        if len(places):
            cells = Cells(table, places, dict(zip(positions, arrays, strict=True)))
            cells.decimal = decimal = decimal or cells.decimal_mark(numeric)
            empty = False
            yield cells
    if empty:
        raise InputError(f"{table.origin} has no rows of data.")


def _is_text(array: Any) -> bool:
    return bool(pa.types.is_string(array.type) or pa.types.is_large_string(array.type))


def _matches(texts: Any, pattern: str) -> Bools:
    matches = pc.match_substring_regex(texts, pattern).fill_null(False)
    return np.asarray(matches.to_numpy(zero_copy_only=False), dtype=bool)


def _not_a_number(text: str, decimal: str) -> str:
    if re.fullmatch(r"[-+]?\d[\d.,'\u2019\s]*\d", text):
        return (
            f"is not a number with the decimal mark '{decimal}'. Remove any thousands separators,"
            " or set `decimal` to the file's mark."
        )
    if re.search(r"\u00b1|\+/?-", text):
        return "is not a number. Put the value and its error in columns of their own."
    return (
        "is not a number. Write a plain one such as -1.5, empty the cell if the value is missing,"
        " or leave the column out with `exclude`."
    )
