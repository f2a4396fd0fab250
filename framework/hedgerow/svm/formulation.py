"""Every task of the SVM, stated as `Problem`s or as a `JointProblem`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.data.target import NumericTarget, Target
from hedgerow.errors import InputError
from hedgerow.svm.joint import JointProblem
from hedgerow.svm.problem import Problem
from hedgerow.svm.sets import Points, Sets
from hedgerow.svm.settings import SVMSettings
from hedgerow.svm.solver import refusal_of
from hedgerow.svm.terms import Terms


def problems_of(svm: SVMSettings, terms: Terms, target: Target) -> Iterator[Problem | JointProblem]:
    """One problem, except that one against the rest takes one for each class."""
    for problem in _problems(svm, terms, target):
        if refusal := refusal_of(svm.solver, problem):
            message = f"The solver '{svm.solver.name}' cannot take {refusal}. Use 'auto'."
            raise InputError(message, ("solver",))
        yield problem


def _problems(svm: SVMSettings, terms: Terms, target: Target) -> Iterator[Problem | JointProblem]:
    sets, margins, costs = terms.sets, np.ones(len(terms.sets)), terms.weights * (svm.C or 1.0)
    form: dict[str, Any] = {"loss": svm.loss, "norm_bound": svm.norm_bound, "tol": svm.tol}
    if isinstance(target, NumericTarget):
        rows, signs = _sides_of_tube(terms, target)
        examples, noise = terms.examples[rows], target.noise
        errors = np.where(signs > 0, noise.plus[examples, 0], noise.minus[examples, 0])
        margins = signs * terms.values[rows] + errors * terms.error_bars[rows] - svm.tube
        yield Problem(sets=sets.take(rows), signs=signs, costs=costs[rows], margins=margins, **form)
        return

    if svm.margin == "radius":
        sets, margins, form["norm_bound"] = Points(sets.centres), _radii_as_margins(sets), 1.0
    form |= {"sets": sets, "costs": costs, "margins": margins}
    n_classes = terms.values.max() + 1
    if n_classes > 2 and svm.multiclass == "joint":
        yield JointProblem(labels=terms.values, **form)
        return
    for positive in [1] if n_classes == 2 else range(n_classes):
        yield Problem(signs=np.where(terms.values == positive, 1.0, -1.0), **form)


def _sides_of_tube(terms: Terms, target: NumericTarget) -> tuple[Ints, Floats]:
    """Each term under the label +1, to be predicted high enough, and under -1, low enough.

    A target that is only known to be below a limit has no first side, and one above it no second.
    """
    limits = target.limits[terms.examples]
    floors, ceilings = np.flatnonzero(limits >= 0), np.flatnonzero(limits <= 0)
    if not (len(floors) and len(ceilings)):
        raise InputError("Every target of a weight above zero is a limit. Give some measured ones.")
    return np.append(floors, ceilings), np.repeat([1.0, -1.0], [len(floors), len(ceilings)])


def dual_coefficients(
    problem: Problem | JointProblem, duals: Floats, terms: Terms, target: Target
) -> Floats:
    """How much each source set adds to each hyperplane's w: a row for each hyperplane."""
    sources = terms.sources
    if isinstance(target, NumericTarget):
        sources = sources[_sides_of_tube(terms, target)[0]]
    if isinstance(problem, JointProblem):
        signed = np.eye(problem.n_classes)[problem.labels].T * duals.sum(axis=1) - duals.T
    else:
        signed = (problem.signs * duals)[None]
    return np.array([np.bincount(sources, row, terms.n_sources) for row in signed])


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
