"""Explicit features for a kernel, on which every solver works unchanged."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.svm.boundary import Expansion
from hedgerow.svm.kernel import Kernel, adapt_kernel, gram_blocks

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
        eigenvalues, vectors = np.linalg.eigh(
            np.concatenate([*gram_blocks(kernel, points, points)])
        )
        kept = eigenvalues > _RANK_CUT * eigenvalues[-1]
        return cls(kernel, points, vectors[:, kept] / np.sqrt(eigenvalues[kept]))

    def __call__(self, points: Floats) -> Floats:
        grams = gram_blocks(self.kernel, points, self.landmarks)
        return np.concatenate([gram @ self.whitening for gram in grams])

    def expansion(self, w: Floats) -> Expansion:
        """The hyperplanes `w` of feature space, as sums over the landmarks."""
        return Expansion(self.kernel, self.landmarks, self.whitening @ w.T)
