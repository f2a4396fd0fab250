"""The two ways in: a labelled file, and a DataFrame."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hedgerow.data.dataset import Dataset
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.plugin.declared import param
from hedgerow.plugin.validation import build
from hedgerow.tables.options import ColumnOptions, FileOptions


class TableReader(FileOptions, ColumnOptions):
    """The options of the `table` source. `read` gives the labelled examples that they describe."""

    path: Path = param(
        "Delimited text (also .gz, .bz2, .xz or .zip), a workbook, Parquet, FITS, VOTable, ECSV,"
        " IPAC or MRT."
    )
    classes: list[str | bool] = param("The classes to use; other rows are left out.", default=[])
    positive: str | bool | None = param(
        "Of two classes, the one with positive scores. Default: the last when sorted.", default=None
    )
    threshold: float | None = param(
        "Splits a numeric label into two classes. Values above it are positive.", default=None
    )

    def validate(self) -> None:
        super().validate()
        if not (self.label or self.target):
            raise InputError("`label` is required: the column of classes. Or give a `target`.")
        for key in ("classes", "positive", "threshold"):
            if self.target and getattr(self, key) not in (None, []):
                raise InputError("It is for a `label`, and a `target` has no classes.", (key,))
        if self.threshold is not None and (self.classes or self.positive is not None):
            problem = "It makes the classes, so remove `classes` and `positive`."
            raise InputError(problem, ("threshold",))

    def read(self) -> Dataset:
        """Read the file.

        Returns
        -------
        The examples, with their labels or targets and any groups, weights and ids.
        """
        from hedgerow.tables.labelled import Reading

        return Reading(build(type(self), self)).dataset()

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
        from hedgerow.tables.labelled import Reading

        if (path is None) == (column is None) or bool(column) != bool(test):
            raise InputError("Give the test file's `path`, or a `column` and its `test` values.")
        return Reading(build(type(self), self), column).dataset(path and Path(path), test)


def data_from_frame(frame: Any, options: Mapping[str, Any]) -> UncertainData:
    from hedgerow.tables.frames import first_examples_in

    return first_examples_in(frame, build(ColumnOptions, options))
