"""Measures of how well a model ranks a class's examples above the others."""

from hedgerow import ClassTarget, Floats, NotAvailableError, Predictions, param
from hedgerow_plugins.measures.classes import OneAgainstRest, require_class, require_two_classes


class _OfRanks(OneAgainstRest):
    of: str | int | float | bool | None = param(
        "The class. Default: of two, the positive one; of more, the mean over those tested.",
        default=None,
    )

    def averaged(self, predictions: Predictions, target: ClassTarget) -> list[int]:
        return [1] if len(target.classes) == 2 else super().averaged(predictions, target)


class AUC(_OfRanks):
    """The area under the ROC curve: 1 is perfect, and 0.5 is chance.

    It ranks by the model's probabilities, or else by its scores.
    """

    name = "auc"

    def of_class(self, predictions: Predictions, target: ClassTarget, index: int) -> float:
        from sklearn.metrics import roc_auc_score

        evidence = _evidence(predictions, target, index)
        return float(roc_auc_score(target.values == index, evidence, sample_weight=target.weights))


class AveragePrecision(_OfRanks):
    """The area under the precision-recall curve: 1 is perfect, and the class's share is chance.

    It ranks by the model's probabilities, or else by its scores.
    """

    name = "average_precision"

    def of_class(self, predictions: Predictions, target: ClassTarget, index: int) -> float:
        from sklearn.metrics import average_precision_score

        evidence = _evidence(predictions, target, index)
        return float(
            average_precision_score(target.values == index, evidence, sample_weight=target.weights)
        )


def _evidence(predictions: Predictions, target: ClassTarget, index: int) -> Floats:
    """What ranks the examples for a class, if there are some of it and some of another."""
    if not predictions.has("probabilities") and not predictions.has("scores"):
        raise NotAvailableError("The model gives no probabilities or scores to rank examples by.")
    require_class(target, index)
    require_two_classes(target)
    if predictions.has("probabilities"):
        return predictions.probabilities[:, index]
    scores = predictions.scores
    return scores[:, index] - scores[:, 1 - index] if scores.shape[1] == 2 else scores[:, index]
