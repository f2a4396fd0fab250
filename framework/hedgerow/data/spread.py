"""The covariance S_i of each example, stored at its own size.

An axis of length 1 is shared: by all examples if it is the first, by all features if the last.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from hedgerow.arrays import Floats, Ints, Rows, row_dots


class Spread(ABC):
    """A batch of covariances."""

    @abstractmethod
    def times(self, directions: Floats) -> Floats:
        """Multiply each covariance by a direction.

        Parameters
        ----------
        directions : (N, d), a direction g_i for each example.

        Returns
        -------
        S_i g_i, of shape (N, d).
        """

    @abstractmethod
    def variance_along(self, directions: Floats) -> Floats:
        """Compute each example's variance along a direction.

        Parameters
        ----------
        directions : (N, d), a direction g_i for each example.

        Returns
        -------
        g_i' S_i g_i, of shape (N,).
        """

    @abstractmethod
    def diagonal(self) -> "AxisSpread":
        """The same variances without the correlations."""

    @abstractmethod
    def as_factors(self, n_features: int) -> Floats:
        """Factor the covariances.

        Parameters
        ----------
        n_features : d, which spheres do not know.

        Returns
        -------
        F of shape (N or 1, k, d), with S_i = F_i' F_i.
        """

    @abstractmethod
    def largest_std(self) -> Floats:
        """The root of each S_i's largest eigenvalue, of shape (N or 1,)."""

    @abstractmethod
    def take(self, rows: Rows) -> "Spread":
        """Select examples.

        Parameters
        ----------
        rows : indices, a mask or a slice.

        Returns
        -------
        Their covariances.
        """

    @abstractmethod
    def map_features(self, keep: Ints | slice, scale: Floats) -> "Spread":
        """Select and rescale features.

        Parameters
        ----------
        keep : the indices of the features to keep, or a slice.
        scale : a factor for each of those.

        Returns
        -------
        The covariances of `x[keep] * scale`.
        """


@dataclass(frozen=True, eq=False)
class AxisSpread(Spread):
    """Independent errors: the covariance of example i is S_i = diag(std_i^2).

    Parameters
    ----------
    std : (N or 1, d or 1). One column makes spheres.
    """

    std: Floats

    def times(self, directions: Floats) -> Floats:
        return self.std**2 * directions

    def variance_along(self, directions: Floats) -> Floats:
        scaled = self.std * directions
        return row_dots(scaled, scaled)

    def diagonal(self) -> "AxisSpread":
        return self

    def as_factors(self, n_features: int) -> Floats:
        return self.std[:, None, :] * np.eye(n_features)

    def largest_std(self) -> Floats:
        largest: Floats = self.std.max(axis=1)
        return largest

    def take(self, rows: Rows) -> "AxisSpread":
        return self if len(self.std) == 1 else AxisSpread(self.std[rows])

    def map_features(self, keep: Ints | slice, scale: Floats) -> "AxisSpread":
        kept = self.std if self.std.shape[1] == 1 else self.std[:, keep]
        return AxisSpread(kept * scale).compact()

    def compact(self) -> "AxisSpread":
        """The same spread, with each axis along which it does not vary cut to length 1."""
        std = self.std
        if (std[:1] == std[:1, :1]).all() and (std == std[:, :1]).all():
            std = std[:, :1]
        if (std[-1:] == std[:1]).all() and (std == std[:1]).all():
            std = std[:1]
        return AxisSpread(std)


@dataclass(frozen=True, eq=False)
class FactorSpread(Spread):
    """Correlated errors: the covariance of example i is S_i = F_i' F_i, and may be singular.

    Parameters
    ----------
    factors : (N or 1, k, d).
    """

    factors: Floats

    def _project(self, directions: Floats) -> Floats:
        return (self.factors @ directions[:, :, None])[:, :, 0]

    def times(self, directions: Floats) -> Floats:
        return (self._project(directions)[:, None, :] @ self.factors)[:, 0, :]

    def variance_along(self, directions: Floats) -> Floats:
        projected = self._project(directions)
        return row_dots(projected, projected)

    def diagonal(self) -> AxisSpread:
        return AxisSpread(np.sqrt(np.einsum("ikj,ikj->ij", self.factors, self.factors)))

    def as_factors(self, n_features: int) -> Floats:
        return self.factors

    def largest_std(self) -> Floats:
        largest: Floats = np.linalg.norm(self.factors, ord=2, axis=(1, 2))
        return largest

    def take(self, rows: Rows) -> "FactorSpread":
        return self if len(self.factors) == 1 else FactorSpread(self.factors[rows])

    def map_features(self, keep: Ints | slice, scale: Floats) -> "FactorSpread":
        return FactorSpread(self.factors[:, :, keep] * scale)
