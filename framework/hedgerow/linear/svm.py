"""The `svm` learner: the papers' robust support vector machine."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from hedgerow.arrays import Floats, Ints, difference, ratio
from hedgerow.data.target import ClassTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, suggest
from hedgerow.interfaces.boundary import Boundary, Expansion
from hedgerow.interfaces.guarantee import BoundaryGuarantee
from hedgerow.interfaces.kernel import Kernel, adapt_kernel, feature_radii
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.loss import Loss
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.problem import Problem
from hedgerow.interfaces.rule import PredictionRule, apply_rule
from hedgerow.interfaces.solver import Solver
from hedgerow.interfaces.uncertainty import UncertaintyModel, sets_of
from hedgerow.linear.features import FeatureMap
from hedgerow.linear.probabilities import class_probabilities
from hedgerow.linear.solve import solve
from hedgerow.linear.summary import summarize
from hedgerow.plugin.checks import require
from hedgerow.plugin.declared import param
from hedgerow.sets import Ellipsoids, Points, Sets


class SVM(Learner):
    """A support vector machine that holds up over each example's whole uncertainty set.

    It fits one hyperplane for two classes, and otherwise one for each class against the rest.
    """

    name = "svm"
    _transient = ("hyperplanes_", "dual_coef_")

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

    def validate(self) -> None:
        forms = [name for name in ("C", "norm_bound", "margin") if getattr(self, name) is not None]
        if len(forms) > 1:
            raise InputError(
                f"`{forms[0]}` and `{forms[1]}` select different forms of the problem. Keep one."
            )
        if self.loss.smooth and forms and forms != ["C"]:
            raise InputError(f"The loss '{self.loss.name}' takes `C`, not `{forms[0]}`.")

    @property
    def gives(self) -> Collection[str]:
        probabilities = ["probabilities"] if self.loss.has_probabilities() else []
        return ("scores", "boundary", "guarantee", *probabilities)

    @property
    def uses_uncertainty(self) -> bool:
        return bool(
            not (self.uncertainty and self.uncertainty.ignores_uncertainty)
            or self.loss.smooth
            or self.rule.needs
            or (self.kernel and self.kernel.feature_radius)
        )

    @property
    def role(self) -> Literal["baseline"] | None:
        return None if self.uses_uncertainty else "baseline"

    def check(self, data: UncertainData, target: Target) -> None:
        assert isinstance(target, ClassTarget)
        next(self._problems(*self._training_sets(data, target), len(target.classes)))

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        assert isinstance(target, ClassTarget)
        sets, labels, weights = self._training_sets(data, target)
        used = weights > 0
        if not used.all():
            sets, labels, weights = sets.take(used), labels[used], weights[used]

        features = None
        if self.kernel and not self.kernel.linear:
            features = FeatureMap.fit(self.kernel, sets.centres)
            sets = replace(sets, centres=features(sets.centres))

        # Solvers fail on features far from the origin, and b can absorb any shift.
        offset = weights @ sets.centres / weights.sum()
        sets = replace(sets, centres=difference(sets.centres, offset))
        planes, dual_coef = [], []
        for problem in self._problems(sets, labels, weights, len(target.classes)):
            planes.append(solve(problem, self.solver))
            dual_coef.append(np.zeros(len(used)))
            dual_coef[-1][used] = problem.signs * planes[-1].duals

        self.coef_ = np.array([plane.w for plane in planes])
        self.intercept_ = np.array([plane.b for plane in planes]) - self.coef_ @ offset
        self.expansion_ = vars(features.expansion(self.coef_)) if features else None
        self.hyperplanes_, self.dual_coef_ = planes, np.array(dual_coef)
        self.summary_ = summarize(planes, target)

    def get_boundary(self) -> Boundary:
        expansion = Expansion(**self.expansion_) if self.expansion_ else None
        return Boundary(self.coef_, self.intercept_, expansion)

    def predict(self, data: UncertainData) -> Predictions:
        return self._predictions(self.get_boundary(), data)

    def sample_predictions(self, data: UncertainData, target: Target) -> Predictions:
        assert isinstance(target, ClassTarget)
        count, expansion = 1 if len(target.classes) == 2 else len(target.classes), None
        if self.kernel and not self.kernel.linear:
            kernel = adapt_kernel(self.kernel, data.mean)
            expansion = Expansion(kernel, data.mean[:1], np.zeros((1, count)))
        blank = Boundary(np.zeros((count, data.shape[1])), np.ones(count), expansion)
        return self._predictions(blank, data)

    def _predictions(self, boundary: Boundary, data: UncertainData) -> Predictions:
        scores, radius = boundary.scores(data), self.kernel.feature_radius if self.kernel else 0.0
        return Predictions(
            labels=apply_rule(self.rule, boundary, data, self.uncertainty),
            scores=scores,
            probabilities=class_probabilities(self.loss, boundary, data, scores, self.uncertainty),
            boundary=boundary,
            guarantee=BoundaryGuarantee(boundary, data, radius),
        )

    def _saved_params(self) -> dict[str, Any]:
        """Predicting takes no solver, and a label may be of a type that a file cannot hold."""
        weights = self.class_weight
        if isinstance(weights, Mapping):
            weights = {str(label): weight for label, weight in weights.items()}
        return self.get_params() | {"solver": "auto", "class_weight": weights}

    def _training_sets(self, data: UncertainData, target: ClassTarget) -> tuple[Sets, Ints, Floats]:
        """The sets, each with its example's label and weight."""
        weights = self._weights(target)
        sets = self._sets(data, weights)
        owners = slice(None) if sets.owners is None else sets.owners
        return sets, target.values[owners], weights[owners]

    def _sets(self, data: UncertainData, weights: Floats) -> Sets:
        """The training sets. Under a kernel: the spheres in feature space, not yet moved there."""
        require(self.rule, data)
        sets = sets_of(data, self.uncertainty)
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

    def _problems(
        self, sets: Sets, labels: Ints, weights: Floats, n_classes: int
    ) -> Iterator[Problem]:
        margins, norm_bound = np.ones(len(sets)), self.norm_bound
        if self.margin == "radius":
            sets, margins, norm_bound = Points(sets.centres), _radii_as_margins(sets), 1.0
        for positive in [1] if n_classes == 2 else range(n_classes):
            problem = Problem(
                sets=sets,
                signs=np.where(labels == positive, 1.0, -1.0),
                costs=weights * (self.C or 1.0),
                margins=margins,
                loss=self.loss,
                norm_bound=norm_bound,
                tol=self.tol,
            )
            if refusal := self.solver.refusal(problem):
                message = f"The solver '{self.solver.name}' cannot take {refusal}. Use 'auto'."
                raise InputError(message, ("solver",))
            yield problem


def _radii_as_margins(sets: Sets) -> Floats:
    """The margins of Bhattacharyya's (16)."""
    radii = sets.sphere_radii()
    if radii is None:
        raise InputError(
            "`margin: radius` needs spheres: ellipsoids whose std is the same for every feature."
            " Use `C` or `norm_bound` for other sets.",
            ("margin",),
        )
    if not radii.any():
        raise InputError(
            "`margin: radius` needs a sphere of positive radius, or w = 0 would have no loss."
            " Use `C` or `norm_bound` for exact data.",
            ("margin",),
        )
    return radii
