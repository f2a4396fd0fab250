"""The scikit-learn estimators of the `svm` learner."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from hedgerow.estimators.base import Classifier, Estimator, Regressor
from hedgerow.estimators.params import plugin_kinds
from hedgerow.plugin.validation import build
from hedgerow.svm.learner import SVM


class _Robust(Estimator):
    _holds_out = True

    def _learner(self) -> SVM:
        params = self.get_params(deep=False)
        return build(SVM, {name: value for name, value in params.items() if name != "intervals"})

    def _keep(self, svm: Any) -> Self:
        """Copy the fitted learner's results to scikit-learn's attributes."""
        summary = svm.summary_
        self.coef_, self.intercept_, self.dual_coef_ = svm.coef_, svm.intercept_, svm.dual_coef_
        self.objective_, self.gap_, self.status_ = summary.objective, summary.gap, summary.status
        self.solver_, self.solver_note_, self.note_ = summary.solver, svm.solver_note_, summary.note
        self.collapsed_, self.n_iter_ = svm.collapsed_, svm.n_iter_
        return self


@dataclass(eq=False, repr=False)
class RobustSVC(Classifier, _Robust):
    """A support vector classifier that holds up over each example's whole uncertainty set.

    X is `UncertainData`; a plain array is exact data. A plugin is given by name, by a mapping with
    `name`, or as an instance, and `set_params(uncertainty__epsilon=...)` reaches into all three.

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
    multiclass : "one_vs_rest", or "joint" to fit more than two classes in one program.
    worst_case_share : from 0, the plain SVM on the means, to 1, the worst points alone.

    Attributes
    ----------
    coef_, intercept_, classes_ : as in `LinearSVC`. Under a kernel, `coef_` is in feature space.
    dual_coef_ : y_i alpha_i, a row per hyperplane and a column per training set.
    objective_ : computed from the hyperplanes, and summed over them.
    gap_ : the largest relative duality gap; NaN for a loss that has no certificate.
    status_ : "solved", "collapsed" or "unconverged".
    note_ : what else to know of the fit, such as a class that the model never predicts.
    collapsed_ : per hyperplane, whether it puts every training example on one side; under "joint",
        whether its class wins everywhere or nowhere.
    solver_, solver_note_ : the solver that ran, and why it stopped early or took over.
    n_iter_ : the most iterations that a hyperplane took.

    Examples
    --------
    >>> from hedgerow import UncertainData
    >>> X = UncertainData([[0.0], [1.0], [4.0], [5.0]], std=0.3)
    >>> model = RobustSVC({"name": "gaussian", "confidence": 0.9}).fit(X, ["a", "a", "b", "b"])
    >>> model.explain(UncertainData([[2.6], [4.5]], std=0.3))["holds"].tolist()
    [False, True]
    """

    _plugin_kinds = plugin_kinds(SVM)
    _usual_outputs = ("scores",)

    uncertainty: Any = None
    _: KW_ONLY
    C: float | None = None
    norm_bound: float | None = None
    margin: str | None = None
    loss: Any = "worst_case_hinge"
    kernel: Any = None
    solver: Any = "auto"
    rule: Any = "mean"
    class_weight: Any = None
    tol: float = 1e-6
    multiclass: str = "one_vs_rest"
    worst_case_share: float = 1.0

    def fit(self, X: Any, y: Any, sample_weight: Any = None, y_proba: Any = None) -> Self:
        """Fit the hyperplanes.

        Parameters
        ----------
        X : `UncertainData` of N examples, or an array or DataFrame (N, d) of exact values.
        y : (N,), the labels.
        sample_weight : (N,), how much each example counts. Default: 1.
        y_proba : (N, K), for uncertain labels: each class's chance. y may then be None.

        Returns
        -------
        The estimator itself.
        """
        about_y = {"sample_weight": sample_weight, "y_proba": y_proba}
        return self._keep(self._fit(X, lambda: self._classes(y, **about_y)))


@dataclass(eq=False, repr=False)
class RobustSVR(Regressor, _Robust):
    """Support vector regression that holds up over each example's whole uncertainty set.

    An example pays for how far the prediction can stray from its number by more than `epsilon`,
    upward and downward, anywhere in its set. On exact data this is scikit-learn's `SVR`, with a
    linear kernel by default. X and the plugins are given as for `RobustSVC`.

    Parameters
    ----------
    uncertainty : the sets to train on. Default: the data's own.
    C, norm_bound : the form of the problem; give at most one. Default: C = 1.
    epsilon : the largest error that costs nothing, in the units of y.
    loss : "worst_case_hinge" or "expected_hinge".
    kernel, solver, tol, worst_case_share : as for `RobustSVC`.
    intervals : whether `explain` gives `lower` and `upper`. They take up to three further fits.

    Attributes
    ----------
    coef_, intercept_ : (1, d) and (1,), as in `SVR`. Under a kernel, `coef_` is in feature space.
    dual_coef_ : (1, M), for each training set, its upper multiplier less its lower one.
    objective_, gap_, status_, note_, solver_, solver_note_, n_iter_ : as for `RobustSVC`.

    Examples
    --------
    >>> from hedgerow import UncertainData
    >>> X = UncertainData([[0.0], [1.0], [2.0], [3.0]], std=0.05)
    >>> model = RobustSVR(C=100, epsilon=0.1).fit(X, [1.0, 3.0, 5.0, 7.0])
    >>> found = model.explain(UncertainData([[2.0]], std=0.5))
    >>> found[["value", "value_min", "value_max"]].round(2).to_dict("records")
    [{'value': 5.0, 'value_min': 4.0, 'value_max': 6.0}]
    """

    _plugin_kinds = {name: kind for name, kind in plugin_kinds(SVM).items() if name != "rule"}  # noqa: RUF012

    uncertainty: Any = None
    _: KW_ONLY
    C: float | None = None
    norm_bound: float | None = None
    epsilon: float = 0.1
    loss: Any = "worst_case_hinge"
    kernel: Any = None
    solver: Any = "auto"
    tol: float = 1e-6
    worst_case_share: float = 1.0
    intervals: bool = True

    @property
    def _holds_out(self) -> bool:  # type: ignore[override]
        return self.intervals

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        y_std: Any = None,
        y_minus: Any = None,
        y_plus: Any = None,
        y_limits: Any = None,
        y_range: Any = None,
    ) -> Self:
        """Fit the tube.

        Parameters
        ----------
        X : `UncertainData` of N examples, or an array or DataFrame (N, d) of exact values.
        y : (N,), the numbers.
        sample_weight : (N,), how much each example counts. Default: 1.
        y_std : (N,) or one number, the standard deviations of y. Each counts times the radius of
            its example's set. Default: 0.
        y_minus, y_plus : in place of `y_std`, the sizes of two-sided errors.
        y_limits : (N,). -1 where the truth is below y, +1 where it is above, and else 0. The tube
            has no side where a limit leaves the truth open.
        y_range : the least and the greatest possible number, as for `UncertainRegressor`.

        Returns
        -------
        The estimator itself.
        """
        about_y = {"sample_weight": sample_weight, "y_limits": y_limits, "y_range": y_range}
        about_y |= {"y_std": y_std, "y_minus": y_minus, "y_plus": y_plus}
        return self._keep(self._fit(X, lambda: self._numbers(y, **about_y)))
