"""Keeping the features that best tell the classes apart."""

import numpy as np

from hedgerow import Floats, InputError, Ints, Transform, UncertainData, Units, param


class Select(Transform):
    """Keep the features of highest Fisher score, in their order, with their uncertainty.

    The score is the variance of a feature's means between the classes over that within them. A
    missing value counts as the feature's average, so a feature that is seldom measured scores low.
    """

    name = "select"

    keep: int = param("How many features; all of them, if there are no more.", ge=1)

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        if labels is None:
            raise InputError("The transform 'select' needs the labels. Call `fit(X, y)`.")
        ranking = np.argsort(-_between_share(data.mean, labels), kind="stable")
        self.kept_: Ints = np.sort(ranking[: self.keep])

    def apply(self, data: UncertainData) -> UncertainData:
        return data.map_features(keep=self.kept_)

    def map_units(self, units: Units) -> Units:
        return units.map_features(keep=self.kept_)

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        pulled = np.zeros(data.shape)
        pulled[:, self.kept_] = directions
        return pulled


def _between_share(values: Floats, labels: Ints) -> Floats:
    """between / (between + within): it ranks like the Fisher score, but is always finite."""
    # Subtracting a value that occurs makes a constant feature exactly 0, as its average would not.
    values = values - np.fmin.reduce(values)
    present = ~np.isnan(values)
    average = np.nansum(values, axis=0) / np.maximum(present.sum(axis=0), 1)
    deviations = np.where(present, values - average, 0.0)
    members = labels == np.unique(labels)[:, None]
    between = (1 / members.sum(axis=1)) @ (members @ deviations) ** 2
    total = (deviations**2).sum(axis=0)
    shares: Floats = between / np.where(total > 0, total, 1.0)
    return shares
