"""What Hedgerow's scikit-learn estimators share: a learner in, and a `Model` inside."""

import warnings
from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from hedgerow.arrays import Floats
from hedgerow.data.annotated import mask_of, require_unmasked
from hedgerow.data.checks import as_floats
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.data.target.arguments import class_target, numeric_target
from hedgerow.data.target.classes import require_labelled
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import CollapsedModelWarning, InputError
from hedgerow.estimators.new_table import NewTableMixin
from hedgerow.estimators.params import nested_params, with_param
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.measure import warn_of_unstated_limits
from hedgerow.models.explain import with_index
from hedgerow.models.model import Model
from hedgerow.models.training import Training
from hedgerow.tables import warn_of_error_columns

_WARNINGS = {"unconverged": ConvergenceWarning, "collapsed": CollapsedModelWarning}


def if_it_gives(output: str) -> Callable[[Any], Any]:
    """A decorator that hides a method unless the estimator's learner gives this output."""

    def gives(estimator: "Estimator") -> bool:
        try:
            return output in estimator._learner().gives
        except InputError:  # `fit` reports it. Until then, a search may yet set the parameter.
            return output in estimator._usual_outputs

    return available_if(gives)  # type: ignore[no-any-return]


class Estimator(NewTableMixin, BaseEstimator):  # type: ignore[misc]
    """A learner with scikit-learn's interface."""

    #: The kind of plugin that each parameter takes, if it takes one.
    _plugin_kinds: ClassVar[dict[str, str]]
    _usual_outputs: ClassVar[tuple[str, ...]] = ()
    #: Whether `fit` may fit again without some examples, for label sets and intervals.
    _holds_out: ClassVar[bool] = False

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict each example's label or number.

        Parameters
        ----------
        X : N examples, in any form that `fit` takes; or a DataFrame like the one that
            `UncertainData.from_frame` read for `fit`.

        Returns
        -------
        An array of shape (N,).
        """
        return self._fitted_model().predict(self._examples(X))

    def explain(
        self,
        X: Any,
        uncertainty: Any = None,
        *,
        coverage: float | None = None,
        priors: Mapping[Any, float] | None = None,
        quantiles: ArrayLike | None = None,
    ) -> Any:
        """Predict each example, and say how far to trust the prediction.

        Parameters
        ----------
        X : N examples, as for `predict`.
        uncertainty : the uncertainty model whose sets the guarantees are over. Default: the data's
            own sets.
        coverage : how often `label_set`, or the interval from `lower` to `upper`, has the truth.
        priors : each class's share among these examples, to reweight the probabilities to.
        quantiles : for a number, levels between 0 and 1. Each adds a column.

        Returns
        -------
        A DataFrame of N rows, with the index of X. See `Model.explain` for its columns.
        """
        model, examples = self._fitted_model(), self._examples(X)
        options: dict[str, Any] = {"coverage": coverage, "priors": priors, "quantiles": quantiles}
        return with_index(model.explain(examples, uncertainty, **options), X)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model as JSON, for `Model.load` and `hedgerow predict`.

        Parameters
        ----------
        path : the file to write.
        """
        self._fitted_model().save(path)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters.

        Parameters
        ----------
        deep : whether to add those of the plugins, under names such as `kernel__gamma`.

        Returns
        -------
        The values by name.
        """
        params: dict[str, Any] = super().get_params(deep=False)
        for name, kind in self._plugin_kinds.items() if deep else ():
            params |= nested_params(name, kind, params[name])
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, those of plugins included, however the plugin was given.

        Parameters
        ----------
        **params : the values, by the names of `get_params`.

        Returns
        -------
        The estimator itself.
        """
        nested = {key: params.pop(key) for key in list(params) if key.partition("__")[2]}
        super().set_params(**params)
        for key in sorted(nested, key=lambda key: key.count("__")):
            name, _, rest = key.partition("__")
            if name not in self._plugin_kinds:
                raise InputError(f"Invalid parameter '{key}': '{name}' is not a plugin.")
            kind, spec = self._plugin_kinds[name], getattr(self, name)
            setattr(self, name, with_param(name, kind, spec, rest, nested[key]))
        return self

    def _learner(self) -> Learner:
        """The learner that the parameters describe."""
        raise NotImplementedError

    def _fit(self, X: Any, make_target: Callable[[], Target], seed: int = 0) -> Learner:
        """Fit the learner, and return it."""
        learner = self._learner()
        warn_of_error_columns(X)
        data, target = self._data(X, reset=True), make_target()
        self._model = Training(data, target).fit(learner, seed, self._holds_out)
        learner = self._model.learner
        if (summary := learner.summary_).status != "solved":
            message = summary.advice or f"The fit is {summary.status}. {summary.note}"
            warnings.warn(message, _WARNINGS[summary.status], stacklevel=3)
        return learner

    def _fitted_model(self) -> Model:
        check_is_fitted(self, "_model")
        return self._model

    def _examples(self, X: Any) -> Any:
        return X if self._model.inputs.is_table(X) else self._data(X, reset=False)

    def _data(self, X: Any, reset: bool) -> UncertainData:
        if not isinstance(X, UncertainData):
            X = X if mask_of(X) is None else as_floats(X, "X")
            mean = validate_data(self, X, reset=reset, ensure_all_finite="allow-nan")
            return UncertainData(mean, feature_names=getattr(self, "feature_names_in_", None))
        if reset:
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            if X.feature_names:
                self.feature_names_in_ = np.array(X.feature_names, dtype=object)
        return X

    def _column(self, y: Any) -> NDArray[Any]:
        if y is None:
            name = type(self).__name__
            raise InputError(f"{name} requires y to be passed, but the target y is None.")
        require_unmasked(y, "y")
        column: NDArray[Any] = column_or_1d(y, warn=True)
        return column


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """An estimator of numbers."""

    def predict_quantiles(self, X: Any, levels: ArrayLike) -> Floats:
        """Give quantiles of each example's number.

        For a learner that has no distribution, they come from its errors on held-out examples.

        Parameters
        ----------
        X : N examples, as for `predict`.
        levels : Q numbers between 0 and 1, such as [0.05, 0.95].

        Returns
        -------
        An array of shape (N, Q).
        """
        return self._fitted_model().predict_quantiles(self._examples(X), levels)

    def predict_density(self, X: Any, grid: ArrayLike) -> Floats:
        """Give the probability density of each example's number.

        Parameters
        ----------
        X : N examples, as for `predict`.
        grid : G rising values.

        Returns
        -------
        An array of shape (N, G).
        """
        return self._fitted_model().predict_density(self._examples(X), grid)

    def score(self, X: Any, y: Any, sample_weight: Any = None, y_limits: Any = None) -> float:
        """Give the coefficient of determination, R^2.

        Parameters
        ----------
        X : N examples, as for `predict`.
        y, sample_weight, y_limits : as for `fit`.

        Returns
        -------
        The share of y's variance that is explained. A limit counts as in the measure `r2`.
        """
        model = self._fitted_model()
        warn_of_unstated_limits(model, y, y_limits)
        if y_limits is None:
            return float(super().score(X, y, sample_weight))
        about_y = {"sample_weight": sample_weight, "y_limits": y_limits}
        return model.error("r2", self._examples(X), y, **about_y)

    def _numbers(self, y: Any, **about_y: Any) -> NumericTarget:
        return numeric_target(y, values=self._column(y), **about_y)


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """An estimator of classes."""

    @property
    def classes_(self) -> NDArray[Any] | None:
        """The labels, (K,). Of two, the second is the positive class."""
        return self._fitted_model().classes_

    @if_it_gives("scores")
    def decision_function(self, X: Any) -> Floats:
        """Score each example's mean.

        Parameters
        ----------
        X : N examples, as for `predict`.

        Returns
        -------
        The positive class's scores, (N,), for two classes; else those of every class, (N, K).
        """
        return self._fitted_model().decision_function(self._examples(X))

    @if_it_gives("probabilities")
    def predict_proba(self, X: Any) -> Floats:
        """Give each class's probability.

        Parameters
        ----------
        X : N examples, as for `predict`.

        Returns
        -------
        An array of shape (N, K), in the order of `classes_`.
        """
        return self._fitted_model().predict_proba(self._examples(X))

    def _classes(self, y: Any, **about_y: Any) -> ClassTarget:
        if y is None and about_y.get("y_proba") is not None:
            return class_target(None, **about_y)
        labels = self._column(y)
        require_labelled(labels)
        # Any labels will do, but many different fractions are a numeric target given by mistake.
        if labels.dtype.kind == "f" and (len(np.unique(labels)) > 2 or np.isinf(labels).any()):
            check_classification_targets(labels)
        return class_target(labels, **about_y)
