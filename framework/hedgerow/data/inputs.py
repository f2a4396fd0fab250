"""What a fitted model or transform remembers of the data that it was fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from hedgerow.data.uncertain import TableLayout, UncertainData, as_data
from hedgerow.errors import InputError


@dataclass(frozen=True)
class Inputs:
    """The features, the kinds of uncertainty and the extra columns, and the table's layout."""

    n_features: int
    feature_names: Sequence[str] | None
    knowledge: Sequence[str]
    extras: Sequence[str]
    layout: TableLayout | None = field(default=None, compare=False)

    @classmethod
    def of(cls, data: UncertainData) -> Self:
        names, knowledge = data.feature_names, sorted(data.knowledge)
        return cls(data.shape[1], names, knowledge, list(data.extras), data.layout)

    def spec(self) -> dict[str, Any]:
        """All but the layout, as plain data."""
        return {name: value for name, value in vars(self).items() if name != "layout"}

    def is_table(self, X: Any) -> bool:
        """Whether X is a DataFrame to be read by the layout, and not just the features' values."""
        columns = list(getattr(X, "columns", ()))
        return bool(self.layout and columns and columns != list(self.feature_names or ()))

    def read(self, X: Any) -> UncertainData:
        """The examples in X, if they have these features."""
        data = self.layout.examples(X)[0] if self.layout and self.is_table(X) else as_data(X)
        self.require(data)
        return data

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
