"""The linear system of one interior-point step, in the unknowns x and the duals alpha:

    M dx + G d_alpha = force
    G' dx - compliance d_alpha = -offsets

Column i of G is the gradient of example i's constraint, and M is the curvature of everything else.
Tall data eliminates d_alpha, and wide data dx.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetrs, dpotrf, dpotrs

from hedgerow import Floats
from hedgerow_plugins.solvers.native.columns import sum_over_blocks


class Curvature(ABC):
    """M, or a block of it. It is built up by adding to `diagonal` and by `add_outer`."""

    def __init__(self, diagonal: Floats) -> None:
        self.diagonal = diagonal.copy()

    @abstractmethod
    def add_outer(self, columns: Floats, weights: Floats, sign: int = 1) -> None:
        """M += sign sum_i weights_i column_i column_i'. Short columns cover the first unknowns."""


class Dense(Curvature):
    """M as `matrix` plus `diagonal`."""

    def __init__(self, diagonal: Floats) -> None:
        super().__init__(diagonal)
        self.matrix = np.zeros((len(diagonal), len(diagonal)))

    def add_outer(self, columns: Floats, weights: Floats, sign: int = 1) -> None:
        corner = self.matrix[: len(columns), : len(columns)]
        (np.add if sign > 0 else np.subtract)(corner, gram(columns, weights), out=corner)


class System(Curvature):
    """The whole of M, with G."""

    def blocks(self) -> Sequence[Curvature]:
        """The block of M that belongs to each part of the stack."""
        return [self]

    @abstractmethod
    def factor(self, compliance: Floats) -> None:
        """Prepare for `solve`, once M is complete."""

    @abstractmethod
    def solve(self, force: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        """dx and d_alpha."""


class Tall(Dense, System):
    """Cholesky's factorization of M + G G' / compliance, which has a row per unknown."""

    def __init__(self, diagonal: Floats, gradients: Floats) -> None:
        super().__init__(diagonal)
        self._gradients = gradients

    def factor(self, compliance: Floats) -> None:
        self._weights = 1 / compliance
        self.add_outer(self._gradients, self._weights)
        self._factor = cholesky(self.matrix, self.diagonal)

    def solve(self, force: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        right = force - self._gradients @ (self._weights * offsets)
        dx = dpotrs(self._factor, right, lower=True)[0]
        return dx, self._weights * (dx @ self._gradients + offsets)


class Wide(System):
    """Woodbury's identity: a row per example and per outer product, and never one per feature.

    The last unknown, b, has no curvature to divide by, so it stays as a border of the matrix.
    """

    def __init__(self, diagonal: Floats, gradients: Floats) -> None:
        super().__init__(diagonal)
        self._gradients = gradients
        self._columns: list[Floats] = []
        self._signs: list[Floats] = []

    def add_outer(self, columns: Floats, weights: Floats, sign: int = 1) -> None:
        self._columns.append(columns * np.sqrt(weights))
        self._signs.append(np.full(columns.shape[1], float(sign)))

    def factor(self, compliance: Floats) -> None:
        gradients = self._gradients
        self._basis = np.hstack([gradients[:-1], *self._columns])
        self._inverse = 1 / self.diagonal[:-1]
        own, count = np.concatenate([compliance, *self._signs]), len(compliance)
        matrix = np.zeros((len(own) + 1, len(own) + 1))
        matrix[:-1, :-1] = gram(self._basis.T, self._inverse)
        matrix[-1, :count] = matrix[:count, -1] = -gradients[-1]
        diagonal = _diagonal_of(matrix)[:-1]
        sizes = diagonal + np.abs(own)
        diagonal += own + 1e-15 * np.copysign(sizes, own)

        # The matrix is indefinite, and pivoting needs its rows on one scale.
        self._scales = np.append(sizes**-0.5, np.sqrt(sizes[:count].min()))
        matrix *= np.outer(self._scales, self._scales)
        *self._factor, failed = dgetrf(matrix.T, overwrite_a=True)
        if failed:
            raise FloatingPointError("the Newton system is singular")

    def solve(self, force: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        right = np.append((self._inverse * force[:-1]) @ self._basis, -force[-1])
        right[: len(offsets)] += offsets
        solved = self._scales * dgetrs(*self._factor, self._scales * right)[0]
        dx = np.append(self._inverse * (force[:-1] - self._basis @ solved[:-1]), solved[-1])
        return dx, solved[: len(offsets)]


def cholesky(matrix: Floats, added: Floats | float = 0.0) -> Floats:
    """The lower factor of a matrix, after a vector is added to its diagonal in place."""
    diagonal = _diagonal_of(matrix)
    sizes = np.abs(diagonal + np.abs(added))
    diagonal += added
    # Rounding can cost the matrix its definiteness. Damping the step a little restores it.
    for damping in (1e-16, 1e-15, 1e-14, 1e-12, 1e-9, 1e-5):
        diagonal += damping * sizes
        factor, failed = dpotrf(matrix.T, lower=True, clean=False)
        if not failed:
            return factor  # type: ignore[no-any-return]
    raise FloatingPointError("the Newton system is singular")


def gram(columns: Floats, weights: Floats) -> Floats:
    """sum_i weights_i column_i column_i'."""

    def term(block: slice) -> Floats:
        part = columns[:, block]
        if min(part.shape) < 24:  # BLAS's symmetric product is slow on thin matrices.
            return np.dot(part * weights[block], part.T)  # type: ignore[no-any-return]
        part = part * np.sqrt(weights[block])
        return part @ part.T

    return sum_over_blocks(term, columns.shape)


def _diagonal_of(matrix: Floats) -> Floats:
    """A view that can be written to."""
    return matrix.ravel()[:: len(matrix) + 1]
