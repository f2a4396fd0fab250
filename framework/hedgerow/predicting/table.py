"""`NewTable`: the file, or the folder of Parquet files, that a model is applied to."""

import warnings
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from hedgerow.arrays import Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import DataWarning, InputError
from hedgerow.tables import Layout, Unlabelled, listed, read_blocks, read_records

PARQUET_SUFFIXES = (".parquet", ".pq")


@dataclass(frozen=True, eq=False)
class NewTable:
    """A table whose rows are those of its `files`, in order.

    `settings` say how to read them, and `label_settings` how to read a file of their labels.
    """

    path: Path
    files: Sequence[Path]
    layout: Layout
    settings: Mapping[str, Any]
    label_settings: Mapping[str, Any]

    @classmethod
    def at(cls, path: Path, layout: Layout, settings: Mapping[str, Any]) -> Self:
        """The settings under the key `labels` are those of the labels."""
        settings = dict(settings)
        if not isinstance(of_labels := settings.pop("labels", {}), Mapping):
            raise InputError("Give a way to read them, as in labels.encoding=cp1252.", ("labels",))
        if not path.is_dir():
            return cls(path, [path], layout, settings, of_labels)
        path = path.absolute()  # Workers may have another working folder.
        files = _parquet_files(path)
        _require_same_columns(files)
        if key := layout.replicates or (layout.pivot and layout.id):
            _require_whole_examples(files, key)
        return cls(path, files, layout, settings, of_labels)

    @property
    def is_folder(self) -> bool:
        return self.files[0] != self.path

    @property
    def drops_rows(self) -> bool:
        return self.settings.get("missing") == "drop"

    def name_of(self, file: Path) -> str:
        return file.relative_to(self.path).as_posix()

    def blocks(
        self,
        file: Path,
        fills_in: Callable[[UncertainData], bool] = lambda data: True,
        by: str | None = None,
    ) -> Generator[tuple[Unlabelled, Any], None, None]:
        """Each block of a file's examples, with their values of the column `by`, if any."""
        partition = self._partitions(file)
        carry = [by] if by and by not in partition else []
        for block in read_blocks(file, self.layout, self.settings, fills_in, carry=carry):
            if by in partition:
                yield block, pd.Series([partition[by]] * len(block.data), name=by)
            else:
                yield block, block.carried[by] if by else None

    def known_size(self, file: Path) -> int | None:
        """How many examples a file has, if that can be told without reading them."""
        is_plain = not (self.layout.replicates or self.layout.pivot or self.drops_rows)
        is_parquet = file.suffix.lower() in PARQUET_SUFFIXES and file.is_file()
        return _metadata(file).num_rows if is_plain and is_parquet else None

    def sizes(self) -> list[int]:
        """How many examples each file has."""
        return [
            self.known_size(file) or sum(len(block.data) for block, _ in self.blocks(file))
            for file in self.files
        ]

    def records(self, rows: Ints, sizes: Sequence[int]) -> Any:
        """Every cell, as text, of the examples at some positions, which index the DataFrame."""
        parts = []
        for file, end, size in zip(self.files, np.cumsum(sizes), sizes, strict=True):
            start = end - size
            if len(own := rows[(start <= rows) & (rows < end)]):
                parts.append(self._records_in(file, own - start).rename(index=start.__add__))
        return pd.concat(parts)

    def require_outside(self, out: Path) -> None:
        is_read = out.suffix.lower() != ".csv" or out.is_dir()
        if self.is_folder and is_read and out.resolve().is_relative_to(self.path.resolve()):
            raise InputError(
                f"{out} would become part of the table in {self.path}. Choose an `--out` that is"
                " outside that folder."
            )

    def _records_in(self, file: Path, rows: Ints) -> Any:
        places = rows
        if self.drops_rows:  # The reader of records counts the dropped rows too.
            places = np.concatenate([block.positions for block, _ in self.blocks(file)])[rows]
        cells = read_records(file, self.layout, self.settings, places.tolist())
        renamed = cells.rename(index=dict(zip(places, rows, strict=True)))
        return renamed.assign(**self._partitions(file))

    def _partitions(self, file: Path) -> dict[str, str]:
        """The columns that a file's folders stand for, as in `field=deep/part-0.parquet`."""
        folders = file.relative_to(self.path).parent.parts
        pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
        return {unquote(name): unquote(value) for name, value in pairs}


def examples_in(
    records: Any, layout: Layout, settings: Mapping[str, Any], by: str | None = None
) -> tuple[UncertainData, Any]:
    """The examples in some records, and their values of the column `by`, if any."""
    kept, carry = {**settings, "missing": "keep"}, [by] if by else []
    [block] = read_blocks(records, layout, kept, lambda data: True, cells=None, carry=carry)
    return block.data, block.carried[by] if by else None


def visible_files(folder: Path) -> list[Path]:
    """The files at any depth, in order, but for those that Spark, Dask and Arrow pass over."""
    files = []
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not path.name.startswith((".", "_")):
            files += visible_files(path) if path.is_dir() else [path]
    return files


def _parquet_files(folder: Path) -> list[Path]:
    every = visible_files(folder)
    parquet = [file for file in every if file.suffix.lower() in PARQUET_SUFFIXES]
    if not (files := [file for file in parquet if _metadata(file).num_rows]):
        raise InputError(
            f"The folder {folder} has no Parquet file with rows. Name one table, or a folder of"
            " files that end in .parquet."
        )
    if others := sorted(set(every) - set(parquet)):
        names = listed(file.name for file in others)
        message = f"Only the Parquet files in {folder} are read, so not {names}."
        warnings.warn(message, DataWarning, stacklevel=1)
    return files


def _metadata(file: Path) -> Any:
    try:
        return pq.read_metadata(file)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {file} as Parquet: {error}") from None


def _require_same_columns(files: Sequence[Path]) -> None:
    """Their order is free, and so is whether pandas stored its unnamed index."""

    def columns(file: Path) -> set[str]:
        return {name for name in pq.read_schema(file).names if not name.startswith("__index_")}

    expected = columns(files[0])
    for file in files[1:]:
        if (own := columns(file)) != expected:
            differences = [
                f"{verb} {listed(map(repr, sorted(names)))}"
                for verb, names in [("lacks", expected - own), ("also has", own - expected)]
                if names
            ]
            raise InputError(
                f"The files' columns differ: unlike {files[0]}, {file} {' and '.join(differences)}."
                " Give every file the same columns, or move it out of the folder."
            )


def _require_whole_examples(files: Sequence[Path], key: str) -> None:
    """Files are read one by one, so an example that two of them share would count as two."""
    homes: dict[object, Path] = {}
    for file in files:
        for column in pq.ParquetFile(file).read([key]).columns:
            for value in column.unique().to_pylist():
                if (home := homes.setdefault(value, file)) != file:
                    raise InputError(
                        f"The rows whose '{key}' is '{value}' are one example, but are in both"
                        f" {home} and {file}. Put each example's rows in one file."
                    )
