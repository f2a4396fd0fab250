"""The two ways in: a labelled file, and a DataFrame."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hedgerow.data.dataset import Dataset
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.plugin.validation import build
from hedgerow.tables.roles.options import ColumnOptions, ReaderOptions

__all__ = ["TableReader", "UncertainData"]


class TableReader(ReaderOptions):
    """The options of the `table` source. `read` gives the labelled examples that they describe."""

    def read(self) -> Dataset:
        """Read the file.

        Returns
        -------
        The examples, with their labels or targets and any groups, weights and ids.
        """
        from hedgerow.tables.examples.labelled import read_dataset

        return read_dataset(build(type(self), self))

    def read_given(
        self, path: Path | None = None, column: str | None = None, test: Sequence[str] = ()
    ) -> Dataset:
        """Read training and test examples together.

        Parameters
        ----------
        path : a second file with the same layout, which holds the test examples.
        column : in place of `path`, the column that marks them. It is no feature.
        test : the values of `column` that mark them, in any letter case.

        Returns
        -------
        What `read` gives, with `is_test` set.
        """
        from hedgerow.tables.examples.labelled import read_dataset

        if (path is None) == (column is None) or bool(column) != bool(test):
            raise InputError("Give the test file's `path`, or a `column` and its `test` values.")
        return read_dataset(build(type(self), self), path and Path(path), column, test)


def data_from_frame(frame: Any, options: Mapping[str, Any]) -> UncertainData:
    from hedgerow.tables.examples.labelled import read_first_frame

    return read_first_frame(frame, build(ColumnOptions, options))
