"""Running a solver and judging its answer, in the same way for every solver."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.errors import SolverError
from hedgerow.interfaces.problem import Problem, Solution
from hedgerow.interfaces.solver import Solver
from hedgerow.plugin.checks import checked, fault


@dataclass(frozen=True, eq=False, kw_only=True)
class Hyperplane:
    """A solution as the framework judged it. `gap` and `duals` are NaN if the solver has none."""

    w: Floats
    b: float
    objective: float
    gap: float
    duals: Floats
    converged: bool
    collapsed: bool
    solver: str
    iterations: int
    note: str


def solve(problem: Problem, solver: Solver) -> Hyperplane:
    zero, constant_b = np.zeros(problem.sets.centres.shape[1]), _best_constant(problem)
    values = problem.losses(zero, constant_b)
    constant = float(problem.costs @ checked(problem.loss, "values", values, problem.signs.shape))

    # Below 1 the gap is absolute, which with a tiny C would let any hyperplane pass.
    tight = replace(problem, tol=problem.tol * (constant if 0 < constant < 1 else 1))
    solution = ask(solver, tight)
    w, b, note = solution.w, solution.b, solution.note
    objective = problem.objective(w, b)
    if not math.isfinite(objective):
        raise SolverError(f"The solver '{solver.name}' ended at an objective of {objective}.")

    bound = math.nan if solution.lower_bound is None else solution.lower_bound
    gap = problem.gap(objective, bound)
    converged = solution.converged and not abs(gap) > problem.tol
    if solution.converged and not converged:
        note = f"its gap is {gap:.2g}, but `tol` is {problem.tol:.2g}"

    if converged and objective >= constant * (1 - problem.tol):
        w, b, objective = zero, constant_b, constant
    elif converged and problem.norm_bound is not None and objective <= tight.tol:
        w, b = _least_norm(tight, solver, w, b)
        objective = problem.objective(w, b)

    positive = problem.sets.centres @ w + b > 0
    return Hyperplane(
        w=w,
        b=b,
        objective=objective,
        gap=abs(problem.gap(objective, bound)),
        duals=np.full(len(problem.sets), np.nan) if solution.duals is None else solution.duals,
        converged=converged,
        collapsed=converged and bool(positive.all() or not positive.any()),
        solver=solution.solver or solver.name,
        iterations=solution.iterations,
        note=note,
    )


def ask(solver: Solver, problem: Problem) -> Solution:
    """The solver's answer, checked, and with w inside its bound."""
    solution = solver.solve(problem)
    if not isinstance(solution, Solution):
        raise fault(solver, f"returned {type(solution).__name__}, not a Solution")
    w = checked(solver, "w", solution.w, problem.sets.centres.shape[1:]).astype(np.float64)
    b = float(checked(solver, "b", solution.b, ()))
    if solution.duals is not None:
        checked(solver, "duals", solution.duals, problem.signs.shape)
    if solution.lower_bound is not None:
        checked(solver, "lower bound", solution.lower_bound, ())
    if problem.norm_bound is not None and (norm := np.linalg.norm(w)) > problem.norm_bound:
        w, b = w * (problem.norm_bound / norm), b * float(problem.norm_bound / norm)
    return replace(solution, w=w, b=b)


def _best_constant(problem: Problem) -> float:
    """The b that minimizes the hinge at w = 0; the least, if several do.

    The slope in b starts at minus the positive class's cost, and each example raises it by its own
    cost at b = y_i margin_i. With unit margins this gives +-1, for the heavier class.
    """
    kinks = problem.signs * problem.margins
    order = np.argsort(kinks)
    needed = problem.costs[problem.signs > 0].sum() * (1 - 1e-12)
    return float(kinks[order[np.searchsorted(np.cumsum(problem.costs[order]), needed)]])


def _least_norm(problem: Problem, solver: Solver, w: Floats, b: float) -> tuple[Floats, float]:
    """Among the many hyperplanes of zero loss, the shortest, given one of them.

    That is the hard-margin problem, which the C form solves exactly once C exceeds every dual.
    Zero loss survives scaling (w, b) and the margins together, so scale until |w| is about 1;
    then sum_i alpha_i margin_i = |w|^2 bounds the duals.
    """
    signs, wanted = problem.signs, problem.margins > 0
    worst = signs * (problem.sets.centres @ w + b) - problem.sets.reach_along(w, signs)
    spare = max(1.0, (worst[wanted] / problem.margins[wanted]).min())
    scale = float(np.linalg.norm(w) / spare)
    margins = problem.margins / scale
    costs = np.full(len(signs), 10 / margins[wanted].min())
    hard = replace(problem, norm_bound=None, margins=margins, costs=costs, tol=problem.tol / 100)
    shortest = ask(solver, hard)

    # Stretch away what the solver's tolerance left of the loss.
    v, c = shortest.w * scale, shortest.b * scale
    shortfall = (problem.losses(v, c)[wanted] / problem.margins[wanted]).max()
    if shortfall < 1:
        v, c = v / (1 - shortfall), c / (1 - shortfall)
    better = np.linalg.norm(v) <= np.linalg.norm(w) and problem.objective(v, c) <= problem.tol
    return (v, float(c)) if better else (w, b)
