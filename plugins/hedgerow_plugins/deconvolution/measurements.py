"""What goes into a deconvolution, and what comes out."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow import Bools, Floats, InputError, Ints, NumericTarget, UncertainData

#: How much of each posterior covariance to compute.
SpreadForm = Literal["none", "diagonal", "full"]

_MARGINAL_STEPS = 20
# Tables give correlations to two digits or so.
_ROUNDED_CORRELATION = 0.01


@dataclass(frozen=True, eq=False)
class Measurements:
    """`values` (N, d) are true values plus noise of covariance diag(`variances`_i) + F_i'F_i.

    The `factors` F are (N, r, d). A missing value is 0, with an infinite variance. Where `limits`
    is -1 or +1, the measurement is only known to be below or above the value.
    """

    values: Floats
    variances: Floats
    factors: Floats
    limits: NDArray[np.int8] | None = None

    @classmethod
    def of(cls, data: UncertainData, pooled: Floats | None = None) -> "Measurements":
        """The data's values and noise. `pooled` is as for `Noise.covariance_parts`."""
        noise, missing = data.noise, np.isnan(data.mean)
        variances, factors = noise.covariance_parts(pooled)
        if factors.size:  # Keeps a huge correlated noise from breaking Cholesky.
            variances = variances + 1e-12 * noise.std**2
        values = data.mean
        if data.lean is not None:  # A two-sided error counts by its mean and its variance.
            values = values + noise.shift * (data.limits is None or data.limits == 0)
        if missing.any():
            values, variances = np.where(missing, 0.0, values), np.where(missing, np.inf, variances)
        return cls(values, variances, factors, data.limits)

    @classmethod
    def exact(cls, values: Floats) -> "Measurements":
        return cls(values, np.broadcast_to(0.0, values.shape), values[:, None][:, :0])

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: slice | Ints | NDArray[np.bool_]) -> "Measurements":
        limits = None if self.limits is None else self.limits[rows]
        return Measurements(self.values[rows], self.variances[rows], self.factors[rows], limits)

    def features(self, kept: slice | Ints) -> "Measurements":
        arrays = self.values[:, kept], self.variances[:, kept], self.factors[:, :, kept]
        return Measurements(*arrays, None if self.limits is None else self.limits[:, kept])

    def with_feature(
        self, values: Floats | float, variances: Floats | float, limits: ArrayLike = 0
    ) -> "Measurements":
        """With one more feature at the end, whose noise is independent of the others'."""
        d = self.values.shape[1]
        own = np.zeros(self.values.shape, np.int8) if self.limits is None else self.limits
        return Measurements(
            np.insert(self.values, d, values, axis=1),
            np.insert(self.variances, d, variances, axis=1),
            np.insert(self.factors, d, 0.0, axis=2),
            np.insert(own, d, limits, axis=1) if own.any() or np.any(limits) else None,
        )

    def with_target(self, target: NumericTarget, data: UncertainData) -> "Measurements":
        """With the target at the end. `data` has the same examples and features as these."""
        std, correlations = target.noise.std[:, 0], data.target_correlations
        values = target.values + target.noise.shift[:, 0] * (target.limits == 0)
        seen = self.with_feature(values, std**2, target.limits)
        if correlations is None or not (correlations.any() and std.any()):
            return seen
        gaps = np.isinf(seen.variances)
        covariances = replace(seen, variances=np.where(gaps, 0.0, seen.variances)).covariances()
        sizes = np.sqrt(np.einsum("ijj->ij", covariances))
        scaled = covariances / np.maximum(sizes[:, :, None] * sizes[:, None], 1e-300)
        scaled[:, -1, :-1] = scaled[:, :-1, -1] = correlations * (sizes[:, :-1] * std[:, None] > 0)
        _require_possible(scaled, data)
        factors = square_roots(scaled) * sizes[:, None]
        return replace(seen, variances=np.where(gaps, np.inf, 1e-12 * sizes**2), factors=factors)

    def measured(self) -> Bools:
        """Which cells are neither missing nor limits, (N, d)."""
        present: Bools = np.isfinite(self.variances)
        return present if self.limits is None else present & (self.limits == 0)

    def covariances(self) -> Floats:
        """Each example's noise covariance, (N, d, d), where no value is missing."""
        own = self.variances[:, :, None] * np.eye(self.values.shape[1])
        return own + self.factors.mT @ self.factors

    def noise_times(self, vector: Floats) -> Floats:
        """Each of those covariances times one vector, (N, d)."""
        if not self.factors.size:
            return self.variances * vector
        shared: Floats = np.einsum("ik,ikj->ij", self.factors @ vector, self.factors)
        return self.variances * vector + shared

    def marginal_variances(self) -> Floats:
        """The diagonal of each example's noise covariance, (N, d)."""
        if not self.factors.size:
            return self.variances
        shared: Floats = np.einsum("ikj,ikj->ij", self.factors, self.factors)
        return self.variances + shared

    def standardized(self, centre: Floats, variances: Floats) -> "Measurements":
        """In units where features of this `centre` and these `variances` have 0 and 1."""
        scale = np.sqrt(variances)
        values = (self.values - centre) / scale
        return Measurements(values, self.variances / variances, self.factors / scale, self.limits)

    def feature_moments(self) -> tuple[Floats, Floats]:
        """Each feature's true mean and variance by maximum likelihood, ignoring the other features.

        A variance is kept above its own standard error, so that noise never erases a feature. One
        that the data cannot tell, as for a constant, is 1. These only set the scale for a full fit,
        so a limit counts as a value.
        """
        noise = self.marginal_variances()
        present = np.isfinite(noise)
        highest = self.values.max(axis=0, where=present, initial=-np.inf)
        lowest = self.values.min(axis=0, where=present, initial=np.inf)
        centre, variance = np.where(present.any(axis=0), highest, 0.0), np.ones(len(highest))
        for j in np.flatnonzero(highest > lowest):
            values, errors = self.values[present[:, j], j], noise[present[:, j], j]
            variance[j] = values.var()
            for _ in range(_MARGINAL_STEPS):
                weights = variance[j] / (variance[j] + errors)
                centre[j] = weights @ values / weights.sum()
                information, last = weights @ weights, variance[j]
                excess = weights**2 @ ((values - centre[j]) ** 2 - errors) / information
                variance[j] = max(excess, last * np.sqrt(2 / information))
                if abs(variance[j] - last) < 0.01 * last:
                    break
        return centre, variance


