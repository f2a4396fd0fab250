"""What a decision boundary guarantees over each example's set."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.guarantee import Guarantee
from hedgerow.interfaces.transform import Transform, apply_transforms
from hedgerow.interfaces.uncertainty import RiskKind, UncertaintyModel
from hedgerow.svm.boundary import Boundary
from hedgerow.svm.risk import flip_risk
from hedgerow.svm.uncertainty import sets_of

_NO_GUARANTEE: dict[str, Any] = {
    "score_min": np.nan,
    "score_max": np.nan,
    "holds": None,
    "flip_risk": np.nan,
    "risk_kind": "not available",
}


@dataclass(frozen=True, eq=False)
class BoundaryGuarantee(Guarantee):
    """The guarantee of a decision boundary. `feature_radius` is that of its kernel."""

    boundary: Boundary
    data: UncertainData
    feature_radius: float | str = 0.0

    def holds(self, labels: Ints, uncertainty: UncertaintyModel | None) -> Bools:
        return self.boundary.holds(self.data, labels, sets_of(self.data, uncertainty))

    def value_range(self, uncertainty: UncertaintyModel | None) -> tuple[Floats, Floats]:
        positive = np.ones(len(self.data), dtype=np.intp)
        return self._widened().score_range(self.data, positive, sets_of(self.data, uncertainty))

    def columns(self, labels: Ints, uncertainty: UncertaintyModel | None) -> dict[str, Any]:
        data, columns = self.data, dict(_NO_GUARANTEE)
        sets = sets_of(data, uncertainty)
        with suppress(NotAvailableError):  # The columns that were not reached say so.
            boundary = self._widened()
            scored = np.ones_like(labels) if boundary.n_classes == 2 else labels
            columns["score_min"], columns["score_max"] = boundary.score_range(data, scored, sets)
            columns["holds"] = boundary.holds(data, labels, sets)
            if boundary.feature_radii is None:  # Such a radius says nothing of probabilities.
                kind = _risk_kind(data, uncertainty)
                columns["flip_risk"] = flip_risk(boundary, data, labels, kind)
                nature = "chance" if kind == "gaussian" and boundary.n_classes == 2 else "bound"
                columns["risk_kind"] = f"{kind} {nature}" if data.knowledge else "exact data"
        for reason, rows in _unbounded(data).items():
            for name, blank in (_NO_GUARANTEE | {"risk_kind": reason}).items():
                columns[name] = np.where(rows, blank, columns[name])
        return columns

    def behind(self, transforms: Sequence[Transform], data: UncertainData) -> Guarantee:
        return replace(self, boundary=self.boundary.behind(transforms), data=data)

    def _widened(self) -> Boundary:
        """The boundary, with every set widened by the radius that the kernel states."""
        if not self.feature_radius:
            return self.boundary
        data = apply_transforms(self.boundary.transforms, self.data)
        if isinstance(self.feature_radius, str) and self.feature_radius not in data.extras:
            raise NotAvailableError(f"The data has no extra column '{self.feature_radius}'.")
        return replace(self.boundary, feature_radii=data.per_example(self.feature_radius))


def _unbounded(data: UncertainData) -> dict[str, Bools]:
    """The examples whose sets have no end, by the reason."""
    limited = np.zeros((len(data), 1)) if data.limits is None else data.limits
    rows = {"limits": limited.any(axis=1), "missing values": np.isnan(data.mean).any(axis=1)}
    return {reason: np.asarray(found) for reason, found in rows.items() if found.any()}


def _risk_kind(data: UncertainData, uncertainty: UncertaintyModel | None) -> RiskKind:
    if uncertainty and uncertainty.risk:
        return uncertainty.risk
    return "gaussian" if data.spread or data.lower is None else "bernstein"
