"""Correlations between the errors of one row."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from hedgerow.arrays import Bools, Floats, row_blocks
from hedgerow.data.spread import FactorSpread
from hedgerow.errors import InputError
from hedgerow.tables.cells.numbers import numbers
from hedgerow.tables.cells.parsing import Cells
from hedgerow.tables.names import counted, listed, warn
from hedgerow.tables.roles.columns import ColumnRoles

MAX_CELLS = 1 << 28
# Correlations that were rounded for print can put an eigenvalue this far below zero.
_ROUNDING = 2e-3


def read_correlations(cells: Cells, roles: ColumnRoles) -> dict[str, Floats]:
    """Any "correlations" and "target_correlations", each (rows, pairs) in the roles' order."""
    flags, fields = {feature.name: feature.flags for feature in roles.features}, dict[str, Floats]()
    kinds: dict[str, Mapping[str, Sequence[str]]] = {
        "correlations": roles.correlations,
        "target_correlations": {c: [name] for c, name in roles.target_correlations.items()},
    }
    for key, pairs in kinds.items():
        columns = []
        for column, names in pairs.items():
            columns.append(values := numbers(cells, column, [f for n in names for f in flags[n]]))
            problem = "is no correlation. Give one from -1 to 1, or list it under `flags`."
            cells.refuse(np.abs(values) > 1, column, problem)
        fields |= {key: np.column_stack(columns)} if columns else {}
    return fields


def with_target(std: Floats, given: Floats, roles: ColumnRoles) -> Floats:
    """(rows, features): the correlation of each feature's error with the target's."""
    own = list(map(roles.names().index, roles.target_correlations.values()))
    correlations = np.zeros(std.shape)
    correlations[:, own] = _known(given, std[:, own] > 0, roles.target_correlations)
    return correlations


def _known(given: Floats, applies: Bools, columns: Iterable[str]) -> Floats:
    """The correlations, with 0 where there is no error to correlate and where one is missing."""
    pairs = np.where(applies, given, 0.0)
    if (unknown := np.isnan(pairs)).any():
        warn(
            f"{counted(unknown.sum(), 'missing correlation')} will count as 0, in"
            f" {listed(np.compress(unknown.any(axis=0), list(columns)))}."
        )
    return np.nan_to_num(pairs, copy=False)


def correlated_spread(
    std: Floats, given: Floats, roles: ColumnRoles, place: Callable[[int], str]
) -> FactorSpread:
    """The covariances of rows that have these standard deviations, 0 where a cell is missing."""
    (count, d), names, columns = std.shape, roles.names(), list(roles.correlations)
    if count * d * d > MAX_CELLS:
        raise InputError(
            f"The covariances of {count:,} rows with {d:,} features pass the limit of"
            f" {MAX_CELLS >> 27} GiB. Use fewer features, or leave the correlations out."
        )
    i, j = np.array([list(map(names.index, p)) for p in roles.correlations.values()]).T
    pairs = _known(given, (std[:, i] > 0) & (std[:, j] > 0), columns)

    factors = np.empty((count, d, d))
    for block in row_blocks(count, d * d):
        matrices = np.tile(np.eye(d), (len(pairs[block]), 1, 1))
        matrices[:, i, j] = matrices[:, j, i] = pairs[block]
        try:
            roots = np.linalg.cholesky(matrices).mT
        except np.linalg.LinAlgError:  # One is singular, which is allowed, or impossible.
            roots = np.empty_like(matrices)
            for k, row in enumerate(range(count)[block]):
                if (root := _root(matrices[k])) is None:
                    shown = listed(map("{} {:g}".format, columns, given[row]), 10)
                    raise InputError(
                        f"{place(row)}: No errors can have these correlations together ({shown}),"
                        " since their matrix is not positive semidefinite. Correct them, or remove"
                        " the row."
                    ) from None
                roots[k] = root
        factors[block] = roots * std[block, None, :]
    return FactorSpread(factors)


def _root(matrix: Floats) -> Floats | None:
    """R with R'R = the matrix of correlations, if there is one; the same in any block of rows."""
    try:
        return np.asarray(np.linalg.cholesky(matrix).T, dtype=np.float64)
    except np.linalg.LinAlgError:
        eigenvalues, vectors = np.linalg.eigh(matrix)
    if eigenvalues[0] < -_ROUNDING:
        return None
    root = np.sqrt(eigenvalues.clip(0))[:, None] * vectors.T
    return np.asarray(root / np.linalg.norm(root, axis=0))
