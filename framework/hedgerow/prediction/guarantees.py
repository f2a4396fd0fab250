"""Labels, each with how far to trust it."""

from typing import Any

import numpy as np

from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.plugin.calls import sets_of
from hedgerow.plugin.kinds import UncertaintyModel
from hedgerow.prediction.predictor import Predictor
from hedgerow.prediction.risk import RiskKind, flip_risk

_NO_GUARANTEE: dict[str, Any] = {
    "score_min": np.nan,
    "score_max": np.nan,
    "holds": None,
    "flip_risk": np.nan,
    "risk_kind": "not available",
}


def guarantees(
    predictor: Predictor, data: UncertainData, uncertainty: UncertaintyModel | None
) -> dict[str, Any]:
    """The columns of `Model.explain`."""
    boundary, rows = predictor.boundary, np.arange(len(data))
    labels, sets = predictor.labels(data), sets_of(data, uncertainty)
    scored = np.ones_like(labels) if boundary.n_classes == 2 else labels
    scores = boundary.scores(data)[rows, scored]
    columns = {"label": predictor.classes[labels], "score": scores} | _NO_GUARANTEE
    try:
        columns["score_min"], columns["score_max"] = boundary.score_range(data, scored, sets)
        columns["holds"] = boundary.holds(data, labels, sets)
        kind = _risk_kind(data, uncertainty)
        columns["flip_risk"] = flip_risk(boundary, data, labels, kind)
        nature = "chance" if kind == "gaussian" and boundary.n_classes == 2 else "bound"
        columns["risk_kind"] = f"{kind} {nature}" if data.knowledge else "exact data"
    except NotAvailableError:
        pass  # The columns that were not reached say so.
    if data.n_missing:  # Such an example's set has no bounds.
        incomplete = np.isnan(data.mean).any(axis=1)
        for name, blank in (_NO_GUARANTEE | {"risk_kind": "missing values"}).items():
            columns[name] = np.where(incomplete, blank, columns[name])
    if predictor.recipe.loss.has_probabilities():
        columns["probability"] = predictor.probabilities(data)[rows, labels]
    return columns


def with_ids(frame: Any, ids: Any) -> Any:
    """The DataFrame of guarantees, with the named Series of ids, if any, as its first column."""
    if ids is not None:
        frame.insert(0, "id" if ids.name in frame else ids.name, ids.to_numpy())
    return frame


def _risk_kind(data: UncertainData, uncertainty: UncertaintyModel | None) -> RiskKind:
    if uncertainty and uncertainty.risk:
        return uncertainty.risk
    return "gaussian" if data.spread or data.lower is None else "bernstein"
