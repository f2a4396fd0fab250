"""Explicit features for a kernel, on which every solver works unchanged."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Floats, row_blocks
from hedgerow.plugin.base import checked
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
        kernel = kernel.adapted(points)
        if len(points) > kernel.landmarks:
            points = np.random.default_rng(0).choice(points, kernel.landmarks, replace=False)
        gram = checked(kernel, "Gram matrix", kernel.gram(points, points), (len(points),) * 2)
        eigenvalues, vectors = np.linalg.eigh(gram)
        kept = eigenvalues > _RANK_CUT * eigenvalues[-1]
        return cls(kernel, points.copy(), vectors[:, kept] / np.sqrt(eigenvalues[kept]))

    def __call__(self, points: Floats) -> Floats:
        return expand(self.kernel, points, self.landmarks, self.whitening)


def expand(kernel: Kernel, points: Floats, landmarks: Floats, coefficients: Floats) -> Floats:
    """k(points, landmarks) @ coefficients, without holding the whole Gram matrix."""
    blocks = row_blocks(len(points), len(landmarks) // 16)
    return np.concatenate([kernel.gram(points[rows], landmarks) @ coefficients for rows in blocks])


def feature_radii(kernel: Kernel, radii: Floats) -> Floats:
    """The radii of spheres in feature space that hold the images of sets with these radii."""
    if not radii.any():
        return radii
    return checked(kernel, "feature distances", kernel.feature_distance(radii), radii.shape)
