"""A model's settings, and the path from data to fitted hyperplanes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, Ints, difference, ratio
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, suggest
from hedgerow.plugin.base import require
from hedgerow.plugin.calls import adapt_kernel, sets_of
from hedgerow.plugin.declared import Declared, param
from hedgerow.plugin.kinds import Kernel, Loss, PredictionRule, Solver, UncertaintyModel
from hedgerow.prediction.boundary import Boundary, Expansion, require_complete
from hedgerow.sets import Ellipsoids, Points, Sets
from hedgerow.training.features import FeatureMap, feature_radii
from hedgerow.training.problem import Problem
from hedgerow.training.solve import Hyperplane, solve


@dataclass(frozen=True, eq=False)
class Training:
    """The outcome of a fit: one hyperplane for two classes, else one per class against the rest.

    `dual_coef` is y_i alpha_i, with a row per hyperplane and a column per set.
    """

    boundary: Boundary
    hyperplanes: list[Hyperplane]
    dual_coef: Floats

    @property
    def objective(self) -> float:
        return sum(plane.objective for plane in self.hyperplanes)

    @property
    def gap(self) -> float:
        return float(np.max([plane.gap for plane in self.hyperplanes]))

    @property
    def solver(self) -> str:
        return "+".join(dict.fromkeys(plane.solver for plane in self.hyperplanes))

    @property
    def note(self) -> str:
        return "; ".join(dict.fromkeys(plane.note for plane in self.hyperplanes if plane.note))

    @property
    def status(self) -> Literal["solved", "collapsed", "unconverged"]:
        if not all(plane.converged for plane in self.hyperplanes):
            return "unconverged"
        return "collapsed" if any(plane.collapsed for plane in self.hyperplanes) else "solved"


class Recipe(Declared):
    """The parameters of `RobustSVC`, and of a config's model."""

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

    def check(self, data: UncertainData, classes: NDArray[Any], labels: Ints) -> None:
        """Raise what `train` would raise about the input, without fitting anything."""
        weights = self._weights(classes, labels, np.ones(len(data)))
        sets = self._sets(data, weights)
        next(self._problems(*_per_set(sets, labels, weights), len(classes)))

    def train(
        self,
        data: UncertainData,
        classes: NDArray[Any],
        labels: Ints,
        sample_weight: Floats | None = None,
    ) -> Training:
        given = np.ones(len(data)) if sample_weight is None else sample_weight
        weights = self._weights(classes, labels, given)
        sets, labels, weights = _per_set(self._sets(data, weights), labels, weights)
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
        for problem in self._problems(sets, labels, weights, len(classes)):
            planes.append(solve(problem, self.solver))
            dual_coef.append(np.zeros(len(used)))
            dual_coef[-1][used] = problem.signs * planes[-1].duals

        w = np.array([plane.w for plane in planes])
        b = np.array([plane.b for plane in planes]) - w @ offset
        expansion = Expansion.of(features, w) if features else None
        return Training(Boundary(w, b, expansion), planes, np.array(dual_coef))

    def _sets(self, data: UncertainData, weights: Floats) -> Sets:
        """The training sets. Under a kernel: the spheres in feature space, not yet moved there."""
        require_complete(data)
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
        kernel = adapt_kernel(self.kernel, sets.centres[weights[owners] > 0])  # As in `train`.
        radii = feature_radii(kernel, sets.radii()) + stated[owners]
        if not radii.any():
            return Points(sets.centres, owners=sets.owners)
        return Ellipsoids.spheres(sets.centres, radii, sets.owners)

    def _weights(self, classes: NDArray[Any], labels: Ints, sample_weight: Floats) -> Floats:
        """Each example's weight c_i."""
        totals = np.bincount(labels, sample_weight, minlength=len(classes))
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
        return sample_weight * by_class[labels]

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


def _per_set(sets: Sets, labels: Ints, weights: Floats) -> tuple[Sets, Ints, Floats]:
    """The sets, each with its example's label and weight."""
    if sets.owners is None:
        return sets, labels, weights
    return sets, labels[sets.owners], weights[sets.owners]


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
