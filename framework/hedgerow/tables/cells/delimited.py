"""CSV, TSV and other delimited text, also compressed.

The file is read in blocks of whole lines. Arrow parses a regular block, which has one full row on
each line. Python's `csv` takes any other, and can say at which line it is wrong.
"""

import csv
import io
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hedgerow.errors import InputError
from hedgerow.tables.cells.headers import HEADER_LINES, Header, find_header, no_header
from hedgerow.tables.cells.records import TextRow, as_batch, body
from hedgerow.tables.cells.table import Batch, FileOptions, RawTable
from hedgerow.tables.cells.text import TextFile

_DELIMITERS = ",\t;| "
_BLOCK = 1 << 23
_HEAD = 1 << 18


def delimited_table(path: Path, options: FileOptions, expected: Sequence[str]) -> RawTable:
    with TextFile.opened(path, options.encoding) as file:
        lines = (file.block(_HEAD) + file.block(1)).split("\n")[:HEADER_LINES]
    heads = {mark: _head(lines, mark) for mark in options.delimiter or _DELIMITERS}
    found = {mark: find_header(head, expected, options.header) for mark, head in heads.items()}
    headers = {mark: header for mark, header in found.items() if header}
    if not headers:
        marks = [mark for mark in heads if mark != " " or not set(lines[0]) & set(",\t;|")]
        mark = max(marks or heads, key=lambda m: _usual_width(heads[m]))
        raise no_header(str(path), heads[mark], expected)
    # Any sentence splits at spaces, so they are the last resort.
    mark = max(headers, key=lambda m: (m != " " and len(headers[m].names) > 1, headers[m].fits))
    if options.header:
        mark = max(headers, key=lambda m: (headers[m].fits, _usual_width(heads[m])))
    header = _with_row_names(headers[mark], lines, mark)
    reader = _Reader(path, options.encoding, mark, header)
    notes = header.notes(heads[mark], "line")
    return RawTable(
        str(path), header.names, reader.batches, "line", options.decimal, mark, notes, header.units
    )


def _split(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _head(lines: Sequence[str], delimiter: str) -> list[TextRow]:
    """The first records, as far as they can be split."""
    reader, records = _split((f"{line}\n" for line in lines), delimiter), []
    with suppress(csv.Error):  # Under the wrong delimiter, a cell can be too long.
        for cells in reader:
            records.append(TextRow(reader.line_num, cells))
    return records


def _usual_width(head: Sequence[TextRow]) -> float:
    return float(np.median([record.width for record in head if record.width] or [0]))


def _with_row_names(header: Header, lines: Sequence[str], delimiter: str) -> Header:
    """R starts each row with a quoted name, for which its header has no cell."""
    first = "".join(lines[header.place : header.place + 1])
    if not header.fits and first.startswith('"'):
        cells = next(_split([first], delimiter))
        if TextRow(0, cells).width == len(header.names) + 1:
            return header._replace(names=["", *header.names])
    return header


@dataclass
class _Reader:
    path: Path
    encoding: str
    delimiter: str
    header: Header

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        """Each is parsed on another core, while the caller converts the one before."""
        with closing(self._parsed(positions)) as parsed, ThreadPoolExecutor(1) as pool:
            ahead = pool.submit(next, parsed, None)
            while batch := ahead.result():
                ahead = pool.submit(next, parsed, None)
                yield batch

    def _parsed(self, positions: Sequence[int]) -> Generator[Batch, None, None]:
        width = len(self.header.names)
        with TextFile.opened(self.path, self.encoding) as file:
            for _ in range(self.header.place):
                file.block(1)
            while True:
                first = file.line
                # A wide table needs longer blocks, since each column of each has a fixed cost.
                if not (block := file.block(max(_BLOCK, 4000 * width))):
                    return
                batch = self._regular(block, np.arange(first, file.line), positions)
                records = body(self._records(block, first, file), width, f"{self.path}, line")
                yield batch or as_batch(records, positions)

    def _regular(self, block: str, places: Any, positions: Sequence[int]) -> Batch | None:
        if '"' in block and (block.count('"') % 2 or f'{self.delimiter} "' in block):
            return None
        if "#" in block and 0 < f"\n{block}".count("\n#") < len(places):
            return None
        names = [str(j) for j in range(len(self.header.names))]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block.encode()),
                pyarrow.csv.ReadOptions(column_names=names, block_size=max(len(block) // 4, _HEAD)),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=[names[j] for j in positions],
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != len(places) or _has_blank_row(table.columns):
            return None
        return Batch(places, table.columns)

    def _records(self, block: str, first: int, file: TextFile) -> Iterator[TextRow]:
        """The block's records. The last may go on in the file, if it has a quoted line break."""
        lines = chain(io.StringIO(block), iter(lambda: file.block(1), ""))
        reader, start = _split(lines, self.delimiter, strict=True), first
        try:
            while start < file.line:
                yield TextRow(start, next(reader))
                start = first + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {start}: Cannot split it into cells ({error}). Close each"
                " quoted cell just before the delimiter, and double any quote inside it."
            ) from None


def _has_blank_row(columns: Sequence[Any]) -> bool:
    blank = pa.scalar(True)
    for column in columns:
        blank = pc.and_(blank, pc.equal(pc.utf8_trim_whitespace(column.fill_null("")), ""))
        if not pc.any(blank).as_py():
            return False
    return True
