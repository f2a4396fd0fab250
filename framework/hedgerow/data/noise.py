"""`Noise`: what is known of each cell's error, in whichever way it was given."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hedgerow.arrays import Bools, Floats, Signs, ratio
from hedgerow.data import split_normal
from hedgerow.data.replicates import Replicates
from hedgerow.data.spread import FactorSpread, Spread

#: How many degrees of freedom the pooled variance has, beside an example's own replicates.
_POOLED_FREEDOM = 4


@dataclass(frozen=True, eq=False, repr=False)
class Noise:
    """The errors of N examples' measured values. Get it from `UncertainData.noise`.

    An error is the measured value less the true one. With replicates it is the error of their mean.
    Otherwise it is Gaussian if a spread is known, or a split normal if that has two sides; or else
    it is uniform between the bounds.
    """

    _values: Floats
    _spread: Spread | None = None
    _bounds: tuple[Floats, Floats] | None = None
    _replicates: Replicates | None = None
    _limits: Signs | None = None
    _unknown: Mapping[str, Bools] = field(default_factory=dict)
    _lean: Floats | None = None

    @property
    def kinds(self) -> frozenset[str]:
        """Which of "gaussian", "two_sided", "bounds", "replicates" and "limits" the errors are."""
        present = {
            "gaussian": self._spread and not self._replicates and self._lean is None,
            "two_sided": self._lean is not None,
            "bounds": self._bounds and not self._replicates,
            "replicates": self._replicates,
            "limits": self._limits is not None and self._limits.any(),
        }
        return frozenset(kind for kind, is_present in present.items() if is_present)

    @cached_property
    def std(self) -> Floats:
        """The standard deviation of each cell's error, (N, d). It is 0 for an exact value."""
        if self._replicates:
            return self._stated / np.sqrt(self._counts)
        if self._bounds and not self._spread:
            lower, upper = self._bounds
            return (upper - lower) / math.sqrt(12)
        return self._stated if self._lean is None else self._stated * split_normal.std(self._lean)

    @property
    def shift(self) -> Floats:
        """How far the true value is above the measured one on average, (N, d); 0 if symmetric."""
        if self._lean is None:
            return np.broadcast_to(0.0, self._values.shape)
        return self._stated * split_normal.mean(self._lean)

    @property
    def minus(self) -> Floats:
        """The error bar below each value, (N, d). It is `std` unless the error has two sides."""
        return self.std if self._lean is None else self._stated * (1 - self._lean)

    @property
    def plus(self) -> Floats:
        """The error bar above each value, (N, d). It is `std` unless the error has two sides."""
        return self.std if self._lean is None else self._stated * (1 + self._lean)

    def levels(self) -> Floats:
        """Return each example's mean error bar, (N,), in units of each feature's spread.

        A missing value counts as 1, since it is known as well as the feature's spread allows.
        """
        missing = np.isnan(self._values)
        values = np.ma.masked_array(self._values, missing)
        scales = (values - values.min(axis=0)).std(axis=0).filled(0.0)  # Exactly 0 for a constant.
        levels: Floats = np.where(missing, 1.0, ratio(self.std, scales)).mean(axis=1)
        return levels

    def unbounded(self) -> dict[str, Bools]:
        """Find the examples with an error of unknown extent, about which nothing is guaranteed.

        Returns
        -------
        A mask of shape (N,) for each reason that applies to any example.
        """
        cells: list[tuple[str, Bools | Signs | None]] = [
            ("single replicate", self._replicates.present() == 1 if self._replicates else None),
            ("limits", self._limits),
            ("missing values", np.isnan(self._values)),
            *self._unknown.items(),
        ]
        rows: dict[str, Bools] = {}
        for reason, found in cells:
            if found is not None and found.any():
                rows[reason] = np.logical_or(rows.get(reason, False), found.any(axis=1))
        return rows

    def pooled_variances(self) -> Floats:
        """Return each feature's variance between one example's replicates, (d,); 0 without any."""
        if not self._replicates:
            return np.zeros(self._values.shape[1])
        freedom = self._counts - 1
        return ratio((freedom * self._stated**2).sum(axis=0), freedom.sum(axis=0))

    def covariance_parts(self, pooled: Floats | None = None) -> tuple[Floats, Floats]:
        """Write the covariance of each example's error as diag(variances_i) + F_i'F_i.

        The covariance of a few replicates is singular, which would mean exact in most directions.
        So it is blended with the pooled variances.

        Parameters
        ----------
        pooled : (d,), the `pooled_variances` of the training data. Default: those of this data.

        Returns
        -------
        The variances, (N, d), and the factors F, (N, r, d). Independent errors have r = 0.
        """
        count, d = self._values.shape
        if not isinstance(self._spread, FactorSpread):
            return self.std**2, np.zeros((count, 0, d))
        factors = np.broadcast_to(self._spread.factors, (count, *self._spread.factors.shape[1:]))
        if self._lean is not None:
            factors = factors * split_normal.std(self._lean)[:, None, :]
        if not self._replicates:
            return np.zeros((count, d)), factors
        pooled = self.pooled_variances() if pooled is None else pooled
        borrowed, counts = _POOLED_FREEDOM * (pooled > 0), self._counts
        divisor = np.maximum(counts - 1 + borrowed, 1) * counts
        return borrowed * pooled / divisor, factors * np.sqrt((counts - 1) / divisor)[:, None, :]

    def draw(self, rng: np.random.Generator, std: Floats | None = None) -> Floats:
        """Draw a fresh error for every cell. That of a limit is 0.

        Parameters
        ----------
        rng : the source of randomness.
        std : (N, d). Draw independent errors with these standard deviations, in place of the
            examples' own. Each is as lopsided as its cell, and so has a mean of `-shift`, to scale.

        Returns
        -------
        The errors, (N, d), to add to the values.
        """
        if std is None and self._bounds and not self._spread:
            lower, upper = self._bounds
            errors = self._values - lower - rng.random(lower.shape) * (upper - lower)
        else:
            units = self._normals(rng, correlated=std is None)
            if self._lean is not None:
                units = split_normal.from_normal(units, -self._lean) / split_normal.std(self._lean)
            errors = (self.std if std is None else std) * units
        return errors if self._limits is None else np.where(self._limits, 0.0, errors)

    def _normals(self, rng: np.random.Generator, correlated: bool) -> Floats:
        """A standard normal for each cell."""
        if not (correlated and isinstance(self._spread, FactorSpread)):
            return rng.standard_normal(self._values.shape)
        factors = self._spread.factors
        mixed = rng.standard_normal((len(self._values), 1, factors.shape[1])) @ factors
        return ratio(mixed[:, 0], self._stated)

    @cached_property
    def _stated(self) -> Floats:
        """The spread's standard deviations; for replicates, those of one measurement."""
        std = self._spread.diagonal().std if self._spread else 0.0
        return np.broadcast_to(std, self._values.shape)

    @cached_property
    def _counts(self) -> Floats:
        """How many measurements each value is the mean of."""
        return np.maximum(self._replicates.present() if self._replicates else np.ones((1, 1)), 1)
