"""The `svm` learner: the papers' robust support vector machine."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from hedgerow.arrays import Floats, difference, ratio
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, suggest
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.uncertainty import UncertaintyModel
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.checks import require
from hedgerow.plugin.declared import default_of, param
from hedgerow.plugin.validation import build
from hedgerow.svm.boundary import Boundary, Expansion
from hedgerow.svm.features import FeatureMap
from hedgerow.svm.fit import Fit
from hedgerow.svm.guarantee import BoundaryGuarantee
from hedgerow.svm.joint import JointProblem
from hedgerow.svm.kernel import Kernel, adapt_kernel, feature_radii
from hedgerow.svm.loss import Loss
from hedgerow.svm.probabilities import class_probabilities
from hedgerow.svm.problem import Problem
from hedgerow.svm.problems import Terms, dual_coefficients, problems_of
from hedgerow.svm.rule import PredictionRule, apply_rule
from hedgerow.svm.scale import warn_of_scale
from hedgerow.svm.sets import Ellipsoids, Points, Sets
from hedgerow.svm.solve import solve
from hedgerow.svm.solver import Solver, refusal_of
from hedgerow.svm.summary import summarize
from hedgerow.svm.uncertainty import sets_of

_EPSILON = 0.1
#: The parameters that mean nothing for each kind of target.
_UNUSED = {"classes": ["epsilon"], "numbers": ["margin", "rule", "class_weight", "multiclass"]}


class SVM(Learner):
    """A support vector machine that holds up over each example's whole uncertainty set.

    It fits one hyperplane for two classes, one for each of more classes, or a tube around a number.
    """

    name = "svm"
    targets = ("classes", "numbers")
    _transient = ("dual_coef_", "collapsed_", "n_iter_", "solver_note_")

    uncertainty: UncertaintyModel | None = param(
        "The sets to train on. Default: the data's own.", default=None
    )
    C: float | None = param(
        "The weight of the loss against |w|^2 / 2. Default: 1.", default=None, gt=0
    )
    norm_bound: float | None = param("Bound |w| by this, in place of `C`.", default=None, gt=0)
    margin: Literal["radius"] | None = param(
        "Make each sphere's radius its margin, with |w| <= 1, in place of `C`.", default=None
    )
    loss: Loss = param("What an example costs.", default="worst_case_hinge")
    kernel: Kernel | None = param("Makes the boundary nonlinear.", default=None)
    solver: Solver = param("What solves the problem.", default="auto")
    rule: PredictionRule = param("How an uncertain example gets its label.", default="mean")
    class_weight: Literal["balanced"] | dict[Any, float] | None = param(
        "A weight per label, or `balanced` to give all classes the same total.", default=None
    )
    tol: float = param("The relative duality gap to reach.", default=1e-6, gt=0, lt=1)
    multiclass: Literal["one_vs_rest", "joint"] = param(
        "Fit more than two classes one at a time, or all in one program.", default="one_vs_rest"
    )
    worst_case_share: float = param(
        "The share of an example's loss that is taken at its worst point, and not at its mean.",
        default=1.0,
        ge=0,
        le=1,
    )
    epsilon: float | None = param(
        f"For a numeric target, the largest error that costs nothing. Default: {_EPSILON}.",
        default=None,
        ge=0,
    )

    def validate(self) -> None:
        forms = [name for name in ("C", "norm_bound", "margin") if getattr(self, name) is not None]
        if len(forms) > 1:
            raise InputError(
                f"`{forms[0]}` and `{forms[1]}` select different forms of the problem. Keep one."
            )
        if self.loss.smooth and forms and forms != ["C"]:
            raise InputError(f"The loss '{self.loss.name}' takes `C`, not `{forms[0]}`.")
        if self.margin and self.worst_case_share < 1:
            raise InputError(
                "`margin: radius` gives a mean no margin, so it cannot share the loss. Use `C` or"
                " `norm_bound`.",
                ("worst_case_share",),
            )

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
    def role(self) -> Literal["baseline"] | None:
        return None if self.uses_uncertainty or self.loss.smooth else "baseline"

    @property
    def tube(self) -> float:
        """The half-width of the tube around a numeric prediction: `epsilon` or its default."""
        return _EPSILON if self.epsilon is None else self.epsilon

    def without_uncertainty(self) -> Learner:
        kernel = self.kernel and replace(self.kernel, feature_radius=0.0)
        plain = {"uncertainty": "none", "rule": "mean", "margin": None, "worst_case_share": 1.0}
        return build(type(self), self.get_params() | plain | {"kernel": kernel})

    def check(self, data: UncertainData, target: Target) -> None:
        next(self._problems(self._terms(data, target), target))

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        terms, features = self._terms(data, target), None
        centres = terms.sets.centres
        if self.kernel and not self.kernel.linear:
            features = FeatureMap.fit(self.kernel, centres[: terms.n_leading])
            centres = features(centres)

        # Solvers fail on features far from the origin, and b can absorb any shift.
        offset = terms.weights @ centres / terms.weights.sum()
        terms = replace(terms, sets=replace(terms.sets, centres=difference(centres, offset)))
        del centres
        solutions, dual_coef = [], []
        for problem in self._problems(terms, target):
            solutions.append(solve(problem, self.solver))
            dual_coef.append(dual_coefficients(problem, solutions[-1].duals, terms))

        self.coef_ = np.vstack([solution.w for solution in solutions])
        intercepts = np.hstack([solution.b for solution in solutions]) + terms.level
        self.intercept_ = intercepts - self.coef_ @ offset
        self.expansion_ = vars(features.expansion(self.coef_)) if features else None
        self.dual_coef_ = np.vstack(dual_coef)

        fit = Fit(
            self, data, target, terms, solutions, terms.sets.centres @ self.coef_.T + intercepts
        )
        self.summary_, self.collapsed_, self.solver_note_ = summarize(fit), fit.collapsed, fit.note
        self.n_iter_ = max(solution.iterations for solution in solutions)

    def get_boundary(self) -> Boundary:
        expansion = Expansion(**self.expansion_) if self.expansion_ else None
        return Boundary(self.coef_, self.intercept_, expansion)

    def predict(self, data: UncertainData) -> Predictions:
        return self._predictions(self.get_boundary(), data, numeric=self.n_classes_ is None)

    def sample_predictions(self, data: UncertainData, target: Target) -> Predictions:
        n_classes = len(target.classes) if isinstance(target, ClassTarget) else 0
        count, expansion = n_classes if n_classes > 2 else 1, None
        if self.kernel and not self.kernel.linear:
            kernel = adapt_kernel(self.kernel, data.mean)
            expansion = Expansion(kernel, data.mean[:1], np.zeros((1, count)))
        blank = Boundary(np.zeros((count, data.shape[1])), np.ones(count), expansion)
        return self._predictions(blank, data, numeric=not n_classes)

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

    def _terms(self, data: UncertainData, target: Target) -> Terms:
        """The terms of the loss, once the settings are known to suit the data and the target."""
        self._require_suitable(target)
        warn_of_scale(self, data, target)
        weights = self._weights(target) if isinstance(target, ClassTarget) else target.weights
        if isinstance(target, NumericTarget) and target.std.any() and not data.knowledge:
            # Only the target has errors. They still count, by the uncertainty model's radius.
            data = UncertainData(
                data.mean, std=0.0, lower=data.mean, upper=data.mean, extras=data.extras
            )
        sets = sets_of(data, self.uncertainty)
        terms = Terms.of(self._mapped(sets, data, weights), sets.radii_in_errors(), target, weights)
        return terms.shared_with(data.mean, self.worst_case_share)

    def _require_suitable(self, target: Target) -> None:
        for name in _UNUSED[target.kind]:
            value, default = getattr(self, name), default_of(self.__dataclass_fields__[name])
            if (value.name if isinstance(value, Plugin) else value) != default:
                raise InputError(
                    f"This has no meaning in predicting {target.kind}. Remove it.", (name,)
                )
        if isinstance(target, NumericTarget) and self.loss.has_probabilities():
            message = (
                f"The loss '{self.loss.name}' is for classes. Use 'expected_hinge' for a number."
            )
            raise InputError(message, ("loss",))
        several = isinstance(target, ClassTarget) and len(target.classes) > 2
        if several and self.multiclass == "joint" and self.loss.smooth:
            raise InputError(
                f"The joint program takes the worst-case hinge, not the loss '{self.loss.name}'."
                " Remove `loss` or `multiclass`.",
                ("multiclass",),
            )

    def _mapped(self, sets: Sets, data: UncertainData, weights: Floats) -> Sets:
        """The training sets. Under a kernel: the spheres in feature space, not yet moved there."""
        require(self.rule, data)
        if self.loss.smooth and not sets.gaussian:
            raise InputError(
                f"The loss '{self.loss.name}' is smooth, so it needs ellipsoids or points."
                " Use `uncertainty: ellipsoid` on data with a spread, or `none`."
            )
        if self.kernel is None or (self.kernel.linear and not self.kernel.feature_radius):
            return sets
        stated = data.per_example(self.kernel.feature_radius)
        if (stated < 0).any():
            raise InputError(f"`feature_radius` is negative at row {(stated < 0).argmax()}.")
        owners = slice(None) if sets.owners is None else sets.owners
        kernel = adapt_kernel(self.kernel, sets.centres[weights[owners] > 0])  # As in `fit`.
        radii = feature_radii(kernel, sets.radii()) + stated[owners]
        if not radii.any():
            return Points(sets.centres, owners=sets.owners)
        return Ellipsoids.spheres(sets.centres, radii, sets.owners)

    def _weights(self, target: ClassTarget) -> Floats:
        """Each example's weight c_i."""
        classes = target.classes
        totals = np.bincount(target.values, target.weights, minlength=len(classes))
        by_class = np.ones(len(classes))
        if self.class_weight == "balanced":
            by_class = ratio(totals.mean(), totals.astype(np.float64))
        elif isinstance(self.class_weight, Mapping):
            known = classes.tolist()
            names = [str(label) for label in known]
            for label, weight in self.class_weight.items():
                if label not in known and str(label) not in names:
                    message = f"No example has the label {label!r}. {suggest(label, names)}"
                    raise InputError(message, ("class_weight",))
                by_class[known.index(label) if label in known else names.index(str(label))] = weight
        if not (present := totals * by_class > 0).all():
            raise InputError(
                f"The class {classes.tolist()[present.argmin()]!r} has no example of a weight"
                " above zero. Give it some, or leave the class out."
            )
        weights: Floats = target.weights * by_class[target.values]
        return weights

    def _problems(self, terms: Terms, target: Target) -> Iterator[Problem | JointProblem]:
        for problem in problems_of(self, terms, target):
            if refusal := refusal_of(self.solver, problem):
                message = f"The solver '{self.solver.name}' cannot take {refusal}. Use 'auto'."
                raise InputError(message, ("solver",))
            yield problem
