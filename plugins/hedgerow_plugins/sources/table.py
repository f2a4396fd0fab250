"""A user's own table."""

from pathlib import Path

import numpy as np

from hedgerow import Dataset, DataSource, TableReader


class Table(TableReader, DataSource):
    """A file with a row for each example or replicate, and columns of values and their errors.

    `hedgerow init TABLE --label COLUMN` writes these options for the usual namings of columns.
    """

    name = "table"

    def load(self, rng: np.random.Generator) -> Dataset:
        return self.read()

    def load_given(
        self, rng: np.random.Generator, path: Path | None, column: str | None, test: list[str]
    ) -> Dataset:
        """Training and test examples together, for the split `given`. See `read_given`."""
        return self.read_given(path, column, test)
