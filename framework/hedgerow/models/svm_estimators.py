"""The scikit-learn estimator of the `svm` learner."""

from typing import Any, Self

import numpy as np

from hedgerow.linear.svm import SVM
from hedgerow.models.estimator_base import Classifier
from hedgerow.models.params import plugin_kinds
from hedgerow.plugin.validation import build


class RobustSVC(Classifier):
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
        """Fit the hyperplanes.

        Parameters
        ----------
        X : `UncertainData` of N examples, or an array or DataFrame (N, d) of exact values.
        y : (N,), the labels.
        sample_weight : (N,), how much each example counts. Default: 1.

        Returns
        -------
        The estimator itself.
        """
        svm = self._fit(X, lambda: self._classes(y, weights=sample_weight))
        assert isinstance(svm, SVM)
        summary = svm.summary_
        self.coef_, self.intercept_, self.dual_coef_ = svm.coef_, svm.intercept_, svm.dual_coef_
        self.objective_, self.gap_, self.status_ = summary.objective, summary.gap, summary.status
        self.solver_, self.solver_note_ = summary.solver, summary.note
        self.collapsed_ = np.array([plane.collapsed for plane in svm.hyperplanes_])
        self.n_iter_ = max(plane.iterations for plane in svm.hyperplanes_)
        return self

    def _learner(self) -> SVM:
        return build(SVM, self.get_params(deep=False))
