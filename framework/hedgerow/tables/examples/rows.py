"""`Rows`: what is read from a table's rows, before replicates become examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Ints, Signs
from hedgerow.data.uncertain import UncertainData
from hedgerow.tables.cells.numbers import numbers
from hedgerow.tables.cells.parsing import read_cells
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.examples.answers import answer_columns, answer_fields
from hedgerow.tables.examples.correlations import correlated_spread, with_target
from hedgerow.tables.examples.features import feature_fields
from hedgerow.tables.examples.sentinels import Watch
from hedgerow.tables.examples.values import Arrays
from hedgerow.tables.roles.columns import ColumnRoles

_DATA_FIELDS = ("mean", "std", "minus", "plus", "lower", "upper", "limits")


@dataclass(eq=False)
class Rows:
    """Arrays with an entry for each row of the table.

    Attributes
    ----------
    tables : where the rows came from: one table, or the training and the test table.
    origins : (rows, 3). Each row's table, its line or row number there, and its position among all
        the rows that were read.
    fields : what `feature_fields` and `answer_fields` give, but for the answer itself.
    columns : the answer and the other columns by name, as text or as numbers.
    """

    tables: Sequence[RawTable]
    roles: ColumnRoles
    origins: Ints
    fields: Arrays
    columns: Arrays

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The rows of all the parts, which are used up, so that only one array is held twice."""
        first, origins = parts[0], np.concatenate([part.origins for part in parts])
        fields = _joined([part.fields for part in parts])
        columns = _joined([part.columns for part in parts])
        parts.clear()
        return cls(first.tables, first.roles, origins, fields, columns)

    def followed_by(self, other: Self) -> Self:
        """These rows and those of a test table, which may lack the id."""
        other.origins += [1, 0, len(self)]
        return self.joined([replace(self, tables=[self.table, other.table]), other])

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def table(self) -> RawTable:
        return self.tables[0]

    @property
    def in_test_table(self) -> Bools:
        return self.origins[:, 0] > 0

    @property
    def places(self) -> Ints:
        return self.origins[:, 1]

    def table_of(self, row: int | np.intp) -> RawTable:
        return self.tables[int(self.origins[row, 0])]

    def refuse(self, bad: Bools, column: str, problem: str) -> None:
        """Raise for the first bad row. A {} in `problem` stands for its value in the column."""
        if bad.any():
            row = bad.argmax()
            if column in self.columns:
                value = self.columns[column][row]
                problem = problem.replace(
                    "{}", value if isinstance(value, str) else f"{value:g}", 1
                )
            raise self.table_of(row).mistake(self.places[row], column, problem)

    def keep(self, rows: Bools) -> None:
        """Leave out the other rows; in place, so that only one array is held twice at a time."""
        if not rows.all():
            self.origins = self.origins[rows]
            for arrays in (self.fields, self.columns):
                for name in arrays:
                    arrays[name] = arrays[name][rows]
            vars(self).pop("owners", None)

    def data(self, frame: Any = None) -> UncertainData:
        """The examples. If the rows are a pandas DataFrame's, each keeps the index of its first."""
        data = self._replicated() if self.roles.replicates else self._single()
        if hasattr(frame, "iloc"):
            data.index = frame.index[self.places[self.firsts]]
        return data

    def _single(self) -> UncertainData:
        fields: dict[str, Any] = {k: v for k, v in self.fields.items() if k in _DATA_FIELDS}
        data = UncertainData(**fields, **self._annotations())
        if self.roles.correlations:
            pairs = self.fields["correlations"]
            data.spread = correlated_spread(data.std, pairs, self.roles, self._place)
        if self.roles.target_correlations:
            given = self.fields["target_correlations"]
            data.target_correlations = with_target(data.std, given, self.roles)
        return data

    def _replicated(self) -> UncertainData:
        limits = self.fields.get("limits")
        if limits is not None and not self.roles.average_replicates:
            problem = "This is a limit. Among replicates, that needs `average_replicates: true`."
            for feature, own in zip(self.roles.features, limits.T, strict=False):
                self.refuse(own != 0, feature.mean or feature.name, problem)
        ordered = self.fields["mean"][np.argsort(self.owners, kind="stable")]
        stacks = np.split(ordered, np.cumsum(np.bincount(self.owners))[:-1])
        data = UncertainData.from_replicates(stacks, **self._annotations())
        if not self.roles.average_replicates:
            return data
        if limits is not None:
            limits = np.transpose(list(map(self.limits_of_means, limits.T, self.roles.names())))
        return UncertainData(data.mean, std=data.noise.std, limits=limits, **self._annotations())

    def limits_of_means(self, limits: Signs, column: str) -> Signs:
        """For each example. The mean of values and upper limits is an upper limit."""
        below, above = (np.bincount(self.owners, limits == side) > 0 for side in (-1, 1))
        problem = "Its replicates hold both an upper and a lower limit. Correct one."
        self.refuse((below & above)[self.owners], column, problem)
        return above.astype(np.int8) - below

    def _annotations(self) -> dict[str, Any]:
        extras = {name: self.per_example(name) for name in self.roles.extras}
        return {"feature_names": self.roles.names(), "extras": extras}

    def _place(self, row: int) -> str:
        return f"{self.table_of(row).origin}, {self.table_of(row).unit} {self.places[row]}"

    def ids(self) -> Any:
        key = self.roles.key
        return pd.Series(self.per_example(key), name=key) if key else None

    def carried(self, columns: Sequence[str]) -> Any:
        """The texts of the columns that `read_rows` was asked to `carry`, for each example."""
        return pd.DataFrame({name: self.fields[f"text of {name}"][self.firsts] for name in columns})

    def per_example(self, column: str) -> NDArray[Any]:
        """A column's value for each example, on which its replicates must agree."""
        values, key, firsts = self.columns[column], self.roles.replicates, self.firsts
        if not key:
            return values
        if (differs := values != values[firsts][self.owners]).any():
            first = firsts[self.owners[differs.argmax()]]
            self.refuse(
                differs,
                column,
                f"'{{}}' differs from '{values[first]}' at {self.table.unit} {self.places[first]},"
                f" but both are replicates of '{self.columns[key][first]}'. Correct one, or give"
                f" the rows different values of '{key}'.",
            )
        return values[firsts]

    @property
    def firsts(self) -> Ints:
        """The first row of each example."""
        if not self.roles.replicates:
            return np.arange(len(self))
        return np.unique(self.owners, return_index=True)[1]

    @cached_property
    def owners(self) -> Ints:
        """The example of each row. Examples are in the order of their first rows."""
        if not self.roles.replicates:
            return np.arange(len(self))
        keys = pd.factorize(self.columns[self.roles.replicates])[0]
        owners: Ints = pd.factorize(2 * keys + self.in_test_table)[0]
        return owners


