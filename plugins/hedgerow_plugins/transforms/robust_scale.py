"""Putting features with heavy tails on one scale."""

from typing import Any

import numpy as np

from hedgerow import (
    FactorSpread,
    Floats,
    Ints,
    NotAvailableError,
    Transform,
    UncertainData,
    Units,
    param,
)
from hedgerow_plugins.transforms.replicates import with_replicates


class RobustScale(Transform):
    """Scale each feature by its median and half its 16-84% range, and compress heavy tails.

    A feature whose scaled values still spread widely becomes asinh(x), which is x near the median
    and a logarithm far from it. Its error s becomes (asinh(x + s) - asinh(x - s)) / 2, and keeps
    its correlations. Bounds, limits, replicates and the ends of a two-sided error are mapped like
    values.
    """

    name = "robust_scale"

    compress_above: float = param(
        "Compress a feature whose scaled values have a standard deviation above this.",
        default=2.0,
        ge=0,
    )

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        means = np.where(np.isnan(data.mean).all(axis=0), 0.0, data.mean)
        low, self.centre_, high = np.nanpercentile(means, [16, 50, 84], axis=0)
        std, half_range = np.nanstd(means, axis=0), (high - low) / 2
        # A feature that mostly has one value has no such range. A constant is only shifted.
        rounding = 1e-13 * np.abs(self.centre_)
        self.scale_: Floats = np.select(
            [half_range > rounding, std > rounding], [half_range, std], 1
        )
        self.compressed_ = std / self.scale_ > self.compress_above

    def apply(self, data: UncertainData) -> UncertainData:
        data = data.map_features(shift=-self.centre_, scale=1 / self.scale_)
        if not self.compressed_.any():
            return data
        if data.replicates:
            return with_replicates(data, self._compress(data.replicates.values), data.feature_names)
        unchanged = "feature_names", "extras", "limits", "target_correlations"
        fields: dict[str, Any] = {name: getattr(data, name) for name in unchanged}
        if data.lower is not None and data.upper is not None:
            fields |= {"lower": self._compress(data.lower), "upper": self._compress(data.upper)}
        fields |= self._compress_spread(data)
        return UncertainData(self._compress(data.mean), **fields)

    def map_units(self, units: Units) -> Units:
        if self.compressed_.any():
            raise NotAvailableError(
                f"`robust_scale` compresses '{units.names[self.compressed_.argmax()]}', so its"
                " effect is no slope in its units. Use `standardize`, or `derive` its logarithm."
            )
        return units.map_features(shift=-self.centre_, scale=1 / self.scale_)

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        if self.compressed_.any():
            raise NotAvailableError(
                "Sets cannot pass through `robust_scale` where it compresses a feature. Move it to"
                " the top-level `prepare`, or use the learner `certified`."
            )
        return directions / self.scale_

    def _compress(self, values: Floats) -> Floats:
        return np.arcsinh(values, out=values.copy(), where=self.compressed_)

    def _compress_spread(self, data: UncertainData) -> dict[str, Floats]:
        if not data.spread:
            return {}
        mean, std = np.nan_to_num(data.mean), data.std
        if data.lean is not None:
            ends = np.array([mean - data.noise.minus, mean + data.noise.plus])
            minus, plus = np.abs(self._compress(ends) - self._compress(mean))
            sides = {"minus": minus, "plus": plus}
            if isinstance(data.spread, FactorSpread):
                return sides | {"covariance": data.covariance}  # It gives only the correlations.
            return sides
        width = np.abs(self._compress(mean + std) - self._compress(mean - std))
        new = np.where(self.compressed_, width / 2, std)
        if not isinstance(data.spread, FactorSpread):
            return {"std": new}
        ratios = np.divide(new, std, out=np.zeros(data.shape), where=std > 0)
        return {"covariance": data.covariance * ratios[:, :, None] * ratios[:, None, :]}
