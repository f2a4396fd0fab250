"""Reading a column's cells as numbers, by the grammar."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.arrays import Bools, Floats, Signs
from hedgerow.errors import InputError
from hedgerow.tables.cells import arrow, grammar
from hedgerow.tables.cells.grammar import MISSING, Markers
from hedgerow.tables.cells.parsing import Cells
from hedgerow.tables.cells.units import factor, split_unit

MissingFlags = Collection[float | str]

_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"
_GROUPS = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
_LEAST_BOTTOM_CODE = 9
_ENOUGH_FRACTIONS = 5
_USUAL_MARKERS = Markers()


class NotANumberError(InputError):
    """A cell that holds text, in a column of numbers."""


class Readings(NamedTuple):
    """The parts of cells such as 1.2, 1.2 ± 0.3, <0.1 and 5%. A part that no cell has is None.

    Attributes
    ----------
    values : NaN for a missing cell, for a limit with no number such as ND, and for one of `flags`.
    percent : which cells have a percent sign. Their values are as they are written, 5 for 5%.
    flagged : which cells hold a flag, or one of the Census's codes for a missing number.
    open_ended : which hold the Census's code for the margin of a top-coded or bottom-coded value.
    """

    values: Floats
    errors: Floats | None = None
    limits: Signs | None = None
    percent: Bools | None = None
    flagged: Bools | None = None
    open_ended: Bools | None = None

    def fractions(self) -> Floats:
        """The values, with 0.05 for 5%."""
        if self.percent is None:
            return self.values
        return np.where(self.percent, self.values / 100, self.values)


def numbers(cells: Cells, column: str, flags: MissingFlags = ()) -> Floats:
    """A column of plain numbers, with NaN for a missing cell and for one that holds a flag."""
    read = readings(cells, column, flags)
    problem = "is not a plain number. Only a feature or a target can have an error or be a limit."
    if read.limits is not None:
        cells.refuse(read.limits != 0, column, problem)
    if read.errors is not None:
        cells.refuse(~np.isnan(read.errors), column, problem)
    return read.fractions()


def readings(
    cells: Cells, column: str, flags: MissingFlags = (), markers: Markers = _USUAL_MARKERS
) -> Readings:
    """The numbers of a column whose cells may also hold an error or a marker."""
    values = _cast(cells, cells.arrays[column])
    read = _parsed(cells, column, flags, markers) if values is None else Readings(values)
    read = _without_codes(read, flags)
    cells.seen[column] = (
        read.values if read.limits is None else np.where(read.limits, np.nan, read.values)
    )
    return read


def has_errors(cells: Cells, column: str) -> bool:
    """Whether any cell is like 1.2 ± 0.3."""
    array = cells.arrays[column]
    return arrow.is_text(array) and bool(
        arrow.matches(array, rf"\d{grammar.PLUS_MINUS}[\d.,]").any()
    )


def look_numeric(
    cells: Cells, column: str, flags: MissingFlags = (), markers: Markers = _USUAL_MARKERS
) -> bool:
    """Whether most cells that are filled in hold a number or a limit, and none is like 007."""
    if not cells.is_flat(column):
        return False
    values = _cast(cells, cells.arrays[column])
    if values is not None and (np.floor(values) < values).any():
        return True  # The usual case, without the cost of the patterns.
    texts = _filled(cells, column, flags)[0].drop_null()
    texts = texts.filter(~arrow.matches(texts, grammar.NO_RESULT))
    signs = _signs(_split(texts), markers, None)
    # Names such as U1 and U2 are no limits, unless there are numbers among them.
    digits = ~np.isnan(signs) & arrow.matches(texts, r"^([^a-z]*|.*[<>≤≥(].*)\d|^(true|false)$")
    enough = 2 * (~np.isnan(signs)).sum() >= len(texts) and (digits.any() or not len(texts))
    # Many fractions beside one word are measurements, and the word is for the reader to ask about.
    fractions = texts.filter(~np.isnan(signs) & arrow.matches(texts, r"\d[.,]\d"))
    words = texts.filter(np.isnan(signs))
    enough |= len(fractions.unique()) >= _ENOUGH_FRACTIONS and len(words.unique()) == 1
    return bool(enough and not arrow.matches(texts, r"^0\d+$").any())


def _cast(cells: Cells, array: Any) -> Floats | None:
    """The numbers, if Arrow can read them all. It would count a date in days."""
    if cells.decimal == "." if arrow.is_text(array) else not pa.types.is_temporal(array.type):
        with suppress(pa.ArrowException):
            return arrow.floats(array)
    return None


def _filled(cells: Cells, column: str, flags: MissingFlags) -> tuple[Any, Bools]:
    """The texts in lower case, null for a missing cell; and which hold a word among the flags."""
    texts = pc.utf8_lower(cells.trimmed(column))
    words = [flag.strip().lower() for flag in flags if isinstance(flag, str)]
    flagged = arrow.bools(pc.is_in(texts, pa.array(words, pa.string())))
    return arrow.without(texts, [*MISSING, *words]), flagged


def _split(texts: Any) -> Any:
    """Each cell's number and error, and what stands before and after them."""
    for spelling, meaning in grammar.SPELLINGS.items():
        texts = pc.replace_substring_regex(texts, spelling, meaning)
    return pc.extract_regex(texts, grammar.CELL)


