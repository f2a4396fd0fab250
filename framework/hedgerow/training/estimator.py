"""`RobustSVC`: the scikit-learn face of a recipe."""

import warnings
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from hedgerow.arrays import Floats
from hedgerow.data.checks import as_floats
from hedgerow.data.inputs import Inputs
from hedgerow.data.target import encode_labels
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import CollapsedModelWarning, InputError
from hedgerow.plugin.kinds import Loss
from hedgerow.plugin.specs import nested_params, with_param
from hedgerow.plugin.validation import build
from hedgerow.prediction.model import Model
from hedgerow.prediction.predictor import Predictor
from hedgerow.training.recipe import Recipe, Training

_PLUGIN_PARAMS = ("uncertainty", "loss", "kernel", "solver", "rule")


def _has_probabilities(estimator: "RobustSVC") -> bool:
    try:
        return build(Loss, estimator.loss).has_probabilities()
    except InputError:
        return False


class RobustSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A support vector classifier that holds up over each example's whole uncertainty set.

    X is `UncertainData`; a plain array is exact data. A plugin is given by name, by a mapping with
    `name`, or as an instance, and `set_params(uncertainty__epsilon=...)` reaches into all three.
    More than two classes are fitted one against the rest.

    Parameters
    ----------
    uncertainty : the sets to train on. Default: the data's own.
    C, norm_bound, margin : the form of the problem; give at most one. Default: C = 1.
    loss : "worst_case_hinge", "expected_hinge" or "probit".
    kernel : None for a straight boundary, or "rbf", "polynomial" or "linear".
    solver : "auto", "native", "clarabel", "scs", "cvxpy" or "lbfgs".
    rule : how `predict` labels an uncertain example.
    class_weight : a weight per label, or "balanced".
    tol : the relative duality gap to reach.

    Attributes
    ----------
    coef_, intercept_, classes_ : as in `LinearSVC`. Under a kernel, `coef_` is in feature space.
    dual_coef_ : y_i alpha_i, a row per hyperplane and a column per training set.
    objective_ : computed from the hyperplanes, and summed over them.
    gap_ : the largest relative duality gap; NaN for a loss that has no certificate.
    status_ : "solved", "collapsed" or "unconverged".
    collapsed_ : per hyperplane, whether it puts every training example on one side.
    solver_, solver_note_ : the solver that ran, and why it stopped early or took over.
    n_iter_ : the most iterations that a hyperplane took.
    """

    def __init__(
        self,
        uncertainty: Any = None,
        *,
        C: float | None = None,
        norm_bound: float | None = None,
        margin: str | None = None,
        loss: Any = "worst_case_hinge",
        kernel: Any = None,
        solver: Any = "auto",
        rule: Any = "mean",
        class_weight: Any = None,
        tol: float = 1e-6,
    ) -> None:
        self.uncertainty = uncertainty
        self.C = C
        self.norm_bound = norm_bound
        self.margin = margin
        self.loss = loss
        self.kernel = kernel
        self.solver = solver
        self.rule = rule
        self.class_weight = class_weight
        self.tol = tol

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        recipe = build(Recipe, self.get_params(deep=False))
        data = self._data(X, reset=True)
        self.classes_, labels = encode_labels(_targets(y), len(data))
        training = recipe.train(data, self.classes_, labels, _weights(sample_weight, len(data)))

        self._predictor = Predictor(
            inputs=Inputs.of(data),
            boundary=training.boundary,
            recipe=recipe,
            classes=self.classes_,
            status=training.status,
        )
        self.coef_, self.intercept_ = training.boundary.w, training.boundary.b
        self.dual_coef_ = training.dual_coef
        self.objective_, self.gap_, self.status_ = training.objective, training.gap, training.status
        self.solver_, self.solver_note_ = training.solver, training.note
        self.collapsed_ = np.array([plane.collapsed for plane in training.hyperplanes])
        self.n_iter_ = max(plane.iterations for plane in training.hyperplanes)
        self._warn(training)
        return self

    def decision_function(self, X: Any) -> Floats:
        """The score of each mean: (N,) for two classes, else (N, K)."""
        data = self._data(X)
        return Model(self._predictor).decision_function(data)

    def predict(self, X: Any) -> NDArray[Any]:
        data = self._data(X)
        return Model(self._predictor).predict(data)

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, (N, K), for a loss that has them."""
        data = self._data(X)
        return Model(self._predictor).predict_proba(data)

    def explain(self, X: Any, uncertainty: Any = None) -> Any:
        """A DataFrame of labels, each with how far to trust it. See `Model.explain`."""
        data = self._data(X)
        return Model(self._predictor).explain(data, uncertainty)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model as JSON, for `Model.load` and `hedgerow predict`."""
        Model.of(self).save(path)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep=False)
        for kind in _PLUGIN_PARAMS if deep else ():
            nested = nested_params(kind, params[kind])
            params |= {f"{kind}__{name}": value for name, value in nested.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        nested = {key: params.pop(key) for key in list(params) if key.partition("__")[2]}
        super().set_params(**params)
        for key, value in nested.items():
            kind, _, name = key.partition("__")
            if kind not in _PLUGIN_PARAMS:
                raise InputError(f"Invalid parameter '{key}': '{kind}' is not a plugin.")
            setattr(self, kind, with_param(kind, getattr(self, kind), name, value))
        return self

    def _data(self, X: Any, reset: bool = False) -> UncertainData:
        if not reset:
            check_is_fitted(self)
        if not isinstance(X, UncertainData):
            mean = validate_data(self, X, reset=reset, ensure_all_finite="allow-nan")
            return UncertainData(mean, feature_names=getattr(self, "feature_names_in_", None))
        if reset:
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            if X.feature_names:
                self.feature_names_in_ = np.array(X.feature_names, dtype=object)
        return X

    def _warn(self, training: Training) -> None:
        if training.status == "unconverged":
            message = f"The solver '{training.solver}' did not converge: {training.note}."
            cure = "Standardize the features, raise `tol`, or try another solver."
            warnings.warn(f"{message} {cure}", ConvergenceWarning, stacklevel=3)
        if self.collapsed_.any():
            several = len(self.collapsed_) > 1
            which = f" for {self.classes_[self.collapsed_].tolist()}" if several else ""
            cure = (
                "Raise `C` or `norm_bound`, or set `class_weight='balanced'`"
                if self.coef_[self.collapsed_].any()
                else "No hyperplane beats a constant over these sets: use narrower ones (a smaller"
                " radius or confidence, a larger epsilon), standardize the features, or set"
                " `class_weight='balanced'`"
            )
            message = f"The fit collapsed{which}: every training example is on one side. {cure}."
            warnings.warn(message, CollapsedModelWarning, stacklevel=3)


def _targets(y: Any) -> NDArray[Any]:
    if y is None:
        raise InputError("RobustSVC requires y to be passed, but the target y is None.")
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    # Any labels will do, but many different fractions are a regression target given by mistake.
    if labels.dtype.kind == "f" and (len(np.unique(labels)) > 2 or np.isinf(labels).any()):
        check_classification_targets(labels)
    return labels


def _weights(sample_weight: Any, count: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = as_floats(sample_weight, "sample_weight")
    if weights.shape != (count,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"`sample_weight` must be {count} finite numbers, none below zero.")
    return weights
