"""The columns of numbers that are no features: the target, its error, and the weights."""

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.errors import InputError
from hedgerow.tables.rows import Rows


def require_nonnegative(rows: Rows, column: str, noun: str) -> None:
    values = rows.columns[column]
    if (negative := values < 0).any():
        row = negative.argmax()
        problem = f"{values[row]:g} is a negative {noun}. Correct it, or empty the cell."
        raise rows.mistake(row, column, problem)


def target_values(rows: Rows, column: str) -> Floats:
    """Each example's target, which must vary."""
    values: Floats = rows.per_example(column)
    if not np.ptp(values):
        raise InputError(
            f"{rows.table.origin}, column '{column}': The target is constant, {values[0]:g} in"
            " every row, so there is nothing to predict. Name another column.",
            ("target",),
        )
    return values


def weight_values(rows: Rows, column: str) -> Floats:
    """Each example's weight, not all of them zero."""
    values: Floats = rows.per_example(column)
    if not values.any():
        raise InputError(f"Every weight in '{column}' is zero. Name another column.", ("weight",))
    return values
