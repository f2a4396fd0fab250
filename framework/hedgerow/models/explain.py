"""The table of `Model.explain`: predictions, each with how far to trust it."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.uncertainty import UncertaintyModel

_INTERVAL = np.array([0.05, 0.95])


def class_columns(
    predictions: Predictions, classes: NDArray[Any], uncertainty: UncertaintyModel | None
) -> dict[str, Any]:
    labels = predictions.labels
    rows, columns = np.arange(len(labels)), {"label": classes[labels]}
    if predictions.has("scores"):
        scores = predictions.scores
        columns["score"] = decision_values(scores) if len(classes) == 2 else scores[rows, labels]
    if predictions.has("guarantee") or uncertainty:
        columns |= predictions.guarantee.columns(labels, uncertainty)
    if predictions.has("probabilities"):
        columns["probability"] = predictions.probabilities[rows, labels]
    return columns


def number_columns(
    predictions: Predictions, uncertainty: UncertaintyModel | None
) -> dict[str, Any]:
    columns = {"value": predictions.values}
    if predictions.has("quantiles"):
        columns["lower"], columns["upper"] = predictions.quantiles(_INTERVAL).T
    with suppress(*[] if uncertainty else [NotAvailableError]):
        columns["value_min"], columns["value_max"] = predictions.guarantee.value_range(uncertainty)
    return columns


def without_guarantees(columns: dict[str, Any]) -> dict[str, Any]:
    """The columns of a model that did not converge, whose steady label may only be a stuck one.

    The warning is a column too, since a served model's clients see no other.
    """
    blanks = {"holds": None, "flip_risk": np.nan, "risk_kind": "not available"}
    withheld = {name: blank for name, blank in blanks.items() if name in columns}
    return columns | withheld | {"warning": "the model did not converge"}


def decision_values(scores: NDArray[Any]) -> NDArray[Any]:
    """Scores as scikit-learn gives them: of two classes, the positive one's lead."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def with_ids(frame: Any, ids: Any) -> Any:
    """The DataFrame, with the named Series of ids, if any, as its first column."""
    if ids is not None:
        frame.insert(0, "id" if ids.name in frame else ids.name, ids.to_numpy())
    return frame


def with_index(frame: Any, X: Any) -> Any:
    """The DataFrame, with the row index of X if X has one and its rows are the examples."""
    index = getattr(X, "index", None)
    has_index = index is not None and not callable(index) and len(index) == len(frame)
    return frame.set_axis(index) if has_index else frame
