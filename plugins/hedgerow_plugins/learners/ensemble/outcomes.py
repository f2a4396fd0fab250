"""How a target becomes what a model is trained on, and the model's outputs a prediction."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from hedgerow import ClassTarget, Floats, NumericTarget, State, UncertainData
from hedgerow_plugins.learners.ensemble.likelihoods import Classes, Gaussians, Likelihood, Reals
from hedgerow_plugins.learners.ensemble.noise import Features
from hedgerow_plugins.learners.ensemble.trend import Trend, is_straight
from hedgerow_plugins.transforms import RobustScale


class Outcome(State, ABC):
    """A likelihood, with the way from its units back to the user's."""

    likelihood: Likelihood

    @abstractmethod
    def summary(self, outputs: Reals, features: Features) -> Floats:
        """As the likelihood's, with quantiles in the target's own units."""


class ClassOutcome(Outcome):
    @classmethod
    def fit(cls, target: ClassTarget, blocks: list[Features]) -> tuple[Self, Reals]:
        """The outcome, and the encoded targets of all the blocks' rows."""
        likelihood, truth = Classes.fit(target)
        return cls(likelihood), np.tile(truth, len(blocks))

    def summary(self, outputs: Reals, features: Features) -> Floats:
        return self.likelihood.summary(outputs)


class NumericOutcome(Outcome):
    """The number is `centre` + `scale` f(trend(x) + `spread` r), and the model learns r.

    Where the target is close to linear in the features, the trend is that line. Elsewhere a line
    would only blur the peaks of r.

    Attributes
    ----------
    compressed : whether f is sinh, for a target with heavy tails and no trend. Otherwise f(y) = y.
    """

    centre: float
    scale: float
    compressed: bool
    trend: Trend
    spread: float

    @classmethod
    def fit(
        cls,
        target: NumericTarget,
        completed: Floats,
        blocks: list[Features],
        *,
        shape: type[Gaussians],
        components: int,
        linear: bool = False,
    ) -> tuple[Self, Reals]:
        """The outcome, and the encoded targets of all the blocks' rows.

        `completed` has a likely value in place of each limit. `linear` forces a trend.
        """
        x, weights = blocks[0].uncompressed, target.weights
        numbers = UncertainData(completed[:, None], std=target.std[:, None])
        scaler = RobustScale().fit(numbers)
        linear = linear or is_straight(x, completed, weights)
        scaler.compressed_ &= not linear
        scaled = scaler.apply(numbers)
        y, errors = scaled.mean[:, 0], scaled.std[:, 0]

        trend, real = Trend.fit(x, y, weights) if linear else (Trend(np.zeros(x.shape[1]), 0.0), y)
        spread = max(1.25 * target.mean(np.abs(real)), 1e-9)
        likelihood = shape.fit(real / spread, weights, components)
        given = real + (scaler.apply(UncertainData(target.values[:, None])).mean[:, 0] - y)
        residuals = [given + (trend.at(x) - trend.at(own.uncompressed)) for own in blocks]
        errors, limits = np.tile([errors / spread, target.limits], len(blocks))
        truth = likelihood.encode(np.concatenate(residuals) / spread, errors, limits)
        units = float(scaler.centre_[0]), float(scaler.scale_[0]), bool(scaler.compressed_[0])
        return cls(likelihood, *units, trend, spread), truth

    def summary(self, outputs: Reals, features: Features) -> Floats:
        y = self.trend.at(features.uncompressed) + self.spread * self.likelihood.summary(outputs)
        return self.centre + self.scale * (np.sinh(y.clip(-50, 50)) if self.compressed else y)
