"""A table's first rows, and what is guessed from them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Floats
from hedgerow.plugin.validation import as_list
from hedgerow.tables.cells.formats import open_table
from hedgerow.tables.cells.parsing import MISSING, Cells, NotANumberError, read_cells
from hedgerow.tables.names import NameIndex, listed
from hedgerow.tables.roles.options import ReaderOptions
from hedgerow.tables.roles.pivot import pivoted, plan_pivot

_MOST_WORDS = 3
_FEWEST_VALUES = 10


@dataclass
class Guess:
    """Options to use, options that only the user can decide on, and assumptions to say aloud."""

    options: dict[str, Any] = field(default_factory=dict)
    offers: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass
class Sample:
    """The first batch of every column.

    Attributes
    ----------
    given : the options so far.
    answer : the column of the label or the target.
    numeric : the columns of numbers.
    flags : all that stands for a missing cell in any column.
    """

    given: ReaderOptions
    cells: Cells
    answer: str
    numeric: list[str]
    flags: list[float | str]
    _values: dict[str, Floats] = field(default_factory=dict)
    _texts: dict[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, given: ReaderOptions, guess: Guess) -> Self:
        answer = given.label or given.target or ""
        table = open_table(given.path, given, given.expected())
        table = pivoted(table, plan_pivot(table, given))
        unread = NameIndex(given.exclude if given.pivot else [])
        cells = next(read_cells(table, [], [n for n in table.names if n and n not in unread]))
        own = given.flags.values() if isinstance(given.flags, dict) else [given.flags]
        flags = [flag for listing in own for flag in as_list(listing)]
        numeric = [name for name in cells.arrays if cells.look_numeric(name, flags)]
        cells.decimal = given.decimal or cells.decimal_mark(numeric)
        sample = cls(given, cells, table.spelling(answer), numeric, flags)
        if not flags and (words := sample._words()):
            sample.flags = guess.options["flags"] = list(words)
            guess.notes.append(f"Took {listed(map(repr, words))} for a missing value: see `flags`.")
        return sample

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
        if column not in self._values:
            try:
                self._values[column] = self.cells.measurements(column, self.flags).values
            except NotANumberError:
                self._values[column] = np.full(self.size, np.nan)
        return self._values[column]

    def texts(self, column: str) -> NDArray[Any]:
        if column not in self._texts:
            self._texts[column] = self.cells.texts(column)
        return self._texts[column]

    def is_empty(self, column: str) -> bool:
        """Whether a column of numbers has none."""
        return bool(np.isnan(self.values(column)).all() and column in self.cells.seen)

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
        return NameIndex([*self.given.reserved(), *self.given.exclude])

    def _words(self) -> list[str]:
        """The few words, such as Undetermined, that recur among the numbers."""
        words = Counter(
            text
            for name in self.free
            if name in self.numeric and np.isnan(self.values(name)).all()
            if len(set(self.texts(name))) >= _FEWEST_VALUES
            for text in self.texts(name)
            if text.lower() not in MISSING and text[0].isalpha() and not any(map(str.isdigit, text))
        )
        self._values.clear()
        recur = len(words) <= _MOST_WORDS and words.total() > len(words)
        return list(words) if recur else []
