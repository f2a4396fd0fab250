"""Any scikit-learn estimator as a learner, to compare with."""

import inspect
import pkgutil
import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from hedgerow import (
    ClassTarget,
    Floats,
    InputError,
    Learner,
    Predictions,
    Target,
    UncertainData,
    param,
    suggest,
)

_TARGETS = {"classifier": ("classes",), "regressor": ("numbers",)}


class ScikitLearn(Learner):
    """Any scikit-learn classifier or regressor, with the errors as extra columns or ignored.

    The extra columns are each feature's standard deviation, or its two error bars, and, for data
    with bounds, its distances to them. A missing value is NaN, if the estimator takes that. Its
    `random_state` is the run's seed unless `params` sets it. It gets no model file, since that
    would take a pickle.
    """

    name = "sklearn"
    saves = False

    estimator: str = param("The class to import, such as `sklearn.svm.SVC`.")
    params: dict[str, Any] = param("The arguments of its constructor.", default={})
    errors: Literal["columns", "ignore"] = param("What becomes of the errors.", default="columns")

    @property
    def targets(self) -> Collection[str]:
        return _TARGETS[_tags(self._new()).estimator_type]

    @property
    def gives(self) -> Collection[str]:
        estimator = self._new()
        if hasattr(estimator, "predict_proba"):
            return ("probabilities",)
        return ("scores",) if hasattr(estimator, "decision_function") else ()

    @property
    def accepts_missing(self) -> bool:
        return bool(_tags(self._new()).input_tags.allow_nan)

    @property
    def uses_uncertainty(self) -> bool:
        return self.errors == "columns"

    def without_uncertainty(self) -> Learner:
        return replace(self, errors="ignore")

    def training_weights(self, target: Target) -> Floats:
        from sklearn.utils.class_weight import compute_sample_weight

        by_class = self._for(target).get_params().get("class_weight")
        if by_class in ("balanced", "balanced_subsample"):
            by_class = "balanced"
        elif not isinstance(by_class, dict):
            return target.weights
        weights: Floats = target.weights * compute_sample_weight(by_class, target.values)
        return weights

    def check(self, data: UncertainData, target: Target) -> None:
        estimator = self._for(target)
        if np.ptp(target.weights) and not _takes_weights(estimator):
            message = (
                f"{self.estimator} takes no weights, which weighted examples and uncertain labels"
                " need. Choose another, or leave those out."
            )
            raise InputError(message, ("estimator",))
        try:  # scikit-learn has no public way to check the values without fitting.
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
        except ValueError as error:
            raise InputError(str(error), ("params",)) from None

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        self.check(data, target)
        self.estimator_, self.outputs_ = self._for(target), self.gives
        self.knowledge_ = data.knowledge if self.errors == "columns" else frozenset()
        self.two_sided_ = data.lean is not None
        defaults = {"random_state": seed % 2**31}
        if not self.estimator.startswith("sklearn."):  # Others take every core unless told.
            defaults["n_jobs"] = 1
        unset = self.estimator_.get_params().keys() - self.params.keys()
        self.estimator_.set_params(**{key: defaults[key] for key in defaults.keys() & unset})
        weighted = (target.weights != 1).any() and _takes_weights(self.estimator_)
        weights = {"sample_weight": target.weights} if weighted else {}
        self.estimator_.fit(self._columns(data), target.values, **weights)

    def predict(self, data: UncertainData) -> Predictions:
        X, estimator = self._columns(data), self.estimator_
        with warnings.catch_warnings():  # LightGBM makes up feature names, and then misses them.
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            predicted = np.ravel(estimator.predict(X))
            if not self.n_classes_:
                return Predictions(values=predicted)
            if "probabilities" in self.outputs_:
                probabilities = np.zeros((len(X), self.n_classes_))
                probabilities[:, estimator.classes_] = estimator.predict_proba(X)
                return Predictions(labels=predicted, probabilities=probabilities)
            scores = estimator.decision_function(X) if "scores" in self.outputs_ else np.empty(0)
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros_like(scores), scores])
        by_class = scores.shape == (len(X), self.n_classes_)  # Some score pairs of classes.
        return Predictions(labels=predicted, scores=scores if by_class else None)

    def _columns(self, data: UncertainData) -> Floats:
        if data.noise.std.any() and (lacking := self.knowledge_ - data.knowledge - {"replicates"}):
            raise InputError(
                f"The model takes the data's {' and '.join(sorted(lacking))} as columns, and these"
                " examples have none. Give their errors in the form that the training data had."
            )
        lower, upper = data.bounds
        spreads = [data.noise.minus, data.noise.plus] if self.two_sided_ else [data.std]
        errors = spreads if "spread" in self.knowledge_ else []
        errors += [data.mean - lower, upper - data.mean] if "bounds" in self.knowledge_ else []
        missing = np.isnan(data.mean)
        return np.hstack([data.mean, *(np.where(missing, np.nan, error) for error in errors)])

    def _for(self, target: Target) -> Any:
        """An unfitted estimator. It sees the classes as indices, so `class_weight` must too."""
        estimator, by_class = self._new(), self.params.get("class_weight")
        if not (isinstance(by_class, dict) and isinstance(target, ClassTarget)):
            return estimator
        try:
            by_index = {target.index(label): weight for label, weight in by_class.items()}
        except InputError as error:
            if set(by_class) <= set(range(len(target.classes))):
                return estimator
            raise error.under("params", "class_weight") from None
        return estimator.set_params(class_weight=by_index)

    def _new(self) -> Any:
        """An unfitted estimator. Nothing is imported until one is needed."""
        cls = _import_class(self.estimator)
        accepted = inspect.signature(cls).parameters
        if all(parameter.kind != parameter.VAR_KEYWORD for parameter in accepted.values()):
            for key in self.params:
                if key not in accepted:
                    message = f"{cls.__name__} has no such parameter. {suggest(key, accepted)}"
                    raise InputError(message, ("params", key))
        try:
            estimator = cls(**self.params)
        except TypeError as error:
            raise InputError(f"Cannot make {cls.__name__}: {error}.", ("params",)) from None
        if _tags(estimator).estimator_type not in _TARGETS:
            raise _no_estimator(self.estimator)
        return estimator


def _import_class(path: str) -> type:
    try:
        cls = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError, OSError) as error:
        raise InputError(
            f"Cannot import '{path}': {error}. Give the full path of an installed class, such as"
            " sklearn.ensemble.RandomForestClassifier.",
            ("estimator",),
        ) from None
    if not isinstance(cls, type) or not all(hasattr(cls, m) for m in ("fit", "__sklearn_tags__")):
        raise _no_estimator(path)
    return cls


def _no_estimator(path: str) -> InputError:
    return InputError(
        f"'{path}' is no scikit-learn classifier or regressor. Name one, such as"
        " sklearn.ensemble.RandomForestClassifier.",
        ("estimator",),
    )


def _tags(estimator: Any) -> Any:
    from sklearn.utils import get_tags

    return get_tags(estimator)


def _takes_weights(estimator: Any) -> bool:
    from sklearn.utils.validation import has_fit_parameter

    return bool(has_fit_parameter(estimator, "sample_weight"))
