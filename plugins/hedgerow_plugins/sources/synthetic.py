"""Generated examples, whose true classes and noise are known."""

from typing import Literal

import numpy as np

from hedgerow import Dataset, DataSource, Floats, InputError, UncertainData, param

MAX_VALUES = 100_000_000


class Synthetic(DataSource):
    """Two equal classes y = +-1, with true points `shift` y + N(0, I), seen through noise.

    Under `uniform` and `beta` noise each cell has its own interval, which reaches a random distance
    of up to `scale` below the true value and another above it. Replicates are drawn in it,
    uniformly or from a beta law whose two shapes are uniform in [0.5, 5]. The mean, bounds and
    spread are estimated from the replicates.

    Under `heteroscedastic` noise each cell is measured once, with a known Gaussian error: its std
    is 5 `scale` with chance 1/4, else 0.2 `scale`. The Bayes rule is the sign of
    sum_j mean_j / (1 + std_j^2), and it errs with chance Phi(-shift sqrt(sum_j 1 / (1 + std_j^2))).
    """

    name = "synthetic"

    noise: Literal["uniform", "beta", "heteroscedastic"] = param("Its law.", default="uniform")
    examples: int = param("How many examples.", default=200, ge=2)
    features: int = param("How many features.", default=10, ge=1)
    shift: float = param("Each class's distance from 0, in every feature.", default=0.45, ge=0)
    scale: float = param("The size of the noise.", default=1.0, ge=0)
    replicates: int | None = param(
        "Per example, for `uniform` and `beta`. Default: 10.", default=None, ge=2
    )

    def validate(self) -> None:
        if self.noise == "heteroscedastic" and self.replicates:
            message = "This belongs to `noise: uniform` or `beta`. Set that, or remove it."
            raise InputError(message, ("replicates",))
        if (count := self.examples * self.features * self._measurements) > MAX_VALUES:
            raise InputError(
                f"This would draw {count:,} values; the limit is {MAX_VALUES:,}. Ask for fewer"
                " examples, features or replicates."
            )

    def load(self, rng: np.random.Generator) -> Dataset:
        labels = np.resize([-1, 1], self.examples)
        points = rng.normal(self.shift * labels[:, None], size=(self.examples, self.features))
        observe = self._with_error_bars if self.noise == "heteroscedastic" else self._replicated
        return Dataset(observe(points, [f"x{j + 1}" for j in range(self.features)], rng), labels)

    @property
    def _measurements(self) -> int:
        return 1 if self.noise == "heteroscedastic" else self.replicates or 10

    def _with_error_bars(
        self, points: Floats, names: list[str], rng: np.random.Generator
    ) -> UncertainData:
        std = self.scale * np.where(rng.random(points.shape) < 0.25, 5.0, 0.2)
        return UncertainData(rng.normal(points, std), std=std, feature_names=names)

    def _replicated(
        self, points: Floats, names: list[str], rng: np.random.Generator
    ) -> UncertainData:
        pair = (2, self.examples, 1, self.features)
        below, above = rng.uniform(0, self.scale, pair)
        # The uniform law is the beta law with both shapes 1.
        alpha, beta = rng.uniform(0.5, 5, pair) if self.noise == "beta" else np.ones(pair)
        positions = rng.beta(alpha, beta, (self.examples, self._measurements, self.features))
        values = points[:, None] - below + positions * (below + above)
        return UncertainData.from_replicates(values, feature_names=names)
