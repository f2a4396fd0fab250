"""A table's first rows, and what is guessed from them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Floats
from hedgerow.plugin.validation import as_list, build
from hedgerow.tables.cells.formats import open_table
from hedgerow.tables.cells.grammar import Markers
from hedgerow.tables.cells.numbers import (
    NotANumberError,
    Readings,
    has_errors,
    look_numeric,
    readings,
)
from hedgerow.tables.cells.parsing import Cells, read_cells
from hedgerow.tables.cells.totals import without_totals
from hedgerow.tables.names import NameIndex, listed
from hedgerow.tables.roles.columns import COMPANION_ROLES, ColumnRoles, FeatureColumns
from hedgerow.tables.roles.companions import Companion, find_companions
from hedgerow.tables.roles.matching import match_roles, name_in, probability_columns
from hedgerow.tables.roles.options import ReaderOptions
from hedgerow.tables.roles.pivot import pivoted, plan_pivot
from hedgerow.tables.roles.spellings import recognise


@dataclass
class Guess:
    """Options to use, options that only the user can decide on, and assumptions to say aloud."""

    options: dict[str, Any] = field(default_factory=dict)
    offers: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: The features, and the target or the label.
    names: list[str] = field(default_factory=list)

    def added_to(self, given: ReaderOptions) -> ReaderOptions:
        guessed = {key: value for key, value in self.options.items() if value}
        return build(ReaderOptions, given.get_params(deep=False) | guessed)

    def add_flags(self, given: ReaderOptions, flags: dict[str, list[float]]) -> None:
        """Read these numbers as missing in these features, and say so."""
        known = self.added_to(given).flags
        if not isinstance(known, dict):
            known = dict.fromkeys(self.names if known != [] else [], known)
        added = {name: [*as_list(known.get(name)), *own] for name, own in flags.items()}
        self.options["flags"] = known | added
        shown = listed(f"{code:.10g} in '{name}'" for name, own in flags.items() for code in own)
        self.notes.append(f"Took {shown} for a missing value: see `flags`.")


@dataclass
class Sample:
    """The first batch of every column.

    Attributes
    ----------
    given : the options so far.
    answer : the column of the label or the target.
    numeric : the columns of numbers.
    flags, markers : all that stands for a missing cell, and for a limit, in any column.
    """

    given: ReaderOptions
    cells: Cells
    answer: str
    numeric: list[str]
    flags: list[float | str]
    markers: Markers
    _readings: dict[str, Readings | None] = field(default_factory=dict)
    _texts: dict[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, given: ReaderOptions) -> Self:
        table = without_totals(open_table(given.path, given, given.expected()))
        table = pivoted(table, plan_pivot(table, given))
        unread = NameIndex(given.exclude if given.pivot else [])
        cells = next(read_cells(table, [], [n for n in table.names if n and n not in unread]))
        flags = _of_any_feature(given.flags)
        upper, lower = map(_of_any_feature, (given.upper_limits, given.lower_limits))
        markers = Markers(list(map(str, upper)), list(map(str, lower)))
        numeric = [name for name in cells.arrays if look_numeric(cells, name, flags, markers)]
        cells.find_marks(numeric)
        answer = given.label or given.target or min(probability_columns(table, given).values())
        return cls(given, cells, table.spelling(answer), numeric, flags, markers)

    @property
    def size(self) -> int:
        return len(self.cells.places)

    @cached_property
    def free(self) -> list[str]:
        """The columns that the options give no use."""
        return list(filter(self.is_free, self.cells.arrays))

    def is_free(self, name: str) -> bool:
        return name not in self._claimed

    def values(self, column: str) -> Floats:
        """A column's numbers; all NaN if some cell is none, for the real reading to report."""
        read = self._read(column)
        return read.values if read else np.full(self.size, np.nan)

    def has_limits(self, column: str) -> bool:
        read = self._read(column)
        marked = any(own.mean == column and own.role != "unit" for own in self.companions)
        return marked or bool(read and read.limits is not None)

    def texts(self, column: str) -> NDArray[Any]:
        if column not in self._texts:
            self._texts[column] = self.cells.texts(column)
        return self._texts[column]

    def is_empty(self, column: str) -> bool:
        """Whether a column of numbers has none."""
        return self.is_readable(column) and bool(np.isnan(self.values(column)).all())

    def is_readable(self, column: str) -> bool:
        return self._read(column) is not None

    @cached_property
    def with_errors(self) -> list[FeatureColumns]:
        """The values that have columns of errors."""
        return recognise(self.numeric)

    @cached_property
    def companions(self) -> list[Companion]:
        errors = {column for feature in self.with_errors for column in feature.errors().values()}
        means = [name for name in self.numeric if name not in errors and not self.is_empty(name)]
        means = [name for name in means if self.given.target or name != self.answer]
        table, others = self.cells.table, set(self.cells.table.names) - set(means)
        return find_companions(table, means, {*self.free, *self._accompanying} - errors, others)

    def roles(self, guess: Guess) -> ColumnRoles:
        """What the options so far make of the columns."""
        roles = match_roles(self.cells.table, guess.added_to(self.given), inline=self._inline)
        answer = [self.answer] if self.given.label or roles.target else []
        guess.names = [*(feature.name for feature in roles.features), *answer]
        return roles

    @cached_property
    def _inline(self) -> set[str]:
        return {name for name in self.numeric if has_errors(self.cells, name)}

    def _read(self, column: str) -> Readings | None:
        if column not in self._readings:
            try:
                self._readings[column] = readings(self.cells, column, self.flags, self.markers)
            except NotANumberError:
                self._readings[column] = None
        return self._readings[column]

    @cached_property
    def answers(self) -> NDArray[Any]:
        """The targets, or the labels as whole numbers."""
        if self.given.target or self.given.threshold is not None:
            values, threshold = self.values(self.answer), self.given.threshold
            return values if threshold is None else (values > threshold).astype(int)
        return np.asarray(pd.factorize(self.texts(self.answer))[0])

    def decides(self, column: str, other: str) -> bool:
        """Whether rows that agree in one column always agree in the other."""
        keys, others = self.texts(column), self.texts(other)
        return len(set(zip(keys, others, strict=True))) == len(set(keys))

    @cached_property
    def _claimed(self) -> NameIndex:
        chances = probability_columns(self.cells.table, self.given).values()
        return NameIndex(
            [*self.given.reserved(), *self.given.exclude, *chances, *self._accompanying]
        )

    @cached_property
    def _accompanying(self) -> list[str]:
        """The columns that the options already give as markers, detection limits or units."""
        patterns = [own for role, own in self.given.patterns().items() if role in COMPANION_ROLES]
        named = [getattr(f, role) for f in self.given.features for role in COMPANION_ROLES]
        return [
            n
            for n in self.cells.arrays
            if n in named or any(name_in(n, own) if "{}" in own else n == own for own in patterns)
        ]


def _of_any_feature(option: Any) -> list[Any]:
    listings = option.values() if isinstance(option, dict) else [option]
    return [item for listing in listings for item in as_list(listing)]