def square_roots(covariances: Floats) -> Floats:
    """For each of N covariances, which may be singular, an F such that it is F'F."""
    variances, axes = np.linalg.eigh(covariances)
    roots: Floats = np.sqrt(np.maximum(variances, 0))[:, :, None] * axes.mT
    return roots


def _require_possible(correlations: Floats, data: UncertainData) -> None:
    """Refuse correlations of the features' and the target's errors that no errors can have."""
    if (impossible := np.linalg.eigvalsh(correlations)[:, 0] < -_ROUNDED_CORRELATION).any():
        own = correlations[impossible.argmax(), -1, :-1]
        names = data.feature_names or [f"x{j}" for j in range(len(own))]
        listed = ", ".join(f"'{names[j]}' ({own[j]:.2g})" for j in np.flatnonzero(own))
        raise InputError(
            f"In {impossible.sum():,} of {len(data):,} examples, the target's error cannot have the"
            f" correlations given, as with {listed}. Correct them, or give the correlations between"
            " those features' errors too."
        )


class Posterior:
    """What is known of N true values after their measurements, to be filled block by block.

    It has `means` (N, d). Of `variances` (N, d) and `covariances` (N, d, d), any that `spread` does
    not ask for is empty.
    """

    def __init__(self, seen: Measurements, spread: SpreadForm) -> None:
        count, d = seen.values.shape
        self.means = np.empty((count, d))
        self.variances = np.empty((count if spread == "diagonal" else 0, d))
        self.covariances = np.empty((count if spread == "full" else 0, d, d))
