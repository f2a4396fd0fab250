"""Labels as users hand them back: checked, and read as a spreadsheet may have spelled them."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.data.annotated import column_names
from hedgerow.data.target import class_index
from hedgerow.errors import InputError

#: Those of a labelled sample. The last is optional.
_COLUMNS = ("row", "chance", "truth", "limit")
_BLANKS = ("", "na", "<na>", "n/a", "nan", "none", "null", "?")
_NUMBER = re.compile(r"(?:(?P<below>[<≤])|(?P<above>[>≥]))?=?\s*(?P<number>.+)")


@dataclass(frozen=True, eq=False)
class Labels:
    """What is known of n rows' truth.

    Attributes
    ----------
    values : (n,), a class's index or a number. NaN for a blank.
    limits : (n,), -1 where the truth is below the number, +1 where it is above, and else 0.
    """

    values: Floats
    limits: Ints

    @classmethod
    def read(cls, truth: Any, limits: Any, classes: NDArray[Any] | None, rows: Any = None) -> Self:
        """`rows` are what messages call the rows. Default: their positions."""
        import pandas as pd

        if np.ndim(truth) != 1:
            raise InputError("Give the labels as one column, with a label for each row.")
        cells = list(pd.Series(truth, dtype=object))
        read = np.zeros((len(cells), 2))
        for i, cell in enumerate(cells):
            try:
                read[i] = (np.nan, 0) if pd.isna(cell) else _read(cell, classes)
            except InputError as error:
                raise InputError(f"Row {i if rows is None else rows[i]}: {error}") from None
        values, signs = read.T
        if limits is not None:
            stated = pd.to_numeric([0 if _is_blank(sign) else sign for sign in limits], "coerce")
            if len(stated) != len(values) or not np.isin(stated, [-1, 0, 1]).all():
                raise InputError("Give each label's limit as -1 (below), 0 or +1 (above).")
            if classes is not None and stated.any():
                raise InputError("A class cannot be a limit. Remove the limits.")
            signs = np.where(stated != 0, stated, signs)
        if np.isnan(values).all():
            raise InputError("Every label is blank. Fill in the truth of the sampled rows.")
        return cls(values, np.where(np.isnan(values), 0, signs).astype(np.intp))

    @property
    def blank(self) -> Bools:
        return np.isnan(self.values)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: NDArray[Any]) -> "Labels":
        return Labels(self.values[rows], self.limits[rows])


@dataclass(frozen=True, eq=False)
class LabelledSample:
    """The rows that `sample` drew, with their chances and their labels."""

    rows: Ints
    chances: Floats
    labels: Labels

    @classmethod
    def read(cls, frame: Any, table_rows: int, classes: NDArray[Any] | None) -> Self:
        import pandas as pd

        columns = column_names(frame)
        if absent := [name for name in _COLUMNS[:-1] if name not in columns]:
            raise InputError(
                f"The labels lack the column '{absent[0]}'. Pass the frame that `sample` returned,"
                " with the labels in a column `truth`. If you drew the rows yourself, evenly at"
                " random, each one's `chance` is their number over the table's."
            )
        cells = {
            name: pd.Series(np.asarray(frame[name], dtype=object))
            for name in _COLUMNS
            if name in columns
        }
        rows, chances = (
            pd.to_numeric(cells[name], errors="coerce").to_numpy(float, na_value=np.nan)
            for name in ("row", "chance")
        )
        if (is_outside := ~((rows >= 0) & (rows < table_rows) & (rows == np.rint(rows)))).any():
            raise InputError(
                f"The labels have the row {cells['row'][is_outside.argmax()]}, which is not"
                f" in the table: its rows are 0 to {table_rows - 1}. Pass the sampled table."
            )
        rows = rows.astype(np.intp)
        if (is_repeated := pd.Series(rows).duplicated().to_numpy()).any():
            raise InputError(f"The labels have row {rows[is_repeated.argmax()]} twice. Keep one.")
        if (is_unsampled := ~((chances > 0) & (chances <= 1))).any():
            raise InputError(
                f"Row {rows[is_unsampled.argmax()]} has no chance between 0 and 1, so it was not"
                " sampled. Only the rows that `sample` drew can stand for the table."
            )
        return cls(rows, chances, Labels.read(cells["truth"], cells.get("limit"), classes, rows))


def _is_blank(cell: Any) -> bool:
    return str(cell).strip().casefold() in _BLANKS


def _read(cell: Any, classes: NDArray[Any] | None) -> tuple[float, int]:
    text = str(cell).strip()
    if classes is not None and str(cell) in map(str, classes):
        return class_index(classes, cell), 0
    if _is_blank(cell):
        return np.nan, 0
    if classes is not None:
        try:
            return class_index(classes, text), 0
        except InputError as error:
            cure = "If it is a new class, train a model on rows that include it."
            raise InputError(f"the model never saw this class. {error} {cure}") from None
    match = _NUMBER.fullmatch(text)
    try:
        if match and np.isfinite(number := float(match["number"])):
            return number, bool(match["above"]) - bool(match["below"])
    except ValueError:
        pass
    raise InputError(f"'{text}' is not a number. Give one, or a limit such as <0.5, or a blank.")
