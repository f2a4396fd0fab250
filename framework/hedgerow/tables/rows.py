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
from hedgerow.errors import InputError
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
    positions : each row's number among those that were read, from 0.
    second : the table that the rows from position `second_start` on came from, if there are two.
    """

    table: Table
    layout: Layout
    places: Ints
    fields: dict[str, Floats]
    bare: Bools
    columns: dict[str, NDArray[Any]]
    positions: Ints
    second: Table | None = None
    second_start: int = 0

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
            np.arange(sum(map(len, places))),
        )

    def followed_by(self, other: "Rows") -> Self:
        """These rows and those of a second table, which may lack the id."""
        blank = np.full(len(other.places), "", dtype=object)
        return replace(
            self,
            places=np.concatenate([self.places, other.places]),
            fields=_joined({role: [own, other.fields[role]] for role, own in self.fields.items()}),
            bare=np.concatenate([self.bare, other.bare]),
            columns=_joined(
                {name: [own, other.columns.get(name, blank)] for name, own in self.columns.items()}
            ),
            positions=np.arange(len(self.places) + len(other.places)),
            second=other.table,
            second_start=len(self.places),
        )

    @property
    def in_second(self) -> Bools:
        """Which rows came from the second table."""
        return (self.positions >= self.second_start) & bool(self.second)

    def table_of(self, row: int | np.intp) -> Table:
        return self.second if self.second and self.in_second[row] else self.table

    def mistake(self, row: int | np.intp, column: str, problem: str) -> InputError:
        return self.table_of(row).mistake(self.places[row], column, problem)

    def keep(self, rows: Bools) -> None:
        """Leave out the other rows; in place, so that only one array is held twice at a time."""
        if not rows.all():
            self.places, self.bare = self.places[rows], self.bare[rows]
            self.positions = self.positions[rows]
            for arrays in (self.fields, self.columns):
                for name in arrays:
                    arrays[name] = arrays[name][rows]
            vars(self).pop("_owners", None)

    def data(self, frame: Any = None) -> UncertainData:
        """The examples. If the rows are a DataFrame's, each keeps the index of its first."""
        data = self._examples()
        if frame is not None:
            data.index = frame.index[self.positions[self.firsts]]
        return data

    def _examples(self) -> UncertainData:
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
        firsts = self.firsts
        if (differs := values != values[firsts][self._owners]).any():
            row = differs.argmax()
            first = firsts[self._owners[row]]
            raise self.mistake(
                row,
                column,
                f"'{values[row]}' differs from '{values[first]}' at {self.table.unit}"
                f" {self.places[first]}, but both are replicates of '{self.columns[key][row]}'."
                f" Correct one, or give the rows different values of '{key}'.",
            )
        return values[firsts]

    @property
    def firsts(self) -> Ints:
        """The first row of each example."""
        if not self.layout.replicates:
            return np.arange(len(self.places))
        return np.unique(self._owners, return_index=True)[1]

    @cached_property
    def _owners(self) -> Ints:
        """The example of each replicate. Examples are in the order of their first rows."""
        assert self.layout.replicates
        keys = pd.factorize(self.columns[self.layout.replicates])[0]
        owners: Ints = pd.factorize(2 * keys + self.in_second)[0]
        return owners


def _joined(parts: dict[str, list[Any]]) -> dict[str, NDArray[Any]]:
    """Each list as one array. A list is freed before the next is joined."""
    return {name: np.concatenate(parts.pop(name)) for name in list(parts)}
