"""What a fitted model or transform remembers of the data that it was fitted on."""

from collections.abc import Sequence
from dataclasses import field
from typing import Any, Self

import numpy as np

from hedgerow.data.annotated import column_names
from hedgerow.data.state import UNSAVED, State
from hedgerow.data.uncertain import TableLayout, UncertainData, as_data
from hedgerow.errors import InputError

_SUPPLIED_BY = {"replicates": "replicates", "spread": "error bars", "bounds": "bounds"}


class Inputs(State):
    """The features, the kinds of uncertainty and the extra columns, and the table's layout."""

    n_features: int
    feature_names: Sequence[str] | None
    knowledge: Sequence[str]
    extras: Sequence[str]
    layout: TableLayout | None = field(default=None, metadata=UNSAVED)

    @classmethod
    def of(cls, data: UncertainData, layout: TableLayout | None = None) -> Self:
        names, knowledge = data.feature_names, sorted(data.knowledge)
        return cls(data.shape[1], names, knowledge, list(data.extras), layout or data.layout)

    @property
    def names(self) -> tuple[str, ...]:
        """The features' names; x0, x1 and so on if they had none."""
        return tuple(self.feature_names or (f"x{j}" for j in range(self.n_features)))

    def is_table(self, X: Any) -> bool:
        """Whether X is a DataFrame to be read by the layout, and not just the features' values."""
        columns = column_names(X)
        if not (self.layout and columns):
            return False
        # A table of just the features may still have flags, limits or cells such as 1.2 ± 0.3.
        return columns != list(self.feature_names or ()) or set(self.layout.columns()) <= {*columns}

    def read(self, X: Any) -> UncertainData:
        """The examples in X, if they have these features."""
        data = self.layout.examples(X)[0] if self.layout and self.is_table(X) else as_data(X)
        self.require(data)
        return data

    def checked_errors(self, data: UncertainData, are_needed: bool) -> UncertainData:
        """The data, such that bare values never pass for perfect ones where the fit had errors.

        They are refused if the errors are needed, and otherwise get no guarantee.
        """
        if data.knowledge or not self.knowledge:
            return data
        if are_needed:
            kind = next(name for name in _SUPPLIED_BY if name in self.knowledge)
            raise InputError(
                f"The model was trained on {_SUPPLIED_BY[kind]}, and X has none. Give them in an"
                " UncertainData. If the values are exact, say so with `std=0`."
            )
        return data._with(_unknown={"no error bars": np.ones(data.shape, dtype=bool)})

    def require(self, data: UncertainData) -> None:
        """Refuse data with other features."""
        if data.shape[1] != self.n_features:
            raise InputError(
                f"X has {data.shape[1]} features, but the fit had {self.n_features}. Pass the same."
            )
        for given, fitted in zip(data.feature_names or (), self.feature_names or (), strict=False):
            if given != fitted:
                raise InputError(
                    f"X has the feature '{given}' where the fit had '{fitted}'. Pass the same"
                    " features, in the same order."
                )
