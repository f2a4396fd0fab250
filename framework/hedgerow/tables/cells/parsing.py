"""The cells of a batch, as numbers or as text."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Ints, Signs
from hedgerow.errors import InputError
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.names import plain

#: How programs and people write a missing number, in lower case.
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", ".", "-", "--")

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"
_SIGN, PLUS_MINUS = r"[<>≤≥]=?\s*", r"\s*(?:±|\+/?-)\s*"
_ANY_NUMBER = (
    rf"^(({_SIGN})?[-+\x{{2212}}]?([\d, ']*\.?\d*|[\d. ]*,\d+)(e[-+]?\d+)?({PLUS_MINUS}.*)?"
    "|true|false)$"
)
_MEASUREMENT = rf"(?s)^(?P<sign>{_SIGN})?(?P<value>.+?)(?:{PLUS_MINUS}(?P<error>.+))?$"
_FRACTION = rf"^\s*({_SIGN})?[-+]?\d*[MARK]\d+([eE][-+]?\d+)?({PLUS_MINUS}.*|\s*)$"
_THOUSANDS = rf"^\s*({_SIGN})?[-+]?[1-9]\d{{0,2}}[MARK]\d{{3}}({PLUS_MINUS}.*|\s*)$"
_AS_FLOAT = r"^\d+[.,]\d+[eE]\+\d+$|^\d{16,}[.,]0$"
_SPELLINGS = {"\N{MINUS SIGN}": "-", "^true$": "1", "^false$": "0"}
_LOST_DIGITS = (
    "is an id that was stored as a floating-point number too large to keep its last digits, so"
    " different ids may have merged. Export the column again, as integers or text."
)


class NotANumberError(InputError):
    """A cell that holds text, in a column of numbers."""


class Readings(NamedTuple):
    """The parts of cells such as 1.2, 1.2 ± 0.3 and <0.1. A part that no cell has is None."""

    values: Floats
    errors: Floats | None = None
    limits: Signs | None = None


@dataclass
class Cells:
    """Some columns of a batch. `seen` collects the numbers that were read from them."""

    table: RawTable
    places: Ints
    arrays: Mapping[str, Any]
    decimal: str = "."
    seen: dict[str, Floats] = field(default_factory=dict)

    def texts(self, column: str) -> NDArray[np.object_]:
        """Without padding, and "" for an empty cell."""
        texts = self.trimmed(column).to_numpy(zero_copy_only=False)
        # Not Arrow's `utf8_normalize`, which in older versions decomposes when asked to compose.
        return np.array([unicodedata.normalize("NFC", text) for text in texts], dtype=object)

    def keys(self, column: str) -> NDArray[np.object_]:
        """The texts of a column of ids, which must not have lost digits on the way."""
        array, problem = self.arrays[column], _LOST_DIGITS
        if pa.types.is_floating(array.type):
            values = array.to_numpy(zero_copy_only=False)
            self.refuse(
                np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1), column, problem
            )
        texts = self.texts(column)
        if _is_text(array) and (floats := _matches(self.trimmed(column), _AS_FLOAT)).any():
            floats[floats] = [float(text.replace(",", ".")) >= 2**53 for text in texts[floats]]
            self.refuse(floats, column, problem)
        return texts

    def numbers(self, column: str, flags: Collection[float | str] = ()) -> Floats:
        """NaN for a missing cell, and for one that holds a flag."""
        array = self.arrays[column]
        # Arrow would count a date in days, and take a point for the decimal mark.
        simple = self.decimal == "." if _is_text(array) else not pa.types.is_temporal(array.type)
        try:
            array = pc.cast(array, pa.float64(), safe=False) if simple else None
        except pa.ArrowException:
            array = None
        if array is None:
            array = self._parsed(column, self._filled(column, flags))
        self.seen[column] = self._unflagged(column, array, flags)
        return self.seen[column]

    def measurements(self, column: str, flags: Collection[float | str] = ()) -> Readings:
        """The numbers of a column whose cells may also hold an error, or the sign of a limit."""
        with suppress(NotANumberError):
            return Readings(self.numbers(column, flags))
        parts = pc.extract_regex(self._filled(column, flags), _MEASUREMENT)
        sign, value, error = (pc.struct_field(parts, key) for key in ("sign", "value", "error"))
        values, errors = (
            self._unflagged(column, self._parsed(column, _without(texts, MISSING)), flags)
            for texts in (value, error)
        )
        self.seen[column] = values
        limits = _matches(sign, "[>≥]").astype(np.int8) - _matches(sign, "[<≤]")
        return Readings(
            values, None if np.isnan(errors).all() else errors, limits if limits.any() else None
        )

    def is_flat(self, column: str) -> bool:
        """Whether each cell holds one thing, and no list."""
        return not pa.types.is_nested(self.arrays[column].type)

    def has_errors(self, column: str) -> bool:
        """Whether any cell is like 1.2 ± 0.3."""
        array = self.arrays[column]
        return _is_text(array) and bool(_matches(array, rf"\d{PLUS_MINUS}[\d.,]").any())

    def look_numeric(self, column: str, flags: Collection[float | str] = ()) -> bool:
        """Whether most cells that are filled in hold some form of number, and none is like 007."""
        array = self.arrays[column]
        if not self.is_flat(column):
            return False
        with suppress(pa.ArrowException):  # The usual case, without the cost of the patterns.
            values = pc.cast(array, pa.float64())
            if pc.any(pc.less(pc.floor(values), values)).as_py():
                return True
        texts = self._filled(column, flags).drop_null()
        numbers = _matches(texts, _ANY_NUMBER).sum()
        return bool(2 * numbers >= len(texts) and not _matches(texts, r"^0\d+$").any())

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

    def trimmed(self, column: str) -> Any:
        try:
            texts = pc.cast(self.arrays[column], pa.string())
        except pa.ArrowException:
            raise InputError(
                f"{self.table.origin}: the column '{column}' holds {self.arrays[column].type}."
                " Give one number or name in each cell."
            ) from None
        return pc.utf8_trim_whitespace(texts.fill_null(""))

    def _filled(self, column: str, flags: Collection[float | str]) -> Any:
        """The texts in lower case, and null for a missing cell."""
        words = [flag.strip().lower() for flag in flags if isinstance(flag, str)]
        return _without(pc.utf8_lower(self.trimmed(column)), [*MISSING, *words])

    def _unflagged(self, column: str, array: Any, flags: Collection[float | str]) -> Floats:
        values: Floats = array.to_numpy(zero_copy_only=False)
        for flag in flags:  # A flag such as -99.9 may have been stored in single precision.
            with suppress(ValueError):  # Of words, only the likes of "inf" are also numbers.
                values = np.where(np.isclose(values, float(flag), 1e-7, 0), np.nan, values)
        self.refuse(np.isinf(values), column, "is infinite. Give a finite value, or none.")
        return values

    def _parsed(self, column: str, texts: Any) -> Any:
        if self.decimal == ",":
            texts = pc.replace_substring(pc.replace_substring(texts, ".", "'"), ",", ".")
        try:
            return pc.cast(texts, pa.float64())
        except pa.ArrowInvalid:
            for spelling, meaning in _SPELLINGS.items():
                texts = pc.replace_substring_regex(texts, spelling, meaning)
        if (bad := ~_matches(texts.fill_null("0"), _NUMBER)).any():
            problem = _not_a_number(self.trimmed(column)[int(bad.argmax())].as_py(), self.decimal)
            self.refuse(bad, column, problem, NotANumberError)
        return pc.cast(texts, pa.float64())

    def decimal_mark(self, columns: Iterable[str]) -> str:
        """The mark of the first number that leaves no doubt, as 0,5 does and 1,234 does not."""
        texts = {name: self.arrays[name] for name in columns if _is_text(self.arrays[name])}
        for array in texts.values():
            for mark in ".,":
                fractions = _matches(array, _FRACTION.replace("MARK", mark))
                if (fractions & ~_matches(array, _THOUSANDS.replace("MARK", mark))).any():
                    return mark
        if self.table.delimiter == ";":  # Usual where a point separates thousands.
            for name, array in texts.items():
                problem = 'may have decimals or thousands. If decimals, set `decimal: "."`.'
                self.refuse(_matches(array, _THOUSANDS.replace("MARK", ".")), name, problem)
        return "."


def read_cells(table: RawTable, numbers: Iterable[str], texts: Iterable[str]) -> Iterator[Cells]:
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


def distinct_texts(table: RawTable, column: str, most: int) -> list[str]:
    """What a column's cells say, in the order of first appearance."""
    found = dict[str, None]()
    for cells in read_cells(table, [], [column]):
        found |= dict.fromkeys(map(plain, filter(None, dict.fromkeys(cells.texts(column)))))
        if len(found) > most:
            raise InputError(f"'{column}' has over {most:,} different values. Name another column.")
    if not found:
        raise InputError(f"Every cell of '{column}' is empty. Name another column.")
    return list(found)


def _without(texts: Any, words: Collection[str]) -> Any:
    return pc.if_else(pc.is_in(texts, pa.array(words)), None, texts)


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
    if re.fullmatch(rf"{_SIGN}[-+]?[\d.]+|[-+]?[\d.]+{PLUS_MINUS}[\d.]+", text):
        return "is not a plain number. Only a feature's value can have an error or be a limit."
    return (
        "is not a number. Write a plain one such as -1.5, list it under `flags` if it stands for a"
        " missing value, or name the column as the `label` or under `categories` or `exclude`."
    )
