"""Explicit features for a kernel, on which every solver works unchanged."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Floats, row_blocks
from hedgerow.plugin.base import checked
from hedgerow.plugin.calls import adapt_kernel
from hedgerow.plugin.kinds import Kernel

# Directions with a smaller share of the Gram matrix's largest eigenvalue are rounding error.
_RANK_CUT = 1e-11


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """phi(x) = k(x, landmarks) K^(-1/2), with K the landmarks' Gram matrix (Nystroem's method).

    These are the coordinates of the true feature vector's projection on the landmarks' span. The
    projection loses nothing if all training points are landmarks, and never lengthens a distance.
    """

    kernel: Kernel
    landmarks: Floats
    whitening: Floats

    @classmethod
    def fit(cls, kernel: Kernel, points: Floats) -> Self:
        kernel = adapt_kernel(kernel, points)
        if len(points) > kernel.landmarks:
            points = np.random.default_rng(0).choice(points, kernel.landmarks, replace=False)
        points = np.array(points, order="C")
        eigenvalues, vectors = np.linalg.eigh(np.concatenate([*_grams(kernel, points, points)]))
        kept = eigenvalues > _RANK_CUT * eigenvalues[-1]
        return cls(kernel, points, vectors[:, kept] / np.sqrt(eigenvalues[kept]))

    def __call__(self, points: Floats) -> Floats:
        grams = _grams(self.kernel, points, self.landmarks)
        return np.concatenate([gram @ self.whitening for gram in grams])


def expand(kernel: Kernel, points: Floats, landmarks: Floats, coefficients: Floats) -> Floats:
    """k(points, landmarks) @ coefficients, with a row rounded in the same way in any batch."""
    columns, grams = np.ascontiguousarray(coefficients.T), _grams(kernel, points, landmarks)
    return np.concatenate([np.einsum("ij,kj->ik", gram, columns) for gram in grams])


def _grams(kernel: Kernel, points: Floats, landmarks: Floats) -> Iterator[Floats]:
    """k(points, landmarks) in blocks of rows, so that the whole matrix is never held."""
    for rows in row_blocks(len(points), len(landmarks) // 16):
        block = np.ascontiguousarray(points[rows])
        gram = kernel.gram(block, landmarks)
        yield checked(kernel, "Gram matrix", gram, (len(block), len(landmarks)))


def feature_radii(kernel: Kernel, radii: Floats) -> Floats:
    """The radii of spheres in feature space that hold the images of sets with these radii."""
    if not radii.any():
        return radii
    return checked(kernel, "feature distances", kernel.feature_distance(radii), radii.shape)
