"""The parts of a fitted model, from a table's columns to a label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, Ints, ratio
from hedgerow.data.inputs import Inputs
from hedgerow.data.uncertain import UncertainData, as_data
from hedgerow.plugin.base import checked
from hedgerow.plugin.calls import apply_rule, apply_transforms, sets_of
from hedgerow.plugin.kinds import Transform
from hedgerow.prediction.boundary import Boundary
from hedgerow.training.recipe import Recipe

if TYPE_CHECKING:
    from hedgerow.tables import Layout


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictor:
    """Columns -> `layout` -> `prepare` -> the data that sets are built on -> `boundary` -> rule."""

    inputs: Inputs
    layout: "Layout | None" = None
    prepare: Sequence[Transform] = ()
    boundary: Boundary
    recipe: Recipe
    classes: NDArray[Any]
    status: str

    def table_layout(self) -> "Layout":
        """The training table's layout; the standard one if the data came from elsewhere."""
        from hedgerow.tables import Layout

        inputs = self.inputs
        names = inputs.feature_names or [f"x{j}" for j in range(inputs.n_features)]
        return self.layout or Layout.standard(names, inputs.knowledge, inputs.extras)

    def examples(self, X: Any) -> tuple[UncertainData, Any]:
        """The prepared examples in X, and their ids as a named Series if it has any."""
        is_table = any(isinstance(name, str) for name in getattr(X, "columns", ()))
        data, ids = self.table_layout().examples(X) if is_table else (as_data(X), None)
        self.inputs.require(data)
        return apply_transforms(self.prepare, data), ids

    def fills_in(self, data: UncertainData) -> bool:
        """Whether the transforms leave no value missing."""
        return not apply_transforms([*self.prepare, *self.boundary.transforms], data).n_missing

    def labels(self, data: UncertainData) -> Ints:
        return apply_rule(self.recipe.rule, *self._at_estimator(data), self.recipe.uncertainty)

    def probabilities(self, data: UncertainData) -> Floats:
        """(N, K). With more than two classes, the chances against the rest, made to sum to 1."""
        boundary, data = self._at_estimator(data)
        sets = sets_of(data, self.recipe.uncertainty if data.knowledge else None)
        scores, loss, columns = boundary.scores(data), self.recipe.loss, []
        for k in [1] if len(self.classes) == 2 else range(len(self.classes)):
            low, high = boundary.score_range(data, np.full(len(data), k), sets)
            chances = loss.probabilities(scores[:, k], (high - low) / 2 * (sets.owners is None))
            columns.append(checked(loss, "probabilities", chances, (len(data),)))
        table = np.column_stack([1 - columns[0], *columns] if len(columns) == 1 else columns)
        return ratio(table, table.sum(axis=1, keepdims=True), 1 / len(self.classes))

    def _at_estimator(self, data: UncertainData) -> tuple[Boundary, UncertainData]:
        """The boundary and the data as they are after the model's own transforms."""
        boundary = self.boundary
        return replace(boundary, transforms=()), apply_transforms(boundary.transforms, data)
