"""Ellipsoids around the mean, shaped by the covariance. The models differ in the radius."""

from abc import abstractmethod

import numpy as np

from hedgerow import (
    Ellipsoids,
    Floats,
    InputError,
    Sets,
    TwoSidedEllipsoids,
    UncertainData,
    UncertaintyModel,
    param,
)


class _Ellipsoidal(UncertaintyModel):
    needs = ("spread",)

    diagonal: bool = param("Use the variances alone, without the correlations.", default=False)

    @abstractmethod
    def radii(self, data: UncertainData) -> Floats: ...

    def two_sided(self, data: UncertainData) -> tuple[Floats, Floats, Floats]:
        """For two-sided errors: the sets' centres, and their unit sizes below and above."""
        return data.mean, data.noise.minus, data.noise.plus

    def sets(self, data: UncertainData) -> Sets:
        assert data.spread is not None
        spread = data.spread.diagonal() if self.diagonal else data.spread
        if data.lean is None:
            return Ellipsoids(data.mean, spread, self.radii(data))
        return TwoSidedEllipsoids(*self.two_sided(data), self.radii(data)).correlated(spread)


def _within(data: UncertainData, value: float | str, low: float, high: float) -> Floats:
    """One value per example. Unlike a number, a column has not been checked for its range."""
    values = data.per_example(value)
    if (outside := (values < low) | (values >= high)).any():
        raise InputError(
            f"The column '{value}' is {values[outside][0]:g} at row {outside.argmax()}. Keep it"
            f" in the range [{low:g}, {high:g})."
        )
    return values


class Ellipsoid(_Ellipsoidal):
    """All points within `radius` standard deviations of the mean: Bhattacharyya's (2)."""

    name = "ellipsoid"
    risk = "gaussian"
    narrower = "a smaller `radius`"

    radius: float | str = param(
        "In standard deviations; or the name of an extra column.", default=1.0, ge=0
    )

    def radii(self, data: UncertainData) -> Floats:
        return _within(data, self.radius, 0, np.inf)


class Gaussian(_Ellipsoidal):
    """Each margin holds with this confidence under Gaussian noise: Bhattacharyya's (7).

    The radius is Phi^-1(confidence).
    """

    name = "gaussian"
    risk = "gaussian"
    narrower = "a smaller `confidence`"

    confidence: float | str = param(
        "The chance that a margin holds; or the name of an extra column.", default=0.9, ge=0.5, lt=1
    )

    def radii(self, data: UncertainData) -> Floats:
        from scipy.special import ndtri

        radii: Floats = ndtri(_within(data, self.confidence, 0.5, 1))
        return radii

    def two_sided(self, data: UncertainData) -> tuple[Floats, Floats, Floats]:
        """Errors that lean one way add up, so sets around the measured values would fall short."""
        noise = data.noise
        minus, plus = np.maximum(noise.minus, noise.std), np.maximum(noise.plus, noise.std)
        return data.mean + noise.shift, minus, plus


class Chebyshev(_Ellipsoidal):
    """Each margin holds with this confidence under any noise of that spread: Bhattacharyya's (9).

    The radius is sqrt(confidence / (1 - confidence)).
    """

    name = "chebyshev"
    risk = "chebyshev"
    narrower = "a smaller `confidence`"

    confidence: float | str = param(
        "The least chance that a margin holds; or the name of an extra column.",
        default=0.9,
        ge=0,
        lt=1,
    )

    def radii(self, data: UncertainData) -> Floats:
        confidence = _within(data, self.confidence, 0, 1)
        return np.sqrt(confidence / (1 - confidence))

    def two_sided(self, data: UncertainData) -> tuple[Floats, Floats, Floats]:
        """The bound takes the mean and the variance, whatever the law."""
        return data.mean + data.noise.shift, data.noise.std, data.noise.std