def read_rows(
    table: RawTable,
    roles: ColumnRoles,
    watch: Watch,
    texts: Sequence[str] = (),
    carry: Sequence[str] = (),
    cells: int | None = None,
) -> Iterator[Rows]:
    """The rows, in blocks of about that many `cells`, or all in one.

    They have all the roles' columns, and further `texts` that name things. The cells of those
    to `carry` may say anything, or nothing.
    """
    roles = roles.for_columns(table.index)
    needed, d = roles.wide_columns(), len(roles.names())
    texts = [*texts, *filter(None, [roles.key])]
    plain = [*roles.extras, *filter(None, [roles.weight])]
    numeric, worded = answer_columns(roles)
    numeric = [name for name, kind in needed.items() if kind == "number"] + numeric
    numeric += [*plain, *roles.target_correlations]
    # One column must not be asked for under two spellings.
    spelled = {table.position(name): name for name in [*numeric, *worded, *texts, *needed] if carry}
    carried = {name: spelled.get(table.position(name), name) for name in carry}
    parts, count = list[Rows](), 0
    for batch in read_cells(table, numeric, [*worded, *texts, *needed, *carried.values()]):
        fields = feature_fields(batch, roles) | answer_fields(batch, roles)
        fields |= {f"text of {name}": batch.texts(column) for name, column in carried.items()}
        columns: Arrays = {name: batch.keys(name) for name in texts}
        columns |= {name: numbers(batch, name) for name in plain}
        columns |= {roles.answer: fields.pop("answer")} if roles.answer else {}
        positions = np.arange(count, count := count + len(batch.places))
        origins = np.column_stack([np.zeros_like(positions), batch.places, positions])
        parts.append(rows := Rows([table], roles, origins, fields, columns))
        if roles.weight:
            problem = "{} is a negative weight. Correct it, or empty the cell."
            rows.refuse(columns[roles.weight] < 0, roles.weight, problem)
        watch.see(batch.seen)
        if cells and sum(map(len, parts)) * d * (d if roles.correlations else 1) >= cells:
            yield Rows.joined(parts)
    if parts:
        yield Rows.joined(parts)


def _joined(parts: list[Arrays]) -> Arrays:
    """Each name's arrays as one. A part that lacks the name gets zeros, or empty texts."""
    sizes = [len(next(iter(part.values()), ())) for part in parts]
    joined = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        like = next(part[name] for part in parts if name in part)
        fill = "" if like.dtype == object else 0
        joined[name] = np.concatenate(
            [
                part.pop(name) if name in part else np.full((n, *like.shape[1:]), fill, like.dtype)
                for part, n in zip(parts, sizes, strict=True)
            ]
        )
    return joined
