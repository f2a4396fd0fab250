"""How a target becomes what a model is trained on, and the model's outputs a prediction."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from hedgerow import ClassTarget, Floats, NumericTarget, UncertainData
from hedgerow_plugins.learners.ensemble.likelihoods import Classes, Gaussians, Likelihood, Reals
from hedgerow_plugins.learners.ensemble.noise import Features
from hedgerow_plugins.learners.ensemble.state import Part
from hedgerow_plugins.learners.ensemble.trend import Trend
from hedgerow_plugins.transforms import RobustScale


class Outcome(Part, ABC):
    """A likelihood, with the way from its units back to the user's."""

    likelihood: Likelihood

    @abstractmethod
    def summary(self, outputs: Reals, features: Features) -> Floats:
        """Log probabilities, or quantiles in the target's own units, (S, N)."""


class ClassOutcome(Outcome):
    @classmethod
    def fit(cls, target: ClassTarget, blocks: list[Features]) -> tuple[Self, Reals]:
        """The outcome, and the encoded targets of all the blocks' rows."""
        likelihood = Classes.fit(target.values, target.weights, len(target.classes))
        values = np.tile(target.values, len(blocks))
        return cls(likelihood), likelihood.encode(values, np.zeros(len(values)))

    def summary(self, outputs: Reals, features: Features) -> Floats:
        return self.likelihood.summary(outputs)


class NumericOutcome(Outcome):
    """The number is `centre` + `scale` f(trend(x) + `spread` r), and the model learns r.

    Attributes
    ----------
    compressed : whether the target has heavy tails, so that f is sinh. Otherwise f does nothing.
    straight : whether the trend is straight in the user's units, with no compression on any side.
    """

    centre: float
    scale: float
    compressed: bool
    straight: bool
    trend: Trend
    spread: float

    @classmethod
    def fit(
        cls,
        target: NumericTarget,
        blocks: list[Features],
        *,
        shape: type[Gaussians],
        components: int,
        trend: bool = False,
        straight: bool = False,
    ) -> tuple[Self, Reals]:
        """The outcome, and the encoded targets of all the blocks' rows."""
        numbers = UncertainData(target.values[:, None], std=target.std[:, None])
        scaler = (RobustScale(compress_above=1e300) if straight else RobustScale()).fit(numbers)
        scaled = scaler.apply(numbers)
        y, errors = scaled.mean[:, 0], scaled.std[:, 0]
        xs = [block.uncompressed if straight else block.denoised for block in blocks]
        line, pull = Trend.fit(xs[0] * trend, y, target.weights)
        residuals = np.array([y + pull - line.at(x) for x in xs])
        spread = max(1.25 * float(np.abs(residuals[0]) @ target.weights) / len(y), 1e-9)
        likelihood = shape.fit(residuals[0] / spread, target.weights, components)
        truth = likelihood.encode(residuals.ravel() / spread, np.tile(errors / spread, len(xs)))
        units = float(scaler.centre_[0]), float(scaler.scale_[0]), bool(scaler.compressed_[0])
        return cls(likelihood, *units, straight, line, spread), truth

    def summary(self, outputs: Reals, features: Features) -> Floats:
        line = self.trend.at(features.uncompressed if self.straight else features.denoised)
        y = line + self.spread * self.likelihood.summary(outputs)
        return self.centre + self.scale * (np.sinh(y.clip(-50, 50)) if self.compressed else y)
