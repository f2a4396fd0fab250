"""A long table, with a row for each measurement, as a wide one with a column for each feature."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.arrays import Ints
from hedgerow.errors import InputError, under
from hedgerow.tables.cells.parsing import Cells, distinct_texts, read_cells
from hedgerow.tables.cells.table import Batch, RawTable
from hedgerow.tables.names import NameIndex, counted, listed, plain
from hedgerow.tables.roles.columns import Pivoted
from hedgerow.tables.roles.options import ColumnOptions

MAX_FEATURES = 100_000
MAX_CELLS = 1 << 28


def plan_pivot(table: RawTable, options: ColumnOptions) -> Pivoted | None:
    """What the option `pivot` makes of this table."""
    if not (pivot := options.pivot):
        return None
    with under("pivot"):
        names, values = table.spelling(pivot.names), table.spelling(pivot.values)
        features = distinct_texts(table, names, MAX_FEATURES)
    with under("columns"):
        columns = {values: "{}"} | {
            table.spelling(given.replace("{}", values)): options.patterns()[role]
            for role, given in options.columns.by_role().items()
        }
    key = table.spelling(options.replicates or options.id or "")
    repeats = bool(options.replicates)
    return Pivoted(names=names, key=key, repeats=repeats, features=features, columns=columns)


def pivoted(table: RawTable, pivot: Pivoted | None) -> RawTable:
    """The wide table. The n-th measurements of an example's features are its n-th replicate."""
    if not pivot:
        return table
    wide = _Wide(table, pivot)
    return replace(
        table, names=wide.names, batches=wide.batches, source_of=wide.source_of, notes=wide.notes
    )


class _Wide:
    def __init__(self, table: RawTable, pivot: Pivoted) -> None:
        self.table, self.pivot = table, pivot
        self.made = pivot.wide_columns()
        used = table.positions([pivot.names, *pivot.columns]).values()
        self.kept = [name for j, name in enumerate(table.names) if j not in used]
        self.names = [*self.kept, *self.made]

        cells = self._read([pivot.key, pivot.names])
        self.notes = list(table.notes)  # Only now, since reading can add to them.
        self.places, keys, names = cells.places, cells.keys(pivot.key), cells.texts(pivot.names)
        for column, texts in [(pivot.key, keys), (pivot.names, names)]:
            cells.refuse(texts == "", column, "is empty. Fill it in, or remove the row.")
        examples, features = pd.factorize(keys)[0], self._features(names)
        repeats = pd.Series(examples).groupby([examples, features]).cumcount().to_numpy()
        repeats = np.where(features < 0, 0, repeats)
        if not pivot.repeats:
            problem = (
                f"is measured again for the same '{pivot.key}'. If these are replicates, name"
                f" '{pivot.key}' as `replicates` in place of `id`."
            )
            cells.refuse(repeats > 0, pivot.names, problem)

        #: The wide row of each long one, and the first long row of each wide one.
        self.owners: Ints = pd.factorize(examples * (repeats.max() + 1) + repeats)[0]
        self.firsts = np.unique(self.owners, return_index=True)[1]
        if len(self.firsts) * len(pivot.features) > MAX_CELLS:
            raise InputError(
                f"{table.origin} would become {len(self.firsts):,} rows of {len(pivot.features):,}"
                f" features, past the limit of {MAX_CELLS:,} cells. Check `pivot`."
            )
        #: (features, wide rows): the long row of each cell, or -1.
        self.sources = np.full((len(pivot.features), len(self.firsts)), -1)
        known = np.flatnonzero(features >= 0)
        self.sources[features[known], self.owners[known]] = known

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        wanted = [self.names[j] for j in positions]
        cells = self._read([self.made[name][0] if name in self.made else name for name in wanted])
        yield Batch(self.places[self.firsts], [self._column(cells, name) for name in wanted])

    def source_of(self, place: int, column: str) -> tuple[int, str]:
        """Where a cell of the wide table is in the long one."""
        if column not in self.made:
            return place, column
        source, feature = self.made[column]
        row = self.sources[feature, self.owners[np.searchsorted(self.places, place)]]
        return (place, column) if row < 0 else (self.places[row], source)

    def _features(self, names: Any) -> Ints:
        """The feature that each long row measures, or -1."""
        codes, written = pd.factorize(names)
        index = NameIndex(self.pivot.features)
        found = np.array([[*index.positions(plain(name)), -1][0] for name in written])
        if others := list(written[found < 0]):
            self.notes.append(
                f"{counted(len(others), 'value')} of '{self.pivot.names}' not used:"
                f" {listed(others)}."
            )
        features: Ints = found[codes]
        return features

    def _column(self, cells: Cells, name: str) -> Any:
        if name in self.made:
            source, feature = self.made[name]
            rows = self.sources[feature]
            return cells.arrays[source].take(pa.array(rows, mask=rows < 0))
        texts = cells.trimmed(name)
        differs = pc.not_equal(texts, texts.take(self.firsts[self.owners]))
        cells.refuse(
            differs.to_numpy(zero_copy_only=False),
            name,
            f"differs from an earlier row of the same '{self.pivot.key}', and `pivot` makes them"
            " one. Correct it, or leave the column out with `exclude`.",
        )
        return cells.arrays[name].take(self.firsts)

    def _read(self, columns: list[str]) -> Cells:
        parts = list(read_cells(self.table, [], columns))
        arrays = {name: _joined([part.arrays[name] for part in parts]) for name in parts[0].arrays}
        return Cells(self.table, np.concatenate([part.places for part in parts]), arrays)


def _joined(arrays: list[Any]) -> Any:
    if len({array.type for array in arrays}) > 1:  # A DataFrame's column of mixed types.
        arrays = [pc.cast(array, pa.string()) for array in arrays]
    chunks = [chunk for array in arrays for chunk in getattr(array, "chunks", [array])]
    return pa.concat_arrays(chunks)
