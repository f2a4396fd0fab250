"""`Rows`: what a layout reads from a table, before replicates become examples."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.tables.cells import Cells, read_cells
from hedgerow.tables.correlations import correlated_spread, read_correlations
from hedgerow.tables.features import feature_fields, indicators
from hedgerow.tables.layout import Layout
from hedgerow.tables.sentinels import Watch
from hedgerow.tables.table import Table


@dataclass(eq=False)
class Rows:
    """Arrays with an entry for each row of the table.

    Attributes
    ----------
    places : where each row is in the table.
    fields : the mean, and any of std, lower, upper and limits, each (rows, features); and any
        correlations, (rows, pairs).
    bare : which missing values were known, but had no error.
    columns : the other columns by name, as text or as numbers.
    positions : each row's number among those that were read, from 0.
    second : the table that the rows from position `second_start` on came from, if there are two.
    """

    table: Table
    layout: Layout
    places: Ints
    fields: dict[str, NDArray[Any]]
    bare: Bools
    columns: dict[str, NDArray[Any]]
    positions: Ints
    second: Table | None = None
    second_start: int = 0

    @classmethod
    def read(
        cls,
        table: Table,
        layout: Layout,
        watch: Watch,
        texts: Sequence[str] = (),
        numbers: Mapping[str, Collection[float | str]] | None = None,
    ) -> "Rows":
        """The layout's columns, some more of names, and some of numbers with their flags."""
        [rows] = cls.blocks(table, layout, watch, texts, numbers)
        return rows

    @classmethod
    def blocks(
        cls,
        table: Table,
        layout: Layout,
        watch: Watch,
        texts: Sequence[str] = (),
        numbers: Mapping[str, Collection[float | str]] | None = None,
        cells: int | None = None,
    ) -> Iterator["Rows"]:
        """What `read` gives, in blocks of about that many values."""
        if layout.id and layout.id not in table.index:
            layout = replace(layout, id=None)
        needed, d = layout.wide_columns(), len(layout.names())
        numbers = {**dict.fromkeys(layout.extras, ()), **(numbers or {})}
        texts = [*texts, *filter(None, [layout.replicates or layout.id])]
        numeric = [*(name for name, kind in needed.items() if kind == "number"), *numbers]
        places: list[Ints] = []
        fields: list[dict[str, NDArray[Any]]] = []
        columns = defaultdict[str, list[Any]](list)

        def block() -> "Rows":
            every, own = np.concatenate(places), _joined_fields(fields)
            places.clear()
            positions = np.arange(len(every))
            return cls(table, layout, every, own, own.pop("bare"), _joined(columns), positions)

        for batch in read_cells(table, numeric, [*texts, *needed]):
            places.append(batch.places)
            fields.append(_fields(batch, layout))
            for name in dict.fromkeys([*texts, *numbers]):
                values = batch.numbers(name, numbers[name]) if name in numbers else batch.keys(name)
                columns[name].append(values)
            watch.see(batch.seen)
            if cells and sum(map(len, places)) * d * (d if layout.correlations else 1) >= cells:
                yield block()
        if places:
            yield block()

    def followed_by(self, other: "Rows") -> Self:
        """These rows and those of a second table, which may lack the id."""
        blank = np.full(len(other.places), "", dtype=object)
        return replace(
            self,
            places=np.concatenate([self.places, other.places]),
            fields=_joined_fields([dict(self.fields), dict(other.fields)]),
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
            data.index = frame.index[self.places[self.firsts]]
        return data

    def _examples(self) -> UncertainData:
        names = self.layout.names()
        extras = {name: self.per_example(name) for name in self.layout.extras}
        if not self.layout.replicates:
            fields = {role: own for role, own in self.fields.items() if role != "correlations"}
            data = UncertainData(**fields, feature_names=names, extras=extras)
            if self.layout.correlations:
                data.spread = correlated_spread(self, data.std)
            return data
        if "limits" in self.fields and self.fields["limits"].any():
            row, j = np.argwhere(self.fields["limits"])[0]
            raise self.mistake(
                row,
                self.layout.features[j].mean or names[j],
                "This is a limit, and a replicate must be a measurement. Use `group` in place of"
                " `replicates`, which keeps such rows together as examples of their own.",
            )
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


def _fields(cells: Cells, layout: Layout) -> dict[str, NDArray[Any]]:
    """The batch's share of `Rows.fields`, and of `Rows.bare`."""
    kinds, count = layout.knowledge(), len(cells.places)
    parts = []
    for feature in layout.features:
        own, bare = feature_fields(cells, feature, layout.plus_minus, kinds)
        parts.append(own | {"bare": bare})
    for column, categories in layout.categories.items():
        for values in indicators(cells, column, categories).T:
            exact = {"mean": values, "std": 0 * values, "lower": values, "upper": values}
            parts.append({role: exact[role] for role in parts[0] if role in exact})
    absent = {"bare": np.zeros(count, dtype=bool), "limits": np.zeros(count, dtype=np.int8)}
    fields = {
        role: np.array([part.get(role, absent.get(role)) for part in parts]).T.copy()
        for role in dict.fromkeys(role for part in parts for role in part)
    }
    return fields | (
        {"correlations": read_correlations(cells, layout)} if layout.correlations else {}
    )


def _joined_fields(parts: list[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    """The fields of all the parts, which are used up. Only some may have limits."""
    if any("limits" in part for part in parts):
        for part in parts:
            part.setdefault("limits", np.zeros(part["mean"].shape, dtype=np.int8))
    lists = {role: [part[role] for part in parts] for role in parts[0]}
    parts.clear()
    return _joined(lists)


def _joined(parts: dict[str, list[Any]]) -> dict[str, NDArray[Any]]:
    """Each list as one array. A list is freed before the next is joined."""
    return {name: np.concatenate(parts.pop(name)) for name in list(parts)}
