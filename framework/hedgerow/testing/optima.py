"""Problems whose optimum is known without a solver, because they are built around it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.data.spread import AxisSpread, FactorSpread
from hedgerow.plugin.validation import build
from hedgerow.svm.joint import JointProblem
from hedgerow.svm.loss import Loss
from hedgerow.svm.problem import Intercept, Problem
from hedgerow.svm.sets import BoxEllipsoids, Boxes, Ellipsoids, Points, Sets, TwoSidedEllipsoids

if TYPE_CHECKING:
    from cvxpy import Constraint, Expression

_COUNT = 18
_W = np.array([1.0, -0.7, 0.4])


@dataclass(frozen=True, eq=False)
class Known:
    """A problem, and the hyperplane that solves it. Only an `easy` one must be solved."""

    problem: Problem | JointProblem
    w: Floats
    b: Intercept
    easy: bool = True


class Diamonds(Sets):
    """Balls of the 1-norm: a shape that no solver can know by its class."""

    size: Floats

    def worst_shifts(self, directions: Floats) -> Floats:
        axes = np.eye(directions.shape[1])[np.abs(directions).argmax(axis=1)]
        shifts: Floats = -self.size[:, None] * axes * np.sign(directions)
        return shifts

    def constraints(self, w: "Expression", signs: Floats, room: "Expression") -> list["Constraint"]:
        import cvxpy as cp

        return [self.size * cp.norm_inf(w) <= room]


class Logistic(Loss):
    """A smooth, convex loss that no solver can know by its name."""

    name = "logistic_of_the_worst_point"

    def values(self, scores: Floats, reaches: Floats, margins: Floats) -> Floats:
        return np.logaddexp(0, margins - scores + reaches)

    def slopes(self, scores: Floats, reaches: Floats, margins: Floats) -> tuple[Floats, Floats]:
        pull = -np.expm1(-self.values(scores, reaches, margins))
        return -pull, pull


def known_optima() -> dict[str, Known]:
    rng, shape = np.random.default_rng(0), (_COUNT, len(_W))
    zeros, ones = np.zeros(shape), np.ones(_COUNT)
    first, second, third = rng.uniform(0.1, 0.5, (3, *shape))
    factors = 0.2 * rng.standard_normal((_COUNT, 2, len(_W)))
    shapes = {
        "points": Points(zeros),
        "spheres": Ellipsoids.spheres(zeros, first[:, 0]),
        "axis-aligned ellipsoids": Ellipsoids(zeros, AxisSpread(first), 1 + second[:, 0]),
        "tilted, flat ellipsoids": Ellipsoids(zeros, FactorSpread(factors), ones),
        "boxes": Boxes(zeros, first),
        "boxes cut by ellipsoids": BoxEllipsoids(zeros, first, second, third, 1.5),
        "boxes cut by two-sided ellipsoids": BoxEllipsoids(zeros, first, second, third, 1.5, first),
        "two-sided ellipsoids": TwoSidedEllipsoids(zeros, first, second, 1 + third[:, 0]),
        "sets of a plugin's own shape": Diamonds(zeros, first[:, 0]),
    }
    hinge, cases = build(Loss, "worst_case_hinge"), {}
    for name, sets in shapes.items():
        cases[name] = _around(_W, sets, hinge, ones)
        cases[f"{name}, with a `norm_bound`"] = _bounded(cases[name])
        if sets.gaussian:
            cases[f"{name}, with a smooth loss"] = _around(_W, sets, Logistic(), ones)
    uneven = _around(_W, shapes["points"], hinge, 2 * first[:, 0])
    cases["points with `margins` other than 1, and a `norm_bound`"] = _bounded(uneven)
    stretched = _around(_W * 10, shapes["points"], hinge, ones, scales=np.array([0.01, 1, 100]))
    cases["points on very different scales"] = replace(stretched, easy=False)
    cases["three classes in a joint program"] = _in_a_row(hinge)
    return cases


def _in_a_row(hinge: Loss) -> Known:
    """Intervals of width 1/2 at -1, 0 and 1. Leads of 1 across gaps of 1/2 need slopes 4 apart."""
    sets = Boxes(np.array([[-1.0], [0.0], [1.0]]), np.full((3, 1), 0.25))
    problem = JointProblem(
        sets=sets, labels=np.arange(3), costs=np.full(3, 100.0), margins=np.ones(3), loss=hinge
    )
    return Known(problem, np.array([[-4.0], [0.0], [4.0]]), np.array([-2.0, 0.0, -2.0]))


def _around(w: Floats, sets: Sets, loss: Loss, margins: Floats, scales: Floats | int = 1) -> Known:
    """Place the sets, and choose the costs, so that `w` meets the optimality conditions.

    With x_i the worst point of set i and alpha_i its dual, those are w = sum_i alpha_i y_i x_i,
    sum_i alpha_i y_i = 0, and alpha_i = -costs_i loss'. So a hinge's alpha_i is the cost inside the
    margin, 0 outside it, and anything between on it.
    """
    rng, signs = np.random.default_rng(1), np.resize([1.0, -1.0], _COUNT)
    beyond = np.resize([0.0, 0.0, 0.0, 0.0, -0.6, -1.2, 0.5, 1.0, 2.0], _COUNT) * margins
    pulls = np.select([beyond < 0, beyond == 0], [1.0, 0.5], 0.0)
    if loss.smooth:
        pulls = -loss.slopes(margins + beyond, np.zeros(_COUNT), margins)[0]
    costs = rng.uniform(0.5, 2, _COUNT)
    for side in (signs > 0, signs < 0):
        costs[side] /= costs[side] @ pulls[side]
    costs *= w @ w / ((costs * pulls) @ (margins + beyond))
    duals = costs * pulls

    across = rng.standard_normal(sets.centres.shape) * scales
    across -= np.outer(across @ w, w / (w @ w))
    across -= np.outer(signs, (duals * signs) @ across / duals.sum())
    worst = across + np.outer(signs * (margins + beyond), w / (w @ w))
    centres = worst - sets.worst_shifts(np.outer(signs, w))
    offset = centres.mean(axis=0) + 0.2 * w / (w @ w)
    placed = replace(sets, centres=centres - offset)
    problem = Problem(sets=placed, signs=signs, costs=costs, margins=margins, loss=loss)
    return Known(problem, w, float(w @ offset))


def _bounded(known: Known) -> Known:
    """The same optimum in the other form. Its costs differ, so a solver must mind the bound."""
    problem, bound = known.problem, float(np.linalg.norm(known.w))
    return replace(known, problem=replace(problem, norm_bound=bound, costs=problem.costs / 10))
