"""Measures, which also serve as scikit-learn scorers."""

import warnings
from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import DataWarning, InputError, NotAvailableError
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.unwrapping import model_in
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.checks import checked, fault, require
from hedgerow.plugin.declared import param
from hedgerow.plugin.registry import default_registry

#: A measure that ignores weights gets about this many copies of an example of the mean weight.
_COPIES = 10


class Measure(Plugin):
    """A plugin that scores predictions against the truth.

    An instance is also a scikit-learn scorer. It returns minus `as_loss`, so greater is better.

    Attributes
    ----------
    targets : what it measures: "classes" (the default), "numbers" or both.
    reads : the outputs of `Predictions` that it needs. For a model that lacks one, the measure is
        "not available".
    unit : "fraction" for a share from 0 to 1, which is shown in percent; "target" for the units of
        a numeric target; or else the unit's name, which may be empty.
    greater_is_better : False for an error or a loss.
    ranks : False if a model that says nothing can do well in it. It then ranks and tunes nothing.
    uses_weights : whether it applies `target.weights` itself, as `target.mean` does. If not, it is
        given each example in proportion to its weight.
    accepts_target_limits : whether it reads `target.limits`. If not, it is not available for them.
    """

    kind = "measure"
    noun = "measure"

    targets: ClassVar[tuple[str, ...]] = ("classes",)
    reads: ClassVar[tuple[str, ...]] = ()
    unit: ClassVar[str] = ""
    greater_is_better: ClassVar[bool] = False
    ranks: ClassVar[bool] = True
    uses_weights: ClassVar[bool] = False
    accepts_target_limits: ClassVar[bool] = False

    label: str | None = param("The column's name, if not the measure's.", default=None)
    data: Literal["test", "train"] = param("The side of the split to measure.", default="test")

    @property
    def default_label(self) -> str:
        """The column's name when `label` is not given. Default: the measure's name."""
        return self.name

    @property
    def ideal(self) -> float | None:
        """The best value, for a measure that can be too high as well as too low. Default: None."""
        return None

    def companion(self) -> "Measure | None":
        """Return a measure without which this one misleads. A run reports both. Default: None."""
        return None

    def as_loss(self, value: float) -> float:
        """Restate a value of the measure so that lower is better, for ranking and tuning.

        Parameters
        ----------
        value : what `evaluate_predictions` returned, or a mean of such values.

        Returns
        -------
        Its distance from the `ideal`, if there is one; else the value, with a sign that suits.
        """
        if self.ideal is not None:
            return abs(value - self.ideal)
        return -value if self.greater_is_better else value

    @abstractmethod
    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        """Compute the measure, or raise `NotAvailableError` with the reason why it has no value.

        Parameters
        ----------
        predictions : a model's, for N examples.
        data : those examples. Any uncertainty sets come from here, never from the model.
        target : their true classes or numbers.

        Returns
        -------
        A finite number.
        """

    def __call__(self, estimator: Any, X: Any, y: Any, **about_y: Any) -> float:
        model = model_in(estimator)
        warn_of_unstated_limits(model, y, about_y.get("y_limits"))
        return -self.as_loss(model.error(self, X, y, **about_y))

    def get_metadata_routing(self) -> Any:
        """Ask scikit-learn's metadata routing for the weights, errors and limits of y."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=self.name)
        for name in ("sample_weight", "y_std", "y_minus", "y_plus", "y_limits", "y_proba"):
            request.score.add_request(param=name, alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """A scikit-learn search asks this of every scorer."""
        return True


def score(measure: Measure, predictions: Predictions, data: UncertainData, target: Target) -> float:
    """The measure's value. Runs, `Model.error` and scorers all come here."""
    if target.kind not in measure.targets:
        known = [entry.plugin for entry in default_registry().entries(Measure.kind)]
        usable = ", ".join(m.name for m in known if target.kind in getattr(m, "targets", ()))
        raise InputError(
            f"The measure '{measure.name}' is not for {target.kind}. Choose from: {usable}."
        )
    require(measure, data)
    for output in measure.reads:
        getattr(predictions, output)  # Raises `NotAvailableError`, with the reason.
    if not target.weights.any():
        raise NotAvailableError("Every example that was tested has a weight of zero.")
    if np.any(getattr(target, "limits", 0)) and not measure.accepts_target_limits:
        raise NotAvailableError("The measure would take the target's limits for values.")
    predictions = predictions.as_measured(target)
    if not target.weights.all() or (np.ptp(target.weights) and not measure.uses_weights):
        rows = np.flatnonzero(target.weights) if measure.uses_weights else _copies(target.weights)
        predictions, data, target = predictions.take(rows), data[rows], target[rows]
        target = target if measure.uses_weights else replace(target, weights=np.ones(len(rows)))
    value = float(
        checked(measure, "value", measure.evaluate_predictions(predictions, data, target), ())
    )
    if measure.unit == "fraction" and not 0 <= round(value, 9) <= 1:
        raise fault(measure, f"returned {value:.4g}, not a fraction from 0 to 1")
    return value


def warn_of_unstated_limits(model: Any, y: Any, y_limits: Any) -> None:
    """A search passes `y_limits` to `fit`, but not to its scorer unless it routes metadata."""
    if model.training.had_limits and y_limits is None and not isinstance(y, Target):
        message = (
            "The model was trained with `y_limits`, but is scored without, so any limit in y counts"
            " as a value. Pass them; in a search, enable scikit-learn's metadata routing."
        )
        warnings.warn(message, DataWarning, stacklevel=3)


def _copies(weights: Floats) -> Ints:
    """Rows in proportion to their weights: exactly so for small whole numbers."""
    if (weights % 1).any() or weights.mean() > 2 * _COPIES:
        weights = weights * _COPIES / weights.mean()
    counts = np.diff(np.cumsum(weights).round(), prepend=0).astype(np.intp)
    return np.arange(len(weights)).repeat(counts)
