"""Prediction rules."""

from abc import abstractmethod

from hedgerow.arrays import Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.uncertainty import UncertaintyModel
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.checks import checked_labels, require
from hedgerow.svm.boundary import Boundary


class PredictionRule(Plugin):
    """A plugin that says which label the SVM gives to an uncertain example."""

    kind = "rule"
    noun = "prediction rule"

    @abstractmethod
    def predict(
        self, boundary: Boundary, data: UncertainData, uncertainty: UncertaintyModel | None
    ) -> Ints:
        """Label examples.

        Parameters
        ----------
        boundary : the fitted decision boundary.
        data : N examples.
        uncertainty : the uncertainty model that the SVM was trained with.

        Returns
        -------
        Each example's class as an index from 0, of shape (N,). Of two classes, 1 is the positive.
        """


def apply_rule(
    rule: PredictionRule,
    boundary: Boundary,
    data: UncertainData,
    uncertainty: UncertaintyModel | None,
) -> Ints:
    require(rule, data)
    labels = rule.predict(boundary, data, uncertainty)
    return checked_labels(rule, labels, len(data), boundary.n_classes)
