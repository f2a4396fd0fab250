"""Putting all features on one scale."""

import numpy as np

from hedgerow import Floats, Ints, Transform, UncertainData, Units


class Standardize(Transform):
    """Give each feature's means an average of 0 and a standard deviation of 1.

    Spreads, bounds and replicates follow. A constant feature is only shifted.
    """

    name = "standardize"

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        means = np.where(np.isnan(data.mean).all(axis=0), 0.0, data.mean)
        self.centre_: Floats = np.nanmean(means, axis=0)
        std = np.nanstd(means, axis=0)
        # Rounding leaves a constant such as 0.1 a tiny deviation, which must not be blown up.
        self.scale_: Floats = np.where(std > 1e-13 * np.abs(self.centre_), std, 1.0)

    def apply(self, data: UncertainData) -> UncertainData:
        return data.map_features(shift=-self.centre_, scale=1 / self.scale_)

    def map_units(self, units: Units) -> Units:
        return units.map_features(shift=-self.centre_, scale=1 / self.scale_)

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        return directions / self.scale_
