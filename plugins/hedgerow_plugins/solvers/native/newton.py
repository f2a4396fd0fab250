"""The linear system of one interior-point step, in the unknowns x and the duals alpha:

    M dx + G d_alpha = force
    G' dx - compliance d_alpha = -offsets

Column i of G is the gradient of example i's constraint, and M is the curvature of everything else.
Tall data eliminates d_alpha, and wide data dx.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetrs, dpotrf, dpotrs

from hedgerow import Floats

_CELLS_PER_BLOCK = 1 << 15


def blocks(height: int, count: int) -> Iterator[slice]:
    """Slices of the columns, each small enough for its temporaries to stay in cache."""
    step = max(_CELLS_PER_BLOCK // height, 4 * min(height, 256))
    return (slice(start, start + step) for start in range(0, count, step))


class System(ABC):
    """M is built up by adding to `diagonal` and by `add_outer`."""

    def __init__(self, diagonal: Floats) -> None:
        self.diagonal = diagonal.copy()

    @abstractmethod
    def add_outer(self, columns: Floats, sign: float = 1.0) -> None:
        """M += sign columns columns', on the leading unknowns if the columns are short."""

    @abstractmethod
    def factor(self, gradients: Floats, compliance: Floats) -> None: ...

    @abstractmethod
    def solve(self, force: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        """dx and d_alpha."""


class Tall(System):
    """Cholesky's factorization of M + G G' / compliance, which has a row per unknown."""

    def __init__(self, diagonal: Floats) -> None:
        super().__init__(diagonal)
        self._matrix = np.zeros((len(diagonal), len(diagonal)))

    def add_outer(self, columns: Floats, sign: float = 1.0) -> None:
        corner = self._matrix[: len(columns), : len(columns)]
        (np.add if sign > 0 else np.subtract)(corner, columns @ columns.T, out=corner)

    def factor(self, gradients: Floats, compliance: Floats) -> None:
        self._gradients, self._weights = gradients, 1 / compliance
        roots = np.sqrt(self._weights)
        for block in blocks(*gradients.shape):
            self.add_outer(gradients[:, block] * roots[block])
        diagonal = np.einsum("ii->i", self._matrix)
        diagonal += self.diagonal
        # Rounding can cost the matrix its definiteness; a slightly shorter step restores it.
        for damping in (1e-15, 1e-13, 1e-11, 1e-8, 1e-4):
            diagonal += damping * (np.abs(diagonal) + self.diagonal)
            self._factor, failed = dpotrf(self._matrix.T, lower=True, clean=False)
            if not failed:
                return
        raise FloatingPointError("the Newton system is singular")

    def solve(self, force: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        right = force - self._gradients @ (self._weights * offsets)
        dx = dpotrs(self._factor, right, lower=True)[0]
        return dx, self._weights * (dx @ self._gradients + offsets)


class Wide(System):
    """Woodbury's identity: a row per example and per outer product, and never one per feature.

    The last unknown, b, has no curvature to divide by, so it stays as a border of the matrix.
    """

    def __init__(self, diagonal: Floats) -> None:
        super().__init__(diagonal)
        self._columns: list[Floats] = []
        self._signs: list[Floats] = []

    def add_outer(self, columns: Floats, sign: float = 1.0) -> None:
        self._columns.append(columns)
        self._signs.append(np.full(columns.shape[1], sign))

    def factor(self, gradients: Floats, compliance: Floats) -> None:
        self._roots = self.diagonal[:-1] ** -0.5
        self._basis = np.hstack([gradients[:-1], *self._columns])
        self._basis *= self._roots[:, None]
        size, count = self._basis.shape[1], len(compliance)
        matrix = np.zeros((size + 1, size + 1))
        matrix[:-1, :-1] = self._basis.T @ self._basis
        matrix[-1, :count] = matrix[:count, -1] = -gradients[-1]
        diagonal = np.einsum("ii->i", matrix)[:-1]
        sizes = diagonal + np.abs(added := np.concatenate([compliance, *self._signs]))
        diagonal += added + 1e-15 * sizes * np.sign(added)
        self._scales = np.append(sizes**-0.5, np.sqrt(sizes[:count].min()))
        matrix *= self._scales
        matrix *= self._scales[:, None]
        *self._factor, failed = dgetrf(matrix.T, overwrite_a=True)
        if failed:
            raise FloatingPointError("the Newton system is singular")

    def solve(self, force: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        scaled = self._roots * force[:-1]
        right = np.append(scaled @ self._basis, -force[-1])
        right[: len(offsets)] += offsets
        solved = self._scales * dgetrs(*self._factor, self._scales * right)[0]
        dx = np.append(self._roots * (scaled - self._basis @ solved[:-1]), solved[-1])
        return dx, solved[: len(offsets)]
