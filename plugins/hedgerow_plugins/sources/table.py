"""A user's own table."""

from pathlib import Path
from typing import Literal

import numpy as np

from hedgerow import Dataset, DataSource, TableReader


class Table(TableReader, DataSource):
    """A file with a row for each example or replicate, and columns of values and their errors.

    `hedgerow init TABLE --label COLUMN` writes these options for the usual namings of columns.
    """

    name = "table"

    @property
    def target_kind(self) -> Literal["classes", "numbers"]:
        return "classes" if self.target is None else "numbers"

    def load(self, rng: np.random.Generator) -> Dataset:
        return self.read()

    def load_given(
        self, rng: np.random.Generator, path: Path | None, column: str | None, test: list[str]
    ) -> Dataset:
        return self.read_given(path, column, test)
