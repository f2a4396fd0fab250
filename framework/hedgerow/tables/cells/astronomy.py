"""FITS, VOTable, ECSV, IPAC and AAS machine-readable tables, which astropy reads."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from hedgerow.errors import InputError, suggest
from hedgerow.tables.cells.table import BATCH_ROWS, Batch, FileOptions, RawTable
from hedgerow.tables.names import NameIndex, listed

TITLES = {
    "fits": "FITS",
    "votable": "a VOTable",
    "ecsv": "ECSV",
    "ipac": "an IPAC table",
    "mrt": "a machine-readable table",
}
#: A column of longer vectors is not split into one column for each element.
MAX_VECTOR = 10_000


def astronomy_table(
    path: Path, kind: str, options: FileOptions, expected: Sequence[str]
) -> RawTable:
    """The file's table that has an `expected` column, or the one that `sheet` names."""
    try:
        import astropy.table  # noqa: F401
    except ImportError:
        raise InputError(
            f"Reading {path} as {TITLES[kind]} needs astropy. Run: pip install astropy (the extra"
            " `hedgerow[astropy]`)."
        ) from None
    try:
        with warnings.catch_warnings():  # Of units and metadata that bend the standards.
            warnings.simplefilter("ignore")
            tables = _read(path, kind, options.encoding)
    except Exception as error:  # Each reader has its own, and built-in ones for a damaged file.
        raise InputError(
            f"Cannot read {path} as {TITLES[kind]}: {str(error)[:300]}. Copy it again, or set"
            " `format` if it is another kind of file."
        ) from None
    columns = {name: _columns(table) for name, table in tables.items()}
    name = _chosen(path, {n: NameIndex(own) for n, own in columns.items()}, options.sheet, expected)
    names, arrays, count = list(columns[name]), list(columns[name].values()), len(tables[name])
    origin = f"{path}, table '{name}'" if len(tables) > 1 else str(path)

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        for start in range(0, count, BATCH_ROWS):
            rows = slice(start, start + BATCH_ROWS)
            parts = [_as_arrow(arrays[j][rows], f"{origin}: '{names[j]}'") for j in positions]
            yield Batch(start + 1 + np.arange(len(parts[0])), parts)

    units = {n: unit for n, own in columns[name].items() if str(unit := own.unit or "")}
    notes = [f"Read the table '{name}', one of {len(tables)}."] if len(tables) > 1 else []
    return RawTable(origin, names, batches, decimal=".", notes=notes, units=units)


def _read(path: Path, kind: str, encoding: str) -> dict[str, Any]:
    """The file's tables by name; by number, from 1, if that is needed to tell them apart."""
    from astropy.io import fits, votable
    from astropy.table import Table

    if kind == "fits":
        with fits.open(path) as units:
            tables = [
                (unit.name, _fits_table(path, j, unit))
                for j, unit in enumerate(units)
                if getattr(unit, "columns", None)
            ]
    elif kind == "votable":
        found = votable.parse(str(path), verify="ignore").iter_tables()
        tables = [(t.name or t.ID, t.to_table(use_names_over_ids=True)) for t in found]
    else:
        tables = [("", Table.read(path, format=f"ascii.{kind}", guess=False, encoding=encoding))]
    titles = [title for title, _ in tables]
    return {
        title if title and titles.count(title) == 1 else str(number): table
        for number, (title, table) in enumerate(tables, 1)
    }


def _fits_table(path: Path, number: int, unit: Any) -> Any:
    """With a mask of the nulls, which FITS defines by the stored cells, before any scaling."""
    from astropy.table import MaskedColumn, Table

    is_ascii, cells = unit.header["XTENSION"] == "TABLE", unit.data.view(np.ndarray)
    if is_ascii:  # `read` fails on a null that is text.
        table = Table({c.name: MaskedColumn(unit.data[c.name], unit=c.unit) for c in unit.columns})
    else:
        table = Table.read(path, format="fits", hdu=number, memmap=True)
    for column in (column for column in unit.columns if column.name in table.colnames):
        stored, values = cells[column.name], table[column.name]
        if is_ascii:
            mask = np.isin(np.char.strip(stored), [b"", str(column.null or "").strip().encode()])
        elif column.format.endswith("L"):
            mask = stored == 0
        elif column.null is not None and (column.bscale or column.bzero):
            mask = stored == column.null
            if column.bscale in (None, 1) and not mask.any():
                continue  # astropy writes an unsigned column's null as it is read, and masks that.
        else:
            continue
        table[column.name] = MaskedColumn(np.asarray(values), mask=mask, unit=values.unit)
    return table


def _chosen(
    path: Path, tables: dict[str, NameIndex], sheet: str | None, expected: Sequence[str]
) -> str:
    names = list(tables)
    if not names:
        raise InputError(f"{path} holds no table.")
    if sheet:
        numbered = [j for j in range(len(names)) if sheet == str(j + 1)]
        if not (positions := NameIndex(names).positions(sheet) or numbered):
            raise InputError(f"{path} has no table '{sheet}'. {suggest(sheet, names)}", ("sheet",))
        return names[positions[0]]
    fitting = [name for name in names if all(column in tables[name] for column in expected)]
    if len(candidates := fitting or names) > 1:
        raise InputError(
            f"{path} has several tables. Set `sheet` to one of: {listed(candidates, 30)}."
        )
    return candidates[0]


def _columns(table: Any) -> dict[str, Any]:
    """The columns by name. One of vectors becomes name[0], name[1] and so on."""
    from astropy.table import Column

    columns = {}
    for name, given in table.columns.items():
        if not isinstance(given, np.ndarray):  # A time or a place in the sky, which ECSV restores.
            given = Column(list(map(str, given)))
        if given.ndim > 1 and np.prod(given.shape[1:]) <= MAX_VECTOR:
            for index in np.ndindex(given.shape[1:]):
                columns[f"{name}[{','.join(map(str, index))}]"] = given[(slice(None), *index)]
        else:
            columns[name] = given
    return {name: own if hasattr(own, "unit") else Column(own) for name, own in columns.items()}


def _as_arrow(column: Any, origin: str) -> Any:
    values, mask = np.asarray(column), getattr(column, "mask", None)
    try:
        if values.dtype.kind == "S":
            values = np.char.decode(values, "utf-8")
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        return pa.array(values, mask=None if mask is None else np.broadcast_to(mask, values.shape))
    except (pa.ArrowException, ValueError) as error:
        cure = "Leave it out with `exclude`."
        raise InputError(
            f"{origin} has no single number or name in each cell ({error}). {cure}"
        ) from None
