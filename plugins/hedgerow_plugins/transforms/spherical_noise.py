"""Assumed noise, for data that comes without any."""

import math

import numpy as np

from hedgerow import Floats, InputError, Ints, Transform, UncertainData, Units, param


class SphericalNoise(Transform):
    """Give every exact example the same sphere, as in Bhattacharyya's experiments.

    Each cell's std, and so the radius of the data's own sets, is sqrt(d) r rho. Here r is the least
    range of a feature in the training data, leaving out those that are constant.
    """

    name = "spherical_noise"

    rho: float = param("The noise level.", default=0.1, ge=0)

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        ranges = np.fmax.reduce(data.mean) - np.fmin.reduce(data.mean)
        if not (varying := ranges > 0).any():
            raise InputError("Every feature is constant, so 'spherical_noise' has no scale to use.")
        self.std_ = math.sqrt(data.shape[1]) * float(ranges[varying].min()) * self.rho

    def apply(self, data: UncertainData) -> UncertainData:
        if data.knowledge:
            raise InputError(
                "The transform 'spherical_noise' is for exact data, and would replace this data's"
                " own uncertainty. Remove it, or load the values alone."
            )
        return UncertainData(
            data.mean,
            std=self.std_,
            limits=data.limits,
            feature_names=data.feature_names,
            extras=data.extras,
        )

    def map_units(self, units: Units) -> Units:
        return units

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        return directions
