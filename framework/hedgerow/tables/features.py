"""One feature's cells -> its mean, standard deviation and bounds."""

from collections.abc import Collection

import numpy as np

from hedgerow.arrays import Bools, Floats
from hedgerow.tables.cells import Cells
from hedgerow.tables.layout import Feature, PlusMinus


def feature_fields(
    cells: Cells, feature: Feature, plus_minus: PlusMinus, kinds: Collection[str]
) -> tuple[dict[str, Floats], Bools]:
    """The fields of `UncertainData` for these `kinds` of error, and which values lack an error.

    Such a value is made missing, since an unknown error is not a zero one.
    """
    columns = feature.by_role()
    read = {role: unflagged(cells.numbers(name), feature.flags) for role, name in columns.items()}
    _check(cells, columns, read)
    mean = read["mean"] if "mean" in read else (read["lower"] + read["upper"]) / 2

    if "plus" in read:
        plus, minus = np.abs(read["plus"]), np.abs(read["minus"])
        if plus_minus == "std":
            read["std"] = (plus + minus) / 2
        else:
            read["lower"], read["upper"] = mean - minus, mean + plus

    fields, bare = {"mean": mean}, np.zeros(len(mean), dtype=bool)
    absolute, relative = feature.error or (0.0, 0.0)
    roles = ["std"] * ("std" in kinds) + ["lower", "upper"] * ("bounds" in kinds)
    for role in roles:
        if role in read and not feature.error:
            fields[role] = read[role]
        else:
            error = absolute + relative * np.abs(mean)
            stated = error if role == "std" else mean + error if role == "upper" else mean - error
            fields[role] = (
                np.where(np.isnan(read[role]), stated, read[role]) if role in read else stated
            )
        bare |= np.isnan(fields[role])
    absent = np.isnan(mean)
    if (missing := bare | absent).any():
        fields = {role: np.where(missing, np.nan, values) for role, values in fields.items()}
    return fields, bare & ~absent


def unflagged(values: Floats, flags: Collection[float]) -> Floats:
    """The values, with NaN for each flag."""
    for flag in flags:  # A flag such as -99.9 may have been stored in single precision.
        values = np.where(np.isclose(values, flag, rtol=1e-7, atol=0), np.nan, values)
    return values


def _check(cells: Cells, columns: dict[str, str], read: dict[str, Floats]) -> None:
    flag = "or list it under `flags` if it stands for a missing cell."
    if "std" in read:
        problem = f"is a negative standard deviation. Correct it, {flag}"
        cells.refuse(read["std"] < 0, columns["std"], problem)
    for low, high in [("lower", "upper"), ("lower", "mean"), ("mean", "upper")]:
        if low in read and high in read and (bad := read[low] > read[high]).any():
            other = f"{cells.shown(int(bad.argmax()), columns[high])} in '{columns[high]}'"
            problem = (
                f"is above the {other}, but `{low}` cannot exceed `{high}`. Correct it, {flag}"
            )
            cells.refuse(bad, columns[low], problem)
