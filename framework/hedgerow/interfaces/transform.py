"""Transforms, which also serve as steps of a scikit-learn pipeline."""

import warnings
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, Ints
from hedgerow.data.inputs import Inputs
from hedgerow.data.target import strata_of
from hedgerow.data.uncertain import UNITLESS, UncertainData, as_data
from hedgerow.errors import DataWarning, InputError, NotAvailableError
from hedgerow.interfaces.units import Units
from hedgerow.plugin.checks import fault, require
from hedgerow.plugin.stateful import Stateful
from hedgerow.plugin.validation import build
from hedgerow.tables import warn_of_error_columns


class Transform(Stateful):
    """A plugin that learns from training data, then maps values and their uncertainty together.

    Implement `learn` and `apply`. What it learns goes in attributes that end in an underscore,
    which a saved model stores. It is also a scikit-learn transformer.

    Attributes
    ----------
    estimates : whether it replaces measurements by estimates. In a scikit-learn pipeline,
        guarantees and measures are then about the data before it.
    """

    kind = "transform"
    noun = "transform"
    _transient = ("_example", "_sklearn_output_config")

    estimates: ClassVar[bool] = False

    if TYPE_CHECKING:  # Set by the framework; not parameters.
        inputs_: Inputs = field(init=False)
        _example: UncertainData = field(init=False)

    @abstractmethod
    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        """Set the learned attributes.

        Parameters
        ----------
        data : the N training examples.
        labels : (N,). Each example's class as an index from 0; for a numeric target, its quantile
            bin. None only if `fit` was called without any.
        """

    @abstractmethod
    def apply(self, data: UncertainData) -> UncertainData:
        """Map examples, each without regard to the others.

        Parameters
        ----------
        data : N examples with the features that it learned from.

        Returns
        -------
        The N mapped examples, in the same order.
        """

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        """Map directions backwards, so that sets can be measured through a model's own `prepare`.

        Parameters
        ----------
        data : N examples before the transform. `apply` maps example i by x -> A_i x + c_i.
        directions : (N, d after), a direction g_i for each example.

        Returns
        -------
        A_i' g_i, of shape (N, d before).
        """
        raise NotAvailableError(f"Sets cannot pass through the transform '{self.name}'.")

    def map_units(self, units: Units) -> Units:
        """Say what becomes of the features' units, so that effects can be given in the user's own.

        Parameters
        ----------
        units : those of the features before the transform.

        Returns
        -------
        Those after it. If `apply` calls the data's `map_features`, call the same method of these.
        """
        raise NotAvailableError(
            f"Effects cannot be put in your units after the transform '{self.name}'. Remove it."
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from training data.

        Parameters
        ----------
        X : `UncertainData` of N examples, or an array or DataFrame of exact values.
        y : (N,), labels or numbers, for a transform that uses them.

        Returns
        -------
        The transform itself.
        """
        warn_of_error_columns(X)
        data = as_data(X)
        vars(self).update(vars(fit_transform_step(self, data, None if y is None else strata_of(y))))
        self._example = data[np.arange(min(1, len(data)))]
        return self

    def transform(self, X: Any) -> Any:
        """Map examples.

        Parameters
        ----------
        X : N examples, in any form that `fit` takes, or a DataFrame like the one that
            `UncertainData.from_frame` read for `fit`.

        Returns
        -------
        `UncertainData` of N examples. See `set_output` for a DataFrame.
        """
        data = apply_transforms([self], X)
        as_frame = vars(self).get("_sklearn_output_config") == {"transform": "pandas"}
        if not as_frame or data.knowledge or data.extras:
            return data
        import pandas as pd

        index = X.index if isinstance(X, pd.DataFrame) and len(X) == len(data) else None
        return pd.DataFrame(data.mean, index, self.get_feature_names_out())

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from training data, and map it.

        Parameters
        ----------
        X, y : as for `fit`.

        Returns
        -------
        What `transform` returns.
        """
        return self.fit(X, y).transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose what `transform` returns, as scikit-learn's pipelines do.

        Parameters
        ----------
        transform : "pandas" for a DataFrame, "default" for `UncertainData`, or None to leave it.
            Data with any uncertainty stays `UncertainData`, since a DataFrame would lose that.

        Returns
        -------
        The transform itself.
        """
        if transform not in (None, "default", "pandas"):
            raise InputError(f"The output cannot be '{transform}'. Choose 'default' or 'pandas'.")
        if transform:
            vars(self)["_sklearn_output_config"] = {"transform": transform}
        return self

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> NDArray[Any]:
        """Name the features that `transform` returns.

        Parameters
        ----------
        input_features : the names going in. Default: those seen in `fit`, or x0, x1 and so on.

        Returns
        -------
        An array of text, of shape (d after,).
        """
        inputs = _inputs_of(self)
        names = inputs.names if input_features is None else tuple(input_features)
        if len(names) != inputs.n_features:
            raise InputError(f"`input_features` must be {inputs.n_features} names.")
        mapped = apply_transforms([self], self._example._with(feature_names=names))
        numbered = [f"{self.name}{j}" for j in range(mapped.shape[1])]
        return np.array(mapped.feature_names or numbered, dtype=object)

    @property
    def n_features_in_(self) -> int:
        """How many features it was fitted on."""
        return self.inputs_.n_features

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The names of the features that it was fitted on, (d,), if they had any."""
        if not self.inputs_.feature_names:
            raise AttributeError("The features had no names.")
        return np.array(self.inputs_.feature_names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), transformer_tags=TransformerTags())


def fit_transform_step(transform: Transform, data: UncertainData, labels: Ints | None) -> Transform:
    """A fitted copy of the transform."""
    fitted = build(Transform, transform)
    require(fitted, data)
    fitted.learn(data, labels)
    fitted.inputs_ = Inputs.of(data)
    return fitted


def fit_transforms(
    transforms: Iterable[Transform], data: UncertainData, labels: Ints
) -> tuple[list[Transform], UncertainData]:
    """Fitted copies of a chain of transforms, and the data at its end."""
    fitted = []
    for transform in transforms:
        fitted.append(fit_transform_step(transform, data, labels))
        data = apply_transforms(fitted[-1:], data)
    return fitted, data


def apply_transforms(transforms: Sequence[Transform], values: Any) -> UncertainData:
    for transform in transforms:
        data = _inputs_of(transform).read(values)
        if transform.estimates:
            transform.inputs_.checked_errors(data, are_needed=True)
        require(transform, data)
        values = transform.apply(data)
        if not isinstance(values, UncertainData) or len(values) != len(data):
            raise fault(transform, f"must return UncertainData of {len(data)} examples")
        if values.n_missing and not (data.n_missing or data.n_limits):
            raise fault(transform, "returned NaN for data that had none")
        _warn_of_losses(transform, data, values)
        values = values._derived_from(data, transform.estimates)
    return as_data(values)


def _inputs_of(transform: Transform) -> Inputs:
    if not hasattr(transform, "inputs_"):
        raise InputError(f"The transform '{transform.name}' is not fitted. Call `fit` first.")
    return transform.inputs_


def _warn_of_losses(transform: Transform, before: UncertainData, after: UncertainData) -> None:
    """Warn of dropped limits, sides or correlations, unless the output has no use for them."""
    for name in () if transform.estimates or not after.knowledge else UNITLESS:
        if getattr(after, name) is None and np.any(getattr(before, name)):
            what = "two-sided errors" if name == "lean" else f"`{name}`"
            message = f"The transform '{transform.name}' drops the data's {what}. Pass them on."
            warnings.warn(message, DataWarning, stacklevel=1)
