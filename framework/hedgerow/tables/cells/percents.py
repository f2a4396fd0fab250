"""Which of a sheet's numbers are shown as percentages, since a cell that shows 5% holds 0.05.

The library that reads the values does not give their formats.
"""

import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

#: The rest of a sheet is searched only if these first rows have a percentage.
_FIRST_ROWS = 200
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def percent_cells(path: Path, sheet: str) -> list[tuple[int, int]]:
    """The row and the column of each, from 0. The old .xls format is not searched."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return list(_in_open_document(archive.read("content.xml"), sheet))
    return list(_in_excel(path, sheet))


def _in_excel(path: Path, sheet: str) -> Iterator[tuple[int, int]]:
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings():  # Of styles that it does not know.
        warnings.simplefilter("ignore")
        cells, found = openpyxl.load_workbook(file, read_only=True, data_only=True)[sheet], False
        cells.reset_dimensions()  # Some programs write a wrong size.
        for number, row in enumerate(cells.iter_rows()):
            if number > _FIRST_ROWS and not found:
                return
            for cell in (cell for cell in row if type(cell.value) in (int, float)):
                # A % in quotes or after a backslash is only printed, and scales nothing.
                if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or ""):
                    found = True
                    yield cell.row - 1, cell.column - 1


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
