"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hedgerow.errors import InputError, suggest
from hedgerow.tables.cells.headers import HEADER_LINES, find_header, no_header
from hedgerow.tables.cells.percents import percent_cells
from hedgerow.tables.cells.records import TextRow, as_batch, body
from hedgerow.tables.cells.table import Batch, FileOptions, RawTable


def sheet_table(path: Path, options: FileOptions, expected: Sequence[str]) -> RawTable:
    sheets = _sheets(path, options.sheet)
    found = {
        name: header
        for name, records in sheets.items()
        if (header := find_header(records[:HEADER_LINES], expected, options.header))
    }
    headers = {name: header for name, header in found.items() if header.fits} or found
    if not headers:
        raise no_header(str(path), max(sheets.values(), key=len)[:HEADER_LINES], expected)
    if len(headers) > 1:
        raise InputError(
            f"{path} has such a table on several sheets. Set `sheet` to one of: "
            f"{', '.join(headers)}."
        )
    [(name, header)] = headers.items()
    origin = f"{path}, sheet '{name}'"
    for row, column in percent_cells(path, name):
        cells = sheets[name][row].cells
        cells[column] = f"{float(cells[column]) * 100:.15g}%"

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        records = body(sheets[name][header.place :], len(header.names), f"{origin}, row")
        yield as_batch(records, positions)

    notes = header.notes(sheets[name][: header.place], "row")
    return RawTable(
        origin, header.names, batches, decimal=options.decimal, notes=notes, units=header.units
    )


def _sheets(path: Path, chosen: str | None) -> dict[str, list[TextRow]]:
    from python_calamine import CalamineError, CalamineWorkbook

    def as_text(cell: object) -> str:
        exact = isinstance(cell, float) and abs(cell) < 2**53
        return str(cell).removesuffix(".0") if exact else str(cell)

    try:
        with CalamineWorkbook.from_path(path) as book:
            if chosen and chosen not in book.sheet_names:
                cure = suggest(chosen, book.sheet_names)
                raise InputError(f"{path} has no sheet '{chosen}'. {cure}")
            grids = {
                name: _grid(book.get_sheet_by_name(name))
                for name in ([chosen] if chosen else book.sheet_names)
            }
    except (CalamineError, OSError) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}. Save it again.") from None
    return {
        name: [TextRow(place, list(map(as_text, row))) for place, row in enumerate(grid, 1)]
        for name, grid in grids.items()
    }


def _grid(sheet: Any) -> list[list[Any]]:
    """The cells, with one that is merged over several rows repeated in each."""
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid
