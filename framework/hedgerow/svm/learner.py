"""The `svm` learner: the papers' robust support vector machine."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from hedgerow.arrays import Floats, difference
from hedgerow.data.target import ClassTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions
from hedgerow.plugin.validation import build
from hedgerow.svm.boundary import Boundary, BoundaryGuarantee
from hedgerow.svm.diagnosis.fit import Fit
from hedgerow.svm.diagnosis.scale import warn_of_scale
from hedgerow.svm.diagnosis.summary import summarize
from hedgerow.svm.expected import Expectation
from hedgerow.svm.features import Expansion
from hedgerow.svm.formulation import dual_coefficients, problems_of
from hedgerow.svm.kernel import adapt_kernel
from hedgerow.svm.limits import feature_laws
from hedgerow.svm.probabilities import class_probabilities
from hedgerow.svm.rule import apply_rule
from hedgerow.svm.settings import SVMSettings
from hedgerow.svm.solve import solve
from hedgerow.svm.terms import terms_of


class SVM(SVMSettings):
    """A support vector machine that holds up over each example's whole uncertainty set.

    It fits one hyperplane for two classes, one for each of more classes, or a tube around a number.
    """

    name = "svm"
    targets = ("classes", "numbers")
    uses_limits = True
    accepts_target_limits = True
    _transient = ("dual_coef_", "collapsed_", "n_iter_", "solver_note_")

    @property
    def gives(self) -> Collection[str]:
        probabilities = ["probabilities"] if self.loss.has_probabilities() else []
        return ("scores", "boundary", "guarantee", *probabilities)

    @property
    def uses_uncertainty(self) -> bool:
        ignored = self.uncertainty and self.uncertainty.ignores_uncertainty
        widened = not ignored or (self.kernel and self.kernel.feature_radius)
        return bool((widened and (self.worst_case_share or self.loss.smooth)) or self.rule.needs)

    @property
    def predicts_from_values(self) -> bool:
        by_sets = self.rule.name != "mean" or self.loss.has_probabilities()
        return not (by_sets and self.uses_uncertainty)

    @property
    def role(self) -> Literal["baseline"] | None:
        return None if self.uses_uncertainty or self.loss.smooth else "baseline"

    def without_uncertainty(self) -> Learner:
        kernel = self.kernel and replace(self.kernel, feature_radius=0.0)
        plain = {"uncertainty": "none", "rule": "mean", "margin": None, "worst_case_share": 1.0}
        return build(type(self), self.get_params() | plain | {"kernel": kernel})

    def check(self, data: UncertainData, target: Target) -> None:
        warn_of_scale(self, data, target)
        expectation = self._expectation(feature_laws(data, target.weights))
        next(problems_of(self, terms_of(self, expectation(data), target), target))

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        warn_of_scale(self, data, target)
        self.laws_ = feature_laws(data, target.weights)
        terms, features = terms_of(self, self._expectation(self.laws_)(data), target), None
        centres = terms.sets.centres
        if self.curved_kernel:
            features = Expansion.nystroem(self.curved_kernel, centres[: terms.n_leading])
            centres = features(centres)

        # Solvers fail on features far from the origin, and b can absorb any shift.
        offset = terms.weights @ centres / terms.weights.sum()
        terms = replace(terms, sets=replace(terms.sets, centres=difference(centres, offset)))
        del centres
        solutions, dual_coef = [], []
        for problem in problems_of(self, terms, target):
            solutions.append(solve(problem, self.solver))
            dual_coef.append(dual_coefficients(problem, solutions[-1].duals, terms, target))

        self.coef_ = np.vstack([solution.w for solution in solutions])
        intercepts = np.hstack([solution.b for solution in solutions]) + terms.level
        self.intercept_ = intercepts - self.coef_ @ offset
        self.expansion_: dict[str, Any] | None = None
        if features:
            self.expansion_ = vars(features) | {
                "coefficients": features.coefficients @ self.coef_.T
            }
        self.dual_coef_ = np.vstack(dual_coef)

        fit = Fit(
            self, data, target, terms, solutions, terms.sets.centres @ self.coef_.T + intercepts
        )
        self.summary_, self.collapsed_, self.solver_note_ = summarize(fit), fit.collapsed, fit.note
        self.n_iter_ = max(solution.iterations for solution in solutions)

    def get_boundary(self) -> Boundary:
        expansion = Expansion(**self.expansion_) if self.expansion_ else None
        expectation = self._expectation(getattr(self, "laws_", None))
        return Boundary(self.coef_, self.intercept_, expansion, expectation=expectation)

    def predict(self, data: UncertainData) -> Predictions:
        return self._predictions(self.get_boundary(), data, numeric=self.n_classes_ is None)

    def sample_predictions(self, data: UncertainData, target: Target) -> Predictions:
        n_classes = len(target.classes) if isinstance(target, ClassTarget) else 0
        count, expansion = n_classes if n_classes > 2 else 1, None
        if self.curved_kernel:
            kernel = adapt_kernel(self.curved_kernel, data.mean)
            expansion = Expansion(kernel, data.mean[:1], np.zeros((1, count)))
        blank = Boundary(np.zeros((count, data.shape[1])), np.ones(count), expansion)
        return self._predictions(blank, data, numeric=not n_classes)

    def _expectation(self, laws: Floats | None) -> Expectation:
        ignored = self.uncertainty and self.uncertainty.ignores_uncertainty
        return Expectation(laws, smooth=self.loss.smooth and not ignored)

    def _predictions(self, boundary: Boundary, data: UncertainData, numeric: bool) -> Predictions:
        scores, radius = boundary.scores(data), self.kernel.feature_radius if self.kernel else 0.0
        guarantee = BoundaryGuarantee(boundary, data, radius)
        if numeric:
            return Predictions(values=scores[:, 1], boundary=boundary, guarantee=guarantee)
        return Predictions(
            labels=apply_rule(self.rule, boundary, data, self.uncertainty),
            scores=scores,
            probabilities=class_probabilities(self.loss, boundary, data, scores, self.uncertainty),
            boundary=boundary,
            guarantee=guarantee,
        )

    def _saved_params(self) -> dict[str, Any]:
        """Predicting takes no solver, and a label may be of a type that a file cannot hold."""
        weights = self.class_weight
        if isinstance(weights, Mapping):
            weights = {str(label): weight for label, weight in weights.items()}
        return self.get_params() | {"solver": "auto", "class_weight": weights}
