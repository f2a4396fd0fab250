"""Which of a sheet's numbers are shown as percentages, since a cell that shows 5% holds 0.05.

The library that reads the values does not give their formats.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, product
from pathlib import Path
from xml.etree import ElementTree

#: In a workbook's styles, a percent format of its own or one of the two built in.
_PERCENT_STYLE = re.compile(rb"""%|numFmtId=["'](?:9|10)["']""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def percent_cells(path: Path, sheet: str) -> list[tuple[int, int]]:
    """The row and the column of each, from 0."""
    if not zipfile.is_zipfile(path):
        return list(_in_old_excel(path, sheet))
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return list(_in_open_document(archive.read("content.xml"), sheet))
        styles = [archive.read(name) for name in archive.namelist() if name.endswith("styles.xml")]
    return list(_in_excel(path, sheet)) if any(map(_PERCENT_STYLE.search, styles)) else []


def _is_percent(number_format: str | None) -> bool:
    """A % in quotes or after a backslash is only printed, and scales nothing."""
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format or "")


def _in_excel(path: Path, sheet: str) -> Iterator[tuple[int, int]]:
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings():  # Of styles that it does not know.
        warnings.simplefilter("ignore")
        cells = openpyxl.load_workbook(file, read_only=True, data_only=True)[sheet]
        cells.reset_dimensions()  # Some programs write a wrong size.
        for cell in chain.from_iterable(cells.iter_rows()):
            if type(cell.value) in (int, float) and _is_percent(cell.number_format):
                yield cell.row - 1, cell.column - 1


def _in_old_excel(path: Path, sheet: str) -> Iterator[tuple[int, int]]:
    import xlrd

    book = xlrd.open_workbook(path, formatting_info=True, logfile=io.StringIO())
    formats = {key: _is_percent(entry.format_str) for key, entry in book.format_map.items()}
    for number, row in enumerate(book.sheet_by_name(sheet).get_rows()):
        for place, cell in enumerate(row):
            style = book.xf_list[cell.xf_index]
            if cell.ctype == xlrd.XL_CELL_NUMBER and formats.get(style.format_key):
                yield number, place


def _in_open_document(content: bytes, sheet: str) -> Iterator[tuple[int, int]]:
    if b'"percentage"' not in content:
        return
    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    table, top = next(own for own in tables if own.get(f"{_TABLE}name") == sheet), 0
    for row in table.iter(f"{_TABLE}table-row"):
        height, left = int(row.get(f"{_TABLE}number-rows-repeated", 1)), 0
        for cell in row:
            width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if cell.get(_TYPE) == "percentage":
                yield from product(range(top, top + height), range(left, left + width))
            left += width
        top += height
