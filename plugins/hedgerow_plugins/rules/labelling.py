"""The labelling rules of both papers."""

import numpy as np

from hedgerow import (
    Boundary,
    Boxes,
    Ints,
    Points,
    PredictionRule,
    UncertainData,
    UncertaintyModel,
    sets_of,
)


class MeanRule(PredictionRule):
    """The label of the mean."""

    name = "mean"

    def predict(
        self, boundary: Boundary, data: UncertainData, uncertainty: UncertaintyModel | None
    ) -> Ints:
        return boundary.labels(data)


class SupportRule(PredictionRule):
    """The label of the midpoint of the bounds."""

    name = "support"
    needs = ("bounds",)

    def predict(
        self, boundary: Boundary, data: UncertainData, uncertainty: UncertaintyModel | None
    ) -> Ints:
        return boundary.labels(data, at=Boxes.between(*data.bounds))


class ReplicatesRule(PredictionRule):
    """The label of most replicates. Of tied classes, the one that the mean scores highest."""

    name = "replicates"
    needs = ("replicates",)

    def predict(
        self, boundary: Boundary, data: UncertainData, uncertainty: UncertaintyModel | None
    ) -> Ints:
        assert data.replicates is not None
        values, owners = data.replicates.values, data.replicates.owners
        votes = np.zeros((len(data), boundary.n_classes))
        np.add.at(votes, (owners, boundary.labels(data, at=Points(values, owners=owners))), 1)
        leading = votes == votes.max(axis=1, keepdims=True)
        labels: Ints = np.where(leading, boundary.scores(data), -np.inf).argmax(axis=1)
        return labels


class WorstCaseRule(PredictionRule):
    """The mean's label, flipped if the boundary cuts the model's set: Bhattacharyya's (20)."""

    name = "worst_case"

    def predict(
        self, boundary: Boundary, data: UncertainData, uncertainty: UncertaintyModel | None
    ) -> Ints:
        return boundary.worst_labels(data, boundary.labels(data), sets_of(data, uncertainty))
