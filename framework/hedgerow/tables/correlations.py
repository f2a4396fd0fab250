"""Correlations between the errors of one row."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from hedgerow.arrays import Floats, row_blocks
from hedgerow.data.spread import FactorSpread
from hedgerow.errors import DataWarning, InputError
from hedgerow.tables.cells import Cells
from hedgerow.tables.layout import Layout
from hedgerow.tables.names import counted, listed

if TYPE_CHECKING:
    from hedgerow.tables.rows import Rows

MAX_CELLS = 1 << 28
# Correlations that were rounded for print can put an eigenvalue this far below zero.
_ROUNDING = 2e-3


def read_correlations(cells: Cells, layout: Layout) -> Floats:
    """(rows, pairs), in the layout's order."""
    flags, pairs = {feature.name: feature.flags for feature in layout.features}, []
    for column, (one, other) in layout.correlations.items():
        pairs.append(values := cells.numbers(column, [*flags[one], *flags[other]]))
        problem = "is no correlation. Give one from -1 to 1, or list it under `flags`."
        cells.refuse(np.abs(values) > 1, column, problem)
    return np.column_stack(pairs)


def correlated_spread(rows: "Rows", std: Floats) -> FactorSpread:
    """The covariances of rows that have these standard deviations, 0 where a cell is missing."""
    (count, d), names, columns = std.shape, rows.layout.names(), list(rows.layout.correlations)
    if count * d * d > MAX_CELLS:
        raise InputError(
            f"The covariances of {count:,} rows with {d:,} features pass the limit of"
            f" {MAX_CELLS >> 27} GiB. Use fewer features, or leave the correlations out."
        )
    i, j = np.array([list(map(names.index, p)) for p in rows.layout.correlations.values()]).T
    pairs = np.where((std[:, i] > 0) & (std[:, j] > 0), rows.fields["correlations"], 0.0)
    if (unknown := np.isnan(pairs)).any():
        message = (
            f"{counted(unknown.sum(), 'missing correlation')} will count as 0, in"
            f" {listed(np.compress(unknown.any(axis=0), columns))}."
        )
        warnings.warn(message, DataWarning, stacklevel=2)
        pairs[unknown] = 0

    factors = np.empty((count, d, d))
    for block in row_blocks(count, d * d):
        matrices = np.tile(np.eye(d), (len(pairs[block]), 1, 1))
        matrices[:, i, j] = matrices[:, j, i] = pairs[block]
        try:
            roots = np.linalg.cholesky(matrices).mT
        except np.linalg.LinAlgError:  # One is singular, which is allowed, or impossible.
            roots = np.array(
                [_root(matrix, rows, row) for row, matrix in enumerate(matrices, block.start)]
            )
        factors[block] = roots * std[block, None, :]
    return FactorSpread(factors)


def _root(matrix: Floats, rows: "Rows", row: int) -> Floats:
    """R with R'R = the matrix of correlations; the same whichever rows it is read with."""
    try:
        return np.asarray(np.linalg.cholesky(matrix).T, dtype=np.float64)
    except np.linalg.LinAlgError:
        eigenvalues, vectors = np.linalg.eigh(matrix)
    if eigenvalues[0] < -_ROUNDING:
        table, given = rows.table_of(row), rows.fields["correlations"][row]
        shown = listed(map("{} {:g}".format, rows.layout.correlations, given), 10)
        raise InputError(
            f"{table.origin}, {table.unit} {rows.places[row]}: No errors can have these"
            f" correlations together ({shown}), since their matrix is not positive semidefinite."
            " Correct them, or remove the row."
        )
    root = np.sqrt(eigenvalues.clip(0))[:, None] * vectors.T
    return np.asarray(root / np.linalg.norm(root, axis=0))
