"""Opening a `RawTable`: a file by its suffix, or a DataFrame."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from hedgerow.errors import InputError
from hedgerow.tables.cells.astronomy import astronomy_table
from hedgerow.tables.cells.delimited import delimited_table
from hedgerow.tables.cells.table import BATCH_ROWS, Batch, FileOptions, Format, RawTable
from hedgerow.tables.cells.text import TextFile
from hedgerow.tables.cells.workbooks import sheet_table

_SUFFIXES: dict[Format, tuple[str, ...]] = {
    "parquet": (".parquet", ".pq"),
    "workbook": (".xlsx", ".xlsm", ".xls", ".ods"),
    "fits": (".fits", ".fit", ".fts"),
    "votable": (".vot", ".votable", ".xml"),
    "ecsv": (".ecsv",),
    "ipac": (".ipac",),
    "mrt": (".mrt",),
}


def open_table(path: Path, options: FileOptions, expected: Sequence[str]) -> RawTable:
    """The table in a file. Its header is known by having one of the `expected` columns."""
    if not path.is_file():
        problem = "It is not a regular file" if path.exists() else "There is no such file"
        raise InputError(f"Cannot read the table {path}. {problem}.")
    match kind := options.format or _format_of(path, options.encoding):
        case "text":
            return delimited_table(path, options, expected)
        case "parquet":
            return _parquet_table(path, options)
        case "workbook":
            return sheet_table(path, options, expected)
    return astronomy_table(path, kind, options, expected)


def _format_of(path: Path, encoding: str) -> Format:
    suffix = Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix
    if suffix == ".tbl":  # Also a usual suffix of delimited text.
        with TextFile.opened(path, encoding) as file:
            return "ipac" if file.block(100).lstrip().startswith(("\\", "|")) else "text"
    return next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), "text")


def frame_table(frame: Any) -> RawTable:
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
        for start in range(0, len(frame), BATCH_ROWS):
            part = frame.iloc[start : start + BATCH_ROWS]
            yield Batch(
                start + np.arange(len(part)), [as_arrow(part.iloc[:, j]) for j in positions]
            )

    return RawTable("The DataFrame", [str(name).strip() for name in frame.columns], batches)


def _parquet_table(path: Path, options: FileOptions) -> RawTable:
    import pyarrow.parquet

    def damaged(error: Exception) -> InputError:
        return InputError(f"Cannot read {path} as Parquet: {error}")

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        columns, start = [names[j] for j in positions], 1
        try:
            with pyarrow.parquet.ParquetFile(path, pre_buffer=False) as file:
                for part in file.iter_batches(BATCH_ROWS, columns=columns):
                    yield Batch(start + np.arange(len(part)), [part[name] for name in columns])
                    start += len(part)
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from None

    try:
        names = pyarrow.parquet.read_schema(path).names
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from None
    shown = ["" if name.startswith("__index_level_") else name.strip() for name in names]
    return RawTable(str(path), shown, batches, decimal=options.decimal)
