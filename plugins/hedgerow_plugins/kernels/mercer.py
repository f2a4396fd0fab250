"""The usual Mercer kernels, with the parameters of scikit-learn's `SVC`."""

from dataclasses import replace
from typing import Self

import numpy as np

from hedgerow import Floats, Kernel, param


class Linear(Kernel):
    """k(x, x') = x'x: the same as no kernel, unless there is a `feature_radius`."""

    name = "linear"
    linear = True

    def gram(self, a: Floats, b: Floats) -> Floats:
        return a @ b.T

    def feature_distance(self, distances: Floats) -> Floats:
        return distances


class _Scaled(Kernel):
    gamma: float | None = param(
        "The scale. Default: 1 / (features x variance of the training values).", default=None, gt=0
    )

    def adapted(self, points: Floats) -> Self:
        return replace(self, gamma=self.gamma or float(1 / (points.shape[1] * points.var() or 1)))

    @property
    def _gamma(self) -> float:
        assert self.gamma is not None, "`adapted` comes first"
        return self.gamma


class RBF(_Scaled):
    """k(x, x') = exp(-gamma |x - x'|^2).

    A set within distance r of its centre maps into a sphere of radius
    sqrt(2 - 2 exp(-gamma r^2)).
    """

    name = "rbf"

    def gram(self, a: Floats, b: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        gram: Floats = np.exp(-self._gamma * cdist(a, b, "sqeuclidean"))
        return gram

    def feature_distance(self, distances: Floats) -> Floats:
        mapped: Floats = np.sqrt(-2 * np.expm1(-self._gamma * distances**2))
        return mapped


class Polynomial(_Scaled):
    """k(x, x') = (gamma x'x + coef0)^degree. It maps points and replicates, but not sets."""

    name = "polynomial"

    degree: int = param("The power.", default=3, ge=1)
    coef0: float = param("The constant, which brings in the lower powers.", default=1.0, ge=0)

    def gram(self, a: Floats, b: Floats) -> Floats:
        # Unlike BLAS, this rounds a row in the same way whatever batch it comes in.
        products: Floats = np.einsum("ij,kj->ik", a, b)
        return (self._gamma * products + self.coef0) ** self.degree
