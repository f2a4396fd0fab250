"""Measures, which also serve as scikit-learn scorers."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal

from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.wrappers import model_in
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.checks import checked, fault, require
from hedgerow.plugin.declared import param
from hedgerow.plugin.registry import default_registry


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
    """

    kind = "measure"
    noun = "measure"

    targets: ClassVar[tuple[str, ...]] = ("classes",)
    reads: ClassVar[tuple[str, ...]] = ()
    unit: ClassVar[str] = ""
    greater_is_better: ClassVar[bool] = False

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

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        return -self.as_loss(model_in(estimator).error(self, X, y))

    def _accept_sample_weight(self) -> bool:
        """scikit-learn asks this of every scorer. Weights are for training, not for measuring."""
        return False


def take_measure(
    measure: Measure, predictions: Predictions, data: UncertainData, target: Target
) -> float:
    if target.kind not in measure.targets:
        known = [entry.plugin for entry in default_registry().entries(Measure.kind)]
        usable = ", ".join(m.name for m in known if target.kind in getattr(m, "targets", ()))
        raise InputError(
            f"The measure '{measure.name}' is not for {target.kind}. Choose from: {usable}."
        )
    require(measure, data)
    for output in measure.reads:
        getattr(predictions, output)  # Raises `NotAvailableError`, with the reason.
    value = float(
        checked(measure, "value", measure.evaluate_predictions(predictions, data, target), ())
    )
    if measure.unit == "fraction" and not 0 <= round(value, 9) <= 1:
        raise fault(measure, f"returned {value:.4g}, not a fraction from 0 to 1")
    return value
