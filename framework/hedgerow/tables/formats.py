"""Opening a `Table`: a file by its suffix, or a DataFrame."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from hedgerow.errors import InputError, suggest
from hedgerow.tables.delimited import delimited_table
from hedgerow.tables.options import FileOptions
from hedgerow.tables.records import HEADER_LINES, Record, as_batch, body, find_header, no_header
from hedgerow.tables.table import Batch, Table

_BATCH_ROWS = 1 << 14


def open_table(path: Path, options: FileOptions, expected: Sequence[str]) -> Table:
    """The table in a file. Its header is known by having one of the `expected` columns."""
    if not path.is_file():
        problem = "It is not a regular file" if path.exists() else "There is no such file"
        raise InputError(f"Cannot read the table {path}. {problem}.")
    match path.suffix.lower():
        case ".parquet" | ".pq":
            return _parquet_table(path, options)
        case ".xlsx" | ".xlsm" | ".xls" | ".ods":
            return _sheet_table(path, options, expected)
    return delimited_table(path, options, expected)


def frame_table(frame: Any) -> Table:
    """A DataFrame's columns, and those of its index that have names. Rows count from 0."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a pandas DataFrame, but got {type(frame).__name__}.")
    if levels := [name for name in frame.index.names if name and name not in frame]:
        frame = frame.reset_index(levels)

    def as_arrow(column: Any) -> Any:
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # Of mixed types.
            return pa.array(column.astype("string"))

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        for start in range(0, len(frame), _BATCH_ROWS):
            part = frame.iloc[start : start + _BATCH_ROWS]
            yield Batch(
                start + np.arange(len(part)), [as_arrow(part.iloc[:, j]) for j in positions]
            )

    return Table("The DataFrame", [str(name).strip() for name in frame.columns], batches)


def _parquet_table(path: Path, options: FileOptions) -> Table:
    import pyarrow.parquet

    def damaged(error: Exception) -> InputError:
        return InputError(f"Cannot read {path} as Parquet: {error}")

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        columns, start = [names[j] for j in positions], 1
        try:
            with pyarrow.parquet.ParquetFile(path, pre_buffer=False) as file:
                for part in file.iter_batches(_BATCH_ROWS, columns=columns):
                    yield Batch(start + np.arange(len(part)), [part[name] for name in columns])
                    start += len(part)
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from None

    try:
        names = pyarrow.parquet.read_schema(path).names
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from None
    shown = ["" if name.startswith("__index_level_") else name.strip() for name in names]
    return Table(str(path), shown, batches, decimal=options.decimal)


def _sheet_table(path: Path, options: FileOptions, expected: Sequence[str]) -> Table:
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

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        records = body(sheets[name][header.place :], len(header.names), f"{origin}, row")
        yield as_batch(records, positions)

    notes = header.notes(sheets[name][: header.place], "row")
    return Table(origin, header.names, batches, decimal=options.decimal, notes=notes)


def _sheets(path: Path, chosen: str | None) -> dict[str, list[Record]]:
    from python_calamine import CalamineError, CalamineWorkbook

    def as_text(cell: object) -> str:
        return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)

    try:
        with CalamineWorkbook.from_path(path) as book:
            if chosen and chosen not in book.sheet_names:
                cure = suggest(chosen, book.sheet_names)
                raise InputError(f"{path} has no sheet '{chosen}'. {cure}")
            grids = {
                name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                for name in ([chosen] if chosen else book.sheet_names)
            }
    except (CalamineError, OSError) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}. Save it again.") from None
    return {
        name: [Record(place, list(map(as_text, row))) for place, row in enumerate(grid, 1)]
        for name, grid in grids.items()
    }
