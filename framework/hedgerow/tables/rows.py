"""`Rows`: what a layout reads from a table, before replicates become examples."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.tables.cells import read_cells
from hedgerow.tables.features import feature_fields
from hedgerow.tables.layout import Layout
from hedgerow.tables.table import Table


@dataclass(eq=False)
class Rows:
    """Arrays with an entry for each row of the table.

    Attributes
    ----------
    places : where each row is in the table.
    fields : the mean, and any of std, lower and upper; each (rows, features).
    bare : which missing values were known, but had no error.
    columns : the other columns by name, as text or as numbers.
    """

    table: Table
    layout: Layout
    places: Ints
    fields: dict[str, Floats]
    bare: Bools
    columns: dict[str, NDArray[Any]]

    @classmethod
    def read(
        cls, table: Table, layout: Layout, texts: Sequence[str] = (), numbers: Sequence[str] = ()
    ) -> Self:
        """The layout's columns, and some more."""
        if layout.id and layout.id not in table.index:
            layout = replace(layout, id=None)
        needed, kinds = layout.columns(), layout.knowledge()
        numbers = [*layout.extras, *numbers]
        texts = [*texts, *(name for name, kind in needed.items() if kind == "text")]
        numeric = [*(name for name, kind in needed.items() if kind == "number"), *numbers]
        places, bare = [], []
        fields, columns = defaultdict[str, list[Any]](list), defaultdict[str, list[Any]](list)
        for cells in read_cells(table, numeric, texts):
            parts = [feature_fields(cells, f, layout.plus_minus, kinds) for f in layout.features]
            places.append(cells.places)
            bare.append(np.array([lacking for _, lacking in parts]).T)
            for role in parts[0][0]:
                fields[role].append(np.array([values[role] for values, _ in parts]).T.copy())
            for name in dict.fromkeys([*texts, *numbers]):
                columns[name].append(cells.numbers(name) if name in numbers else cells.texts(name))
        return cls(
            table,
            layout,
            np.concatenate(places),
            _joined(fields),
            np.concatenate(bare),
            _joined(columns),
        )

    def keep(self, rows: Bools) -> None:
        """Leave out the other rows; in place, so that only one array is held twice at a time."""
        if not rows.all():
            self.places, self.bare = self.places[rows], self.bare[rows]
            for arrays in (self.fields, self.columns):
                for name in arrays:
                    arrays[name] = arrays[name][rows]
            vars(self).pop("_owners", None)

    def data(self) -> UncertainData:
        names = [feature.name for feature in self.layout.features]
        extras = {name: self.per_example(name) for name in self.layout.extras}
        if not self.layout.replicates:
            return UncertainData(**self.fields, feature_names=names, extras=extras)
        ordered = self.fields["mean"][np.argsort(self._owners, kind="stable")]
        stacks = np.split(ordered, np.cumsum(np.bincount(self._owners))[:-1])
        return UncertainData.from_replicates(stacks, feature_names=names, extras=extras)

    def ids(self) -> Any:
        key = self.layout.replicates or self.layout.id
        return pd.Series(self.per_example(key), name=key) if key else None

    def per_example(self, column: str) -> NDArray[Any]:
        """A column's value for each example, on which its replicates must agree."""
        values, key = self.columns[column], self.layout.replicates
        if not key:
            return values
        firsts = np.unique(self._owners, return_index=True)[1]
        if (differs := values != values[firsts][self._owners]).any():
            row = differs.argmax()
            first = firsts[self._owners[row]]
            raise self.table.mistake(
                self.places[row],
                column,
                f"'{values[row]}' differs from '{values[first]}' at {self.table.unit}"
                f" {self.places[first]}, but both are replicates of '{self.columns[key][row]}'."
                f" Correct one, or give the rows different values of '{key}'.",
            )
        return values[firsts]

    @cached_property
    def _owners(self) -> Ints:
        """The example of each replicate. Examples are in the order of their first rows."""
        assert self.layout.replicates
        owners: Ints = pd.factorize(self.columns[self.layout.replicates])[0]
        return owners


def _joined(parts: dict[str, list[Any]]) -> dict[str, NDArray[Any]]:
    """Each list as one array. A list is freed before the next is joined."""
    return {name: np.concatenate(parts.pop(name)) for name in list(parts)}
