"""The scikit-learn estimators for any learner."""

from contextlib import suppress
from numbers import Integral
from typing import Any, Self

from sklearn.utils import check_random_state

from hedgerow.errors import InputError
from hedgerow.estimators.base import Classifier, Estimator, Regressor
from hedgerow.interfaces.learner import Learner
from hedgerow.models.calibration import CalibratedLearner
from hedgerow.plugin.validation import build


class _AnyLearner(Estimator):
    _plugin_kinds = {"learner": "learner"}  # noqa: RUF012
    _holds_out = True

    def __init__(
        self, learner: Any = "auto", *, calibrate: bool = False, random_state: Any = None
    ) -> None:
        self.learner = learner
        self.calibrate = calibrate
        self.random_state = random_state

    def effects(self, coverage: float = 0.95) -> Any:
        """Give each true feature's effect on the target, for a learner that estimates them.

        They are in X's units. To undo a pipeline's scaling, use `Model.of(pipeline).effects()`.

        Parameters
        ----------
        coverage : how often each interval is to hold the truth.

        Returns
        -------
        A DataFrame indexed by feature and `intercept`. See `Model.effects` for its columns.
        """
        return self._fitted_model().effects(coverage)

    def _learner(self) -> Learner:
        learner = build(Learner, self.learner)
        return CalibratedLearner(base=learner) if self.calibrate else learner

    def _seed(self) -> int:
        generator = check_random_state(self.random_state)
        given = isinstance(self.random_state, Integral)
        return int(self.random_state if given else generator.randint(2**31))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        with suppress(InputError):
            tags.input_tags.allow_nan = self._learner().accepts_missing
        return tags


class UncertainClassifier(Classifier, _AnyLearner):
    """A scikit-learn classifier for data with error bars, intervals or replicates.

    Parameters
    ----------
    learner : a learner's name, a mapping with `name` and its parameters, or an instance.
        `set_params(learner__C=10)` reaches into all three.
    calibrate : whether to fit probabilities to held-out predictions, in five further fits.
    random_state : an integer fixes the fit. None draws a new seed each time.

    Attributes
    ----------
    classes_ : (K,), the labels. Of two, the second is the positive class.
    learner_ : the fitted learner. Its `summary_` says how the fit went.
    n_features_in_, feature_names_in_ : as in scikit-learn.

    Examples
    --------
    >>> from hedgerow import UncertainData
    >>> X = UncertainData([[0.0], [1.0], [4.0], [5.0]], std=0.3)
    >>> model = UncertainClassifier({"name": "svm", "C": 10}).fit(X, ["a", "a", "b", "b"])
    >>> model.predict(UncertainData([[4.5]], std=0.3)).tolist()
    ['b']
    """

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, y_proba: Any = None
    ) -> Self:
        """Fit the learner.

        Parameters
        ----------
        X : `UncertainData` of N examples, or an array or DataFrame (N, d) of exact values.
        y : (N,), the labels.
        sample_weight : (N,), how much each example counts. Default: 1.
        groups : (N,). Examples that share a value are held out together inside the fit.
        y_proba : (N, K), for uncertain labels: each class's chance, in the order of the sorted
            labels or under columns that name them. y may then be None.

        Returns
        -------
        The estimator itself.
        """
        options = {"sample_weight": sample_weight, "groups": groups, "y_proba": y_proba}
        self.learner_ = self._fit(X, lambda: self._classes(y, **options), self._seed())
        return self


class UncertainRegressor(Regressor, _AnyLearner):
    """A scikit-learn regressor for data with error bars, intervals or replicates.

    Parameters
    ----------
    learner, random_state : as for `UncertainClassifier`.
    calibrate : gives a learner that has no distribution one from five further fits, so that
        measures such as `crps` apply to it.

    Attributes
    ----------
    learner_ : the fitted learner. Its `summary_` says how the fit went.
    n_features_in_, feature_names_in_ : as in scikit-learn.

    Examples
    --------
    >>> model = UncertainRegressor("constant").fit([[0.0], [1.0], [2.0]], [1.0, 2.0, 6.0])
    >>> model.predict([[5.0]]).tolist(), model.predict_quantiles([[5.0]], [0.5]).tolist()
    ([3.0], [[2.0]])
    """

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        y_std: Any = None,
        y_minus: Any = None,
        y_plus: Any = None,
        y_limits: Any = None,
        y_range: Any = None,
    ) -> Self:
        """Fit the learner.

        Parameters
        ----------
        X : `UncertainData` of N examples, or an array or DataFrame (N, d) of exact values.
        y : (N,), the numbers.
        sample_weight : (N,), how much each example counts. Default: 1.
        groups : (N,). Examples that share a value are held out together inside the fit.
        y_std : (N,) or one number, the standard deviations of y. Default: 0.
        y_minus, y_plus : in place of `y_std`, the sizes of two-sided errors.
        y_limits : (N,). -1 where the truth is below y, +1 where it is above, and else 0.
        y_range : the least and the greatest possible number. None leaves that end open. Default:
            from 0 up if y piles up against zero, and else no range.

        Returns
        -------
        The estimator itself.
        """
        options = {"sample_weight": sample_weight, "groups": groups, "y_range": y_range}
        options |= {"y_std": y_std, "y_minus": y_minus, "y_plus": y_plus, "y_limits": y_limits}
        self.learner_ = self._fit(X, lambda: self._numbers(y, **options), self._seed())
        return self
