"""Explicit features for a kernel, on which every solver works unchanged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Floats, row_blocks
from hedgerow.plugin.checks import checked
from hedgerow.svm.kernel import Kernel, adapt_kernel

# Directions with a smaller share of the Gram matrix's largest eigenvalue are rounding error.
_RANK_CUT = 1e-11


@dataclass(frozen=True, eq=False)
class Expansion:
    """Functions of x of the form k(x, landmarks) @ coefficients, one for each column."""

    kernel: Kernel
    landmarks: Floats
    coefficients: Floats

    @classmethod
    def nystroem(cls, kernel: Kernel, points: Floats) -> Self:
        """The features k(x, landmarks) K^(-1/2), with K the landmarks' Gram matrix.

        These are the coordinates of the true feature vector's projection on the landmarks' span.
        That loses nothing if all training points are landmarks, and never lengthens a distance.
        """
        kernel = adapt_kernel(kernel, points)
        if len(points) > kernel.landmarks:
            points = np.random.default_rng(0).choice(points, kernel.landmarks, replace=False)
        points = np.array(points, order="C")
        eigenvalues, vectors = np.linalg.eigh(np.concatenate([*_grams(kernel, points, points)]))
        kept = eigenvalues > _RANK_CUT * eigenvalues[-1]
        return cls(kernel, points, vectors[:, kept] / np.sqrt(eigenvalues[kept]))

    def __call__(self, points: Floats, product: Callable[..., Floats] = np.matmul) -> Floats:
        grams = _grams(self.kernel, points, self.landmarks)
        return np.concatenate([product(gram, self.coefficients) for gram in grams])


def _grams(kernel: Kernel, points: Floats, landmarks: Floats) -> Iterator[Floats]:
    """k(points, landmarks) in blocks of rows, so that the whole matrix is never held."""
    for rows in row_blocks(len(points), len(landmarks) // 16):
        block = np.ascontiguousarray(points[rows])
        gram = kernel.gram(block, landmarks)
        yield checked(kernel, "Gram matrix", gram, (len(block), len(landmarks)))
