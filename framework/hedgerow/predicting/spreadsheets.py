"""Whether a cell that has been through a spreadsheet is still the cell that went in."""

import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
#: What a spreadsheet makes of ids such as MARCH1 and 3-11.
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}.*|{_MONTH}\w*[-. ]+\d+|\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}}( .*)?", re.I
)
#: A spreadsheet keeps 15 digits, and a table may hold a value in single precision.
_ID_PRECISION, _VALUE_PRECISION = Decimal("1e-14"), Decimal("1e-6")


def numbers_in(cell: str) -> list[Decimal]:
    """The numbers that a cell may mean, with either decimal mark and any thousands' separator."""
    bare, numbers = re.sub(r"[\s']", "", cell).replace("\N{MINUS SIGN}", "-"), []
    for text in bare.replace(",", ""), bare.replace(".", "").replace(",", "."):
        with suppress(InvalidOperation):
            number = Decimal(text.removesuffix("%"))
            if number.is_finite() and abs(number.adjusted()) < 400:
                numbers.append(number.scaleb(-2 * text.endswith("%")))
    return numbers if "," in cell else numbers[:1]


def is_same_value(saved: str, original: str) -> bool:
    """A number may have been rounded to any number of digits. Other cells tell nothing."""
    pairs = [(a, b) for a in numbers_in(saved) for b in numbers_in(original)]
    return not pairs or any(_is_rounding(a.normalize(), b, _VALUE_PRECISION) for a, b in pairs)


def is_same_id(saved: str, original: str) -> bool:
    """An id may have become a number or a date, or have lost its accents to another encoding."""
    pairs = [(a, b) for a in numbers_in(saved) for b in numbers_in(original)]
    if pairs:
        return any(_is_rounding(a, b, _ID_PRECISION) for a, b in pairs)
    return _plain(saved) == _plain(original) or bool(_DATE.fullmatch(saved))


def _is_rounding(saved: Decimal, original: Decimal, precision: Decimal) -> bool:
    last_digit = Decimal(1).scaleb(int(saved.as_tuple().exponent))
    return abs(saved - original) <= last_digit / 2 + precision * abs(original)


def _plain(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text.lower())