def _parsed(cells: Cells, column: str, flags: MissingFlags, markers: Markers) -> Readings:
    texts, flagged = _filled(cells, column, flags)
    pointed = _with_point(cells, texts)
    with suppress(pa.ArrowInvalid):  # Plain numbers, but for their mark and the missing cells.
        return Readings(arrow.floats(pointed), flagged=flagged)
    is_plain = arrow.matches(pointed, _PLAIN)
    plain = arrow.floats(pc.if_else(is_plain, pointed, None))
    texts = pc.if_else(is_plain, None, texts)  # The slower patterns skip these.
    flagged = flagged | arrow.matches(texts, grammar.NO_RESULT)
    texts = pc.if_else(flagged, None, texts)
    parts = _split(texts)
    signs = _signs(parts, markers, split_unit(column)[1])
    bad = np.isnan(signs) & arrow.bools(texts.is_valid())
    bad |= arrow.matches(texts, r"^[a-z.]{2,}-\d")  # A range, such as ND-0.5.
    whole = cells.is_decimal_sure and not (plain % 1 > 0).any()
    grouped, parsed = cells.grouped or whole or arrow.matches(texts, grammar.GROUPED).any(), []
    for key in ("value", "error"):
        own = _with_point(cells, arrow.without(pc.struct_field(parts, key), MISSING))
        own = pc.replace_substring(own, "\N{MINUS SIGN}", "-")
        if grouped:
            own = pc.if_else(arrow.matches(own, _GROUPS), pc.replace_substring(own, ",", ""), own)
        bad |= arrow.bools(own.is_valid()) & ~arrow.matches(own, _PLAIN)
        parsed.append(own)
    if bad.any():
        problem = _not_a_number(texts[int(bad.argmax())].as_py(), cells.decimal)
        cells.refuse(bad, column, problem, NotANumberError)
    (values, errors), limits = map(arrow.floats, parsed), np.nan_to_num(signs).astype(np.int8)
    values, percent = np.where(is_plain, plain, values), arrow.matches(texts, "%$")
    cells.refuse(percent & ~np.isnan(errors), column, "may have a relative error. Remove the %.")
    # A bottom code is one number, below all the others.
    if (trailing := arrow.matches(texts, r"^[^a-z]*\d\s*-$")).any():
        is_code = (values >= _LEAST_BOTTOM_CODE) & (values == np.fmin.reduce(values))
        problem = "may be a negative number or an upper limit. Write it with a - or a < in front."
        cells.refuse(trailing & ~is_code, column, problem)
    return Readings(
        values,
        None if np.isnan(errors).all() else errors,
        limits if limits.any() else None,
        percent if percent.any() else None,
        flagged,
    )


def _with_point(cells: Cells, texts: Any) -> Any:
    if cells.decimal == ".":
        return texts
    return pc.replace_substring(pc.replace_substring(texts, ".", "'"), ",", ".")


def _signs(parts: Any, markers: Markers, unit: str | None) -> Floats:
    """Each cell's sign as a limit, NaN for other text. It goes by the shape, as nd<0 for ND<2.5.

    Limits may state their unit, if it is the column's, or the same in each.
    """
    before, value, after = (pc.struct_field(parts, key) for key in ("before", "value", "after"))
    joint = pc.if_else(pc.equal(value, ""), "", "0")  # No marker has a digit.
    codes, shapes = arrow.coded(pc.binary_join_element_wise(before, after, joint).fill_null("?"))
    signs = np.full(len(shapes), np.nan)
    for k, shape in enumerate(shapes):
        stated = re.search(grammar.UNIT, shape)
        marker = (shape[: stated.start()] if stated else shape).replace("0", "")
        sign = markers.in_cell(marker, "0" in shape)
        if stated and not (sign and factor(stated[1], unit := unit or stated[1]) == 1):
            continue
        # In front of a number, + and - are its own sign. Behind it, < could point either way.
        if sign is not None and not re.fullmatch(r"[-+]\s*0.*|0\s*[<>≤≥]=?", shape):
            signs[k] = sign
    return signs[codes]


def _without_codes(read: Readings, flags: MissingFlags) -> Readings:
    """With flags and the Census's codes as missing, and infinity as a limit with no number."""
    values, limits = read.values, read.limits
    codes = [code for flag in flags if (code := _as_number(flag)) is not None]
    rare = (np.abs(values) >= -max(grammar.CENSUS_MISSING)).any()
    if not (codes or rare):
        return read
    flagged = np.isin(values, grammar.CENSUS_MISSING) | (read.flagged is not None and read.flagged)
    errors = read.errors
    for code in codes:  # A flag such as -99.9 may have been stored in single precision.
        flagged |= np.isclose(values, code, 1e-7, 0)
        errors = None if errors is None else np.where(np.isclose(errors, code), np.nan, errors)
    infinite = np.isinf(values) & ~flagged
    if limits is not None or infinite.any():
        limits = np.where(infinite, np.sign(values), 0 if limits is None else limits * ~flagged)
        limits = limits.astype(np.int8)
    open_ended = values == grammar.CENSUS_OPEN_ENDED
    values = np.where(flagged | infinite, np.nan, values * (values != grammar.CENSUS_ZERO) + 0)
    return Readings(
        values, errors, limits, read.percent, flagged, open_ended if open_ended.any() else None
    )


def _as_number(flag: float | str) -> float | None:
    with suppress(ValueError):  # Of words, only the likes of "inf" are also numbers.
        return float(flag)
    return None


def _not_a_number(text: str, decimal: str) -> str:
    if re.search(r"\d[.,'\u2019\s]\d", text.replace(decimal, "", 1)):
        return (
            f"is not a number with the decimal mark '{decimal}'. Remove any thousands separators,"
            " or set `decimal` to the file's mark."
        )
    return (
        "is not a number. Write a plain one such as -1.5, with no unit, or a limit such as <0.5."
        " List a word under `upper_limits` if the true value was too low to measure, under"
        " `lower_limits` if too high, or under `flags` if it is missing. A column of text goes"
        " under `label`, `categories` or `exclude`."
    )
