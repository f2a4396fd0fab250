"""Learners: anything that can be a model in a config."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.data.state import State
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import DataWarning, InputError
from hedgerow.interfaces.effects import Effects
from hedgerow.interfaces.guarantee import DecisionBoundary
from hedgerow.interfaces.predictions import Predictions, placeholder_predictions
from hedgerow.interfaces.tags import Tagged
from hedgerow.interfaces.transform import Transform
from hedgerow.plugin.checks import checked, checked_labels, fault, require
from hedgerow.plugin.stateful import Stateful
from hedgerow.plugin.validation import build


class FitSummary(State, kw_only=True, eq=True):
    """How a fit went. A learner that has something to say sets it as `self.summary_` in `fit`.

    Parameters
    ----------
    status : "solved"; "collapsed" if the model ignores the data; or "unconverged".
    solver, objective, gap : the optimizer's name, its objective and its duality gap, if any.
    note : a remark for the `note` column of the results, such as why the fit stopped early.
    advice : whole sentences that say what is wrong with the fit, even a solved one, and the cure.
    tables : small tables for the report, by title. Each is a mapping of column names to lists.
    """

    status: Literal["solved", "collapsed", "unconverged"] = "solved"
    solver: str = ""
    objective: float = math.nan
    gap: float = math.nan
    note: str = ""
    advice: str = ""
    tables: dict[str, dict[str, list[Any]]] = field(default_factory=dict)


class Learner(Stateful, Tagged):
    """A plugin that fits a model to uncertain data, and predicts classes or numbers.

    Implement `fit` and `predict`, and set as class attributes whichever `Tags` differ from their
    defaults. To build on another learner, subclass `Wrapper`.

    Attributes
    ----------
    n_classes_ : how many classes there are; None for a numeric target. It is set before `fit`.
    summary_ : how the fit went, as a `FitSummary`. It says "solved" unless `fit` replaces it.
    held_out_ : None, unless `fit` holds examples out and keeps here what it predicted for them:
        probabilities (N, K) or values (N,), with NaN for the other examples. It spares the extra
        fits behind label sets and `calibrate`, and is not saved.
    effects_ : None, unless `fit` keeps here the `Effects` that `Model.effects` presents.

    Examples
    --------
    >>> class Commonest(Learner):
    ...     name = "commonest"
    ...     gives = ("probabilities",)
    ...
    ...     def fit(self, data, target, seed):
    ...         self.shares_ = target.counts / len(target)
    ...
    ...     def predict(self, data):
    ...         return Predictions(probabilities=np.tile(self.shares_, (len(data), 1)))
    >>> data, target = UncertainData([[0.0], [1.0], [2.0]]), ClassTarget.of(["a", "b", "b"])
    >>> Commonest().fitted(data, target, seed=0).predictions(data).labels.tolist()
    [1, 1, 1]
    """

    kind = "learner"
    noun = "learner"

    _transient: ClassVar[tuple[str, ...]] = ("held_out_",)

    if TYPE_CHECKING:  # Set by the framework; not parameters.
        n_classes_: int | None = field(init=False)
        summary_: FitSummary = field(init=False)
        held_out_: Floats | None = field(init=False)
        effects_: Effects | None = field(init=False)
    else:
        held_out_ = effects_ = None

    @abstractmethod
    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        """Learn from training data, and keep the result in attributes that end in an underscore.

        Parameters
        ----------
        data : the N training examples.
        target : their classes or numbers, with their weights and groups.
        seed : must fix anything random.
        """

    @abstractmethod
    def predict(self, data: UncertainData) -> Predictions:
        """Predict each example, without regard to the others.

        Parameters
        ----------
        data : N examples, with the features that it was fitted on.

        Returns
        -------
        Labels, probabilities or scores for classes; values for numbers; and all that it `gives`.
        """

    def check(self, data: UncertainData, target: Target) -> None:
        """Raise the `InputError` that `fit` would, without fitting. `hedgerow check` calls this.

        Parameters
        ----------
        data, target : as for `fit`.
        """

    def sample_predictions(self, data: UncertainData, target: Target) -> Predictions | None:
        """Make up predictions of the form that a fit would give, to try measures on beforehand.

        Parameters
        ----------
        data, target : as for `fit`.

        Returns
        -------
        Predictions for `data`, or None if only a fit can tell their form.
        """
        if {"boundary", "guarantee"} & set(self.gives):
            return None
        absent = {"scores", "probabilities", "quantiles"} - set(self.gives)
        return placeholder_predictions(target, len(data)).replace(**dict.fromkeys(absent))

    def get_boundary(self) -> DecisionBoundary | None:
        """Return the fitted decision boundary, or None for a learner that has none."""
        return None

    def can_predict(self, data: UncertainData) -> bool:
        """Say whether the fitted learner copes with the missing values of some examples.

        Parameters
        ----------
        data : as for `predict`.

        Returns
        -------
        False if `predictions` would refuse them.
        """
        return self.accepts_missing or not data.n_missing

    def absorb(self, transforms: Sequence[Transform]) -> "Learner | None":
        """Take over a model's own `prepare`, for a learner that must see the data before it.

        Parameters
        ----------
        transforms : the model's own transforms, not yet fitted.

        Returns
        -------
        A learner that applies them itself, or None to have them applied first.
        """
        return None

    def without_uncertainty(self) -> "Learner":
        """Return the learner of its twin, which gets the values alone, as exact data.

        The verdict compares the two. Override this if a parameter has to change for exact data.
        Default: a copy, in which any learner among its parameters is replaced in the same way.
        """
        params = self.get_params()
        inside = {k: v.without_uncertainty() for k, v in params.items() if isinstance(v, Learner)}
        return build(type(self), params | inside)

    def verify(self, data: UncertainData, target: Target) -> None:
        """Refuse data or a target that the learner does not take, and then call `check`.

        Parameters
        ----------
        data, target : as for `fit`.
        """
        _require_fit(self, data, target)
        self.check(*_as_taken(self, data, target)[1:])

    def fitted(self, data: UncertainData, target: Target, seed: int) -> Self:
        """Fit a copy of the learner, after checking that it takes the data and the target.

        Parameters
        ----------
        data, target, seed : as for `fit`.

        Returns
        -------
        The fitted copy.
        """
        learner = build(type(self), self)
        _require_fit(learner, data, target)
        learner.n_classes_ = len(target.classes) if isinstance(target, ClassTarget) else None
        learner.summary_ = FitSummary()
        rows, data, target = _as_taken(learner, data, target)
        learner.fit(data, target, seed)
        if rows is not None and learner.held_out_ is not None:
            learner.held_out_ = learner.held_out_[np.unique(rows, return_index=True)[1]]
        return learner

    def predictions(self, data: UncertainData) -> Predictions:
        """Call `predict`, check what it returns, and fill in the default outputs.

        Parameters
        ----------
        data : as for `predict`.

        Returns
        -------
        Predictions that have `labels` or `values`.
        """
        _require_data(self, data)
        predictions = self.predict(data)
        if not isinstance(predictions, Predictions):
            raise fault(self, f"returned {type(predictions).__name__}, not Predictions")
        if predictions.has("boundary") and not predictions.has("guarantee"):
            guarantee = predictions.boundary.guarantee(data)
            predictions = predictions.replace(guarantee=guarantee)
        if predictions.has("guarantee"):
            guarantee = predictions.guarantee.withheld(data.noise.unbounded())
            predictions = predictions.replace(guarantee=guarantee)
        if self.n_classes_ is None:
            return _checked_numbers(self, predictions, len(data))
        return _checked_classes(self, predictions, (len(data), self.n_classes_))

    def training_weights(self, target: Target) -> Floats:
        """Say how much each example counts in the fit. Override it if classes are reweighted.

        Parameters
        ----------
        target : as for `fit`.

        Returns
        -------
        The weights, (N,). They set the classes' shares that `priors` replace.
        """
        return target.weights


def require_complete(data: UncertainData) -> None:
    if count := data.n_missing:
        raise InputError(
            f"The data has missing values (NaN), {count} in all. Put `denoise` before the"
            " model: it treats them as infinitely noisy. `impute` fills in column means."
        )


def _require_data(learner: Learner, data: UncertainData) -> None:
    require(learner, data)
    if not learner.accepts_missing:
        require_complete(data)
    if data.n_limits and not learner.uses_limits:
        message = (
            f"The learner '{learner.name}' takes each upper or lower limit for a measured value."
            " Put the `denoise` transform before it, or use a learner that deconvolves."
        )
        warnings.warn(message, DataWarning, stacklevel=1)  # From one place, so once.


def _require_fit(learner: Learner, data: UncertainData, target: Target) -> None:
    if target.kind not in learner.targets:
        raise InputError(
            f"The learner '{learner.name}', as it is set, does not predict {target.kind}. Choose"
            " one that does."
        )
    if isinstance(target, NumericTarget) and target.limits.any():
        if target.limits.all():
            raise InputError(
                f"Every target is a limit, from row 0 to row {len(target) - 1}, so nothing says how"
                " large the numbers are. Add examples whose target was measured."
            )
        if not learner.accepts_target_limits:
            raise InputError(
                f"The learner '{learner.name}' would take the target's limits for values, as at row"
                f" {np.flatnonzero(target.limits)[0]}. Choose one that fits them, such as `auto`."
            )
    _require_data(learner, data)


def _as_taken(
    learner: Learner, data: UncertainData, target: Target
) -> tuple[Ints | None, UncertainData, Target]:
    """Uncertain labels become weighted copies, unless the learner reads them; with their rows."""
    is_uncertain = isinstance(target, ClassTarget) and target.probabilities is not None
    if not is_uncertain or learner.uses_label_probabilities:
        return None, data, target
    rows, certain = cast(ClassTarget, target).as_certain()
    return rows, data[rows], certain


def _checked_classes(learner: Learner, given: Predictions, shape: tuple[int, int]) -> Predictions:
    outputs = {
        name: checked(learner, name, getattr(given, name), shape).astype(float, copy=False)
        for name in ("probabilities", "scores")
        if name in vars(given)
    }
    if (p := outputs.get("probabilities")) is not None and (
        (p < 0).any() or (np.abs(p.sum(axis=1) - 1) > 1e-5).any()
    ):
        raise fault(learner, "returned probabilities that are negative, or do not sum to 1")
    if given.has("labels"):
        return given.replace(labels=checked_labels(learner, given.labels, *shape), **outputs)
    if not outputs:
        raise fault(learner, "returned no labels, probabilities or scores")
    return given.replace(labels=next(iter(outputs.values())).argmax(axis=1), **outputs)


def _checked_numbers(learner: Learner, given: Predictions, count: int) -> Predictions:
    if not given.has("values"):
        raise fault(learner, "returned no values for a numeric target")

    def quantiles(levels: Any) -> Any:
        levels = np.atleast_1d(np.asarray(levels, dtype=float))
        return checked(learner, "quantiles", given.quantiles(levels), (count, len(levels)))

    values = checked(learner, "values", given.values, (count,)).astype(float, copy=False)
    return given.replace(values=values, quantiles=quantiles if given.has("quantiles") else None)
