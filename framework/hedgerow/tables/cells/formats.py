"""Opening a `RawTable`: a file by its suffix, or a DataFrame."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hedgerow.errors import InputError
from hedgerow.tables.cells.astronomy import astronomy_table
from hedgerow.tables.cells.columnar import frame_table, parquet_table
from hedgerow.tables.cells.delimited import delimited_table
from hedgerow.tables.cells.table import FileOptions, Format, RawTable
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


def open_table(path: Path | Any, options: FileOptions, expected: Sequence[str]) -> RawTable:
    """The table in a file or a frame. A file's header has one of the `expected` columns."""
    if not isinstance(path, Path):
        return frame_table(path, options.decimal)
    if not path.is_file():
        problem = "It is not a regular file" if path.exists() else "There is no such file"
        raise InputError(f"Cannot read the table {path}. {problem}.")
    match kind := options.format or _format_of(path, options.encoding):
        case "text":
            return delimited_table(path, options, expected)
        case "parquet":
            return parquet_table(path, options)
        case "workbook":
            return sheet_table(path, options, expected)
    return astronomy_table(path, kind, options, expected)


def _format_of(path: Path, encoding: str) -> Format:
    suffix = Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix
    if suffix == ".tbl":  # Also a usual suffix of delimited text.
        with TextFile.opened(path, encoding) as file:
            return "ipac" if file.block(100).lstrip().startswith(("\\", "|")) else "text"
    return next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), "text")
