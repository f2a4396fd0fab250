"""Where predictions are written: a table in blocks, which appears whole or not at all."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hedgerow.errors import InputError
from hedgerow.files import defused, replacing, writing
from hedgerow.predicting.table import PARQUET_SUFFIXES

_BYTES_IN_MEMORY = 1 << 25


class CSVSink:
    def __init__(self, file: IO[bytes], verbatim: bool) -> None:
        self._file, self._verbatim = file, verbatim
        self._columns: list[str] | None = None
        self._changed: list[str] = []
        self._count = 0

    def write(self, frame: Any) -> None:
        is_first, self._columns = self._columns is None, self._columns or list(frame.columns)
        frame = frame.reindex(columns=self._columns)
        if not self._verbatim:
            frame, changed = defused(frame, header=is_first)
            self._count += len(changed)
            self._changed = self._changed or changed[:1]
        if is_first:
            self._file.write(frame[:0].to_csv(index=False, lineterminator="\n").encode())
        self._file.write(_csv_lines(frame))

    def notes(self) -> list[str]:
        cells = "1 cell" if self._count == 1 else f"{self._count:,} cells"
        return [
            f"Put an apostrophe before {cells}, such as {example!r}, that a spreadsheet would take"
            " for a formula. To keep the text as it is, as for a join, pass --verbatim or write"
            " Parquet with --out."
            for example in self._changed
        ]


def _csv_lines(frame: Any) -> Any:
    """The bytes of pandas' CSV, ten times as fast. Arrow's own writer would quote all text."""
    columns = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1).columns
    *cells, last = (_csv_cells(column.combine_chunks()) for column in columns)
    lines = pc.binary_join_element_wise(*cells, pc.binary_join_element_wise(last, "", "\n"), ",")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _csv_cells(values: Any) -> Any:
    if pa.types.is_boolean(values.type):
        return pc.if_else(values, "True", "False").fill_null("")
    texts = values.cast(pa.string())
    if pa.types.is_floating(values.type):  # So that a column of whole numbers is read as floats.
        whole = pc.and_(pc.equal(values, pc.floor(values)), pc.less(pc.abs(values), 1e10))
        texts = pc.if_else(whole, pc.binary_join_element_wise(texts, "0", "."), texts)
    elif pc.any(special := pc.match_substring_regex(texts, '[",\r\n]')).as_py():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
        texts = pc.if_else(special, quoted, texts)
    return texts.fill_null("")


class ParquetSink:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._writer: Any = None

    def write(self, frame: Any) -> None:
        if "holds" in frame:  # Its type must not depend on which cells of a block are blank.
            frame = frame.astype({"holds": "boolean"})
        if self._writer is None:
            schema = pa.Schema.from_pandas(frame, preserve_index=False)
            self._writer = pq.ParquetWriter(self._file, schema)
        schema = self._writer.schema
        frame = frame.reindex(columns=schema.names)
        self._writer.write_table(pa.Table.from_pandas(frame, schema, preserve_index=False))

    def close(self) -> None:
        if self._writer:
            self._writer.close()

    def notes(self) -> list[str]:
        return []


def names_a_file(out: Path) -> bool:
    """Whether `out` is for one table, and not for a folder of them."""
    return out.is_file() or (not out.is_dir() and out.suffix.lower() in (".csv", *PARQUET_SUFFIXES))


@contextmanager
def opened_sink(path: Path | None, verbatim: bool = False) -> Iterator[CSVSink | ParquetSink]:
    """For the file, by its suffix, or else for stdout. After an error, neither gets anything."""
    if path is None:
        with tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY) as spool:
            yield CSVSink(spool, verbatim)
            spool.seek(0)
            shutil.copyfileobj(spool, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    elif path.suffix.lower() == ".csv":
        with writing(path), replacing(path) as file:
            yield CSVSink(file, verbatim)
    elif path.suffix.lower() in PARQUET_SUFFIXES:
        with writing(path), replacing(path) as file, closing(ParquetSink(file)) as sink:
            yield sink
    else:
        raise InputError(f"--out: Cannot tell the format of {path}. End it in .csv or .parquet.")
