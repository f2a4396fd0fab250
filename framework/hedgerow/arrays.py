"""Array types, and the few array idioms that every layer uses."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Signs = NDArray[np.int8]
Rows = slice | NDArray[Any]

_CELLS_PER_BLOCK = 1 << 16


def row_blocks(n_rows: int, cells_per_row: int) -> Iterator[slice]:
    """Slices that cover the rows, each small enough for its temporaries to stay in cache."""
    step = max(1, _CELLS_PER_BLOCK // max(1, cells_per_row))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def row_dots(a: Floats, b: Floats) -> Floats:
    """The dot product of each row of `a` with the same row of `b`."""
    dots: Floats = np.einsum("...j,...j->...", a, b)
    return dots


def difference(a: Floats, b: Floats) -> Floats:
    """`a - b`, stored feature by feature, which is how the solvers read it."""
    out = np.empty(a.shape, order="F")
    for rows in row_blocks(*a.shape):  # Transposing is quick only within the cache.
        out[rows] = a[rows] - (b if b.ndim == 1 else b[rows])
    return out


def take_rows(array: NDArray[Any], rows: Rows) -> NDArray[Any]:
    """`array[rows]`, still stored feature by feature if the array was."""
    if isinstance(rows, np.ndarray) and rows.dtype.kind == "i" and np.isfortran(array):
        return np.take(array.T, rows, axis=-1).T
    return array[rows]


def ratio(numerator: Floats | float, denominator: Floats, otherwise: float = 0.0) -> Floats:
    """`numerator / denominator`, and `otherwise` where the denominator is zero."""
    out = np.full(np.broadcast_shapes(np.shape(numerator), denominator.shape), otherwise)
    np.divide(numerator, denominator, out=out, where=denominator != 0)
    return out
