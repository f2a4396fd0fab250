"""What a fitted model or transform remembers of the data that it was fitted on."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from hedgerow.data.uncertain import TableLayout, UncertainData, as_data
from hedgerow.errors import DataWarning, InputError

_MARKER = r"(?:e|err|error|std|sd|se|sem|stdev|stderr|sig|sigma|unc|uncertainty|lower|upper)\d?"
_ERROR_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (rf"(.+?)[_. -]{_MARKER}", rf"{_MARKER}[_. -](.+)", r"(.+?)err(?:or)?\d?")
]


@dataclass(frozen=True)
class Inputs:
    """The features, the kinds of uncertainty and the extra columns, and the table's layout."""

    n_features: int
    feature_names: Sequence[str] | None
    knowledge: Sequence[str]
    extras: Sequence[str]
    layout: TableLayout | None = field(default=None, compare=False)

    @classmethod
    def of(cls, data: UncertainData, layout: TableLayout | None = None) -> Self:
        names, knowledge = data.feature_names, sorted(data.knowledge)
        return cls(data.shape[1], names, knowledge, list(data.extras), layout or data.layout)

    @property
    def names(self) -> tuple[str, ...]:
        """The features' names; x0, x1 and so on if they had none."""
        return tuple(self.feature_names or (f"x{j}" for j in range(self.n_features)))

    def spec(self) -> dict[str, Any]:
        """All but the layout, as plain data."""
        return {name: value for name, value in vars(self).items() if name != "layout"}

    def is_table(self, X: Any) -> bool:
        """Whether X is a DataFrame to be read by the layout, and not just the features' values."""
        columns = list(getattr(X, "columns", ()))
        if not (self.layout and columns):
            return False
        # A table of just the features may still have flags, limits or cells such as 1.2 ± 0.3.
        return columns != list(self.feature_names or ()) or set(self.layout.columns()) <= {*columns}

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


def warn_of_error_columns(X: Any) -> None:
    """Warn if a DataFrame that is taken for exact values has a column named like an error bar."""
    names = [name for name in getattr(X, "columns", ()) if isinstance(name, str)]
    known = set(names)
    for name in names:
        for match in filter(None, (pattern.fullmatch(name) for pattern in _ERROR_NAMES)):
            if match[1] in known:
                message = (
                    f"The column '{name}' looks like the error of '{match[1]}', but is taken for a"
                    " feature. To use it as an error, pass `UncertainData.from_frame(frame,"
                    f" columns={{'std': '{name.replace(match[1], '{}', 1)}'}})`."
                )
                warnings.warn(message, DataWarning, stacklevel=4)
                return
