"""A batch's cells -> the arrays of all its features."""

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.tables.cells.parsing import Cells
from hedgerow.tables.examples.correlations import read_correlations
from hedgerow.tables.examples.values import Arrays, read_values
from hedgerow.tables.names import NameIndex, listed, plain, warn
from hedgerow.tables.roles.columns import ColumnRoles, Feature, PlusMinus

_BOUNDS = {"lower": -1, "upper": 1}


def feature_fields(cells: Cells, roles: ColumnRoles) -> Arrays:
    """The mean, the errors and any limits, each (rows, features), as `UncertainData` names them.

    Beside those, "bare" marks the missing values that were known but had no error, and
    "correlations" and "target_correlations" are (rows, pairs).
    """
    kinds, count = roles.knowledge(), len(cells.places)
    errors = (["minus", "plus"] if roles.two_sided else ["std"]) * ("std" in kinds)
    errors += list(_BOUNDS) * ("bounds" in kinds)
    parts = [_fields(cells, feature, roles.plus_minus, errors) for feature in roles.features]
    for column, categories in roles.categories.items():
        for values in _indicators(cells, column, categories).T:
            exact = {role: values if role in _BOUNDS else 0 * values for role in errors}
            parts.append({"mean": values} | exact)
    absent = {"bare": np.zeros(count, dtype=bool), "limits": np.zeros(count, dtype=np.int8)}
    fields = {
        role: np.array([part.get(role, absent.get(role)) for part in parts]).T.copy()
        for role in dict.fromkeys(role for part in parts for role in part)
    }
    return fields | read_correlations(cells, roles)


def _fields(cells: Cells, feature: Feature, plus_minus: PlusMinus, errors: list[str]) -> Arrays:
    """One feature's mean and these `errors`, which are the stated ones where a cell has none.

    A value that still lacks its error is made missing, since an unknown error is not a zero one.
    A limit needs none.
    """
    mean, given, limits = read_values(cells, feature, plus_minus)
    fields, bare = {"mean": mean}, np.zeros(len(mean), dtype=bool)
    absolute, relative = feature.error or (0.0, 0.0)
    for role in errors:
        values = given.get(role, None if role in _BOUNDS else given.get("std"))
        if values is None or feature.error or limits is not None:
            stated = absolute + relative * np.abs(mean)
            stated = mean + _BOUNDS[role] * stated if role in _BOUNDS else stated
            if values is not None:
                open_cells = np.isnan(values) & (bool(feature.error) or limits != 0)
                stated = np.where(open_cells, stated, values)
            values = stated
        fields[role] = values / feature.sigmas if feature.sigmas and role not in _BOUNDS else values
        bare |= np.isnan(values)
    absent = np.isnan(mean)
    if (missing := bare | absent).any():
        fields = {role: np.where(missing, np.nan, values) for role, values in fields.items()}
    return fields | {"bare": bare & ~absent} | ({} if limits is None else {"limits": limits})


def _indicators(cells: Cells, column: str, categories: list[str]) -> Floats:
    """(rows, categories): 1 where the cell names the category, else 0; NaN for an empty cell."""
    codes, written = cells.coded(column)
    known, table = NameIndex(categories), np.zeros((len(written), len(categories)))
    for row, text in zip(table, written, strict=True):
        row[known.positions(plain(text))[:1]] = 1
    table[written == ""] = np.nan
    if unknown := list(written[~table.any(axis=1)]):
        warn(
            f"'{column}' has categories that the training table lacked ({listed(unknown, 3)})."
            " Their rows count as being of no category."
        )
    return np.asarray(table[codes])
