"""Tables that hold typed columns: Parquet files, and the frames of pandas, Polars and Arrow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from hedgerow.errors import InputError
from hedgerow.tables.cells.table import BATCH_ROWS, Batch, FileOptions, RawTable


def frame_table(frame: Any, decimal: str | None = None) -> RawTable:
    """A frame's columns, and those of a pandas index that have names. Rows count from 0."""
    frame = pa.table(frame) if isinstance(frame, pa.RecordBatch) else frame
    if nw.dependencies.is_pandas_dataframe(frame):
        if levels := [name for name in frame.index.names if name and name not in frame]:
            frame = frame.reset_index(levels)
        names = frame.columns

        def column(j: int, rows: slice) -> Any:
            return _from_pandas(frame.iloc[rows, j])

    elif nw.dependencies.is_into_dataframe(frame):
        frame = nw.from_native(frame, eager_only=True).to_arrow()
        names = frame.column_names

        def column(j: int, rows: slice) -> Any:
            return _as_plain(frame.column(j)[rows])

    else:
        kind = type(frame).__name__
        raise InputError(f"Expected a DataFrame of pandas or Polars or an Arrow table, not {kind}.")

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        for start in range(0, len(frame), BATCH_ROWS):
            rows = slice(start, min(start + BATCH_ROWS, len(frame)))
            yield Batch(np.arange(start, rows.stop), [column(j, rows) for j in positions])

    shown = [str(name).strip() for name in names]
    return _masked(RawTable("The DataFrame", shown, batches, decimal=decimal))


def parquet_table(path: Path, options: FileOptions) -> RawTable:
    import pyarrow.parquet

    def damaged(error: Exception) -> InputError:
        return InputError(f"Cannot read {path} as Parquet: {error}")

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        columns, start = [names[j] for j in positions], 1
        try:
            with pyarrow.parquet.ParquetFile(path, pre_buffer=False) as file:
                for part in file.iter_batches(BATCH_ROWS, columns=columns):
                    yield Batch(start + np.arange(len(part)), [_as_plain(part[n]) for n in columns])
                    start += len(part)
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from None

    try:
        schema = pyarrow.parquet.read_schema(path)
        # astropy keeps the units there.
        meta = yaml.load((schema.metadata or {}).get(b"table_meta_yaml", "{}"), yaml.BaseLoader)
    except (pa.ArrowException, OSError, yaml.YAMLError) as error:
        raise damaged(error) from None
    names = schema.names
    units = {own["name"]: own["unit"] for own in meta.get("datatype", []) if "unit" in own}
    shown = ["" if name.startswith("__index_level_") else name.strip() for name in names]
    return _masked(RawTable(str(path), shown, batches, decimal=options.decimal, units=units))


def _masked(table: RawTable) -> RawTable:
    """astropy stores which cells of `g` are missing as a column `g.mask`. Apply and hide those."""
    places = {name: j for j, name in enumerate(table.names)}
    masks = {j: places[f"{name}.mask"] for name, j in places.items() if f"{name}.mask" in places}
    kept = sorted(set(range(len(table.names))) - set(masks.values()))

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        wanted = [kept[j] for j in positions]
        read = [*wanted, *(masks[j] for j in wanted if j in masks)]
        for batch in table.batches(read):
            arrays = dict(zip(read, batch.arrays, strict=True))
            for j in masks.keys() & arrays.keys():
                arrays[j] = pc.if_else(pc.cast(arrays[masks[j]], pa.bool_()), None, arrays[j])
            yield Batch(batch.places, [arrays[j] for j in wanted])

    return replace(table, names=[table.names[j] for j in kept], batches=batches) if masks else table


def _from_pandas(column: Any) -> Any:
    try:
        return _as_plain(pa.array(column, from_pandas=True))
    except (pa.ArrowException, OverflowError):  # Of mixed types.
        return pa.array(column.astype("string"))


def _as_plain(array: Any) -> Any:
    """Categories and views of strings as ordinary columns, which all of Arrow's functions take."""
    if pa.types.is_dictionary(array.type):
        return _as_plain(pc.cast(array, array.type.value_type))
    return pc.cast(array, pa.string()) if pa.types.is_string_view(array.type) else array
