"""Running a solver and judging its answer, in the same way for every solver."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.errors import SolverError
from hedgerow.plugin.checks import checked, fault
from hedgerow.svm.joint import JointProblem
from hedgerow.svm.problem import Intercept, Problem, Solution
from hedgerow.svm.solver import Solver
from hedgerow.svm.ties import best_constant, merge_tied_classes


@dataclass(frozen=True, eq=False, kw_only=True)
class Judged(Solution):
    """A solution as the framework judged it. `gap` and `duals` are NaN if the solver has none."""

    objective: float
    gap: float
    duals: Floats
    solver: str


def solve(problem: Problem | JointProblem, solver: Solver) -> Judged:
    (count, d), classes = problem.sets.centres.shape, _class_axis(problem)
    zero, constant_b = np.zeros((*classes, d)), best_constant(problem)
    values = problem.losses(zero, constant_b)
    constant = float(problem.costs @ checked(problem.loss, "values", values, (count,)))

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
    elif converged and isinstance(problem, JointProblem):
        w, b = merge_tied_classes(problem, w, b, np.fmin(bound, objective))
        objective = problem.objective(w, b)

    return Judged(
        w=w,
        b=b,
        objective=objective,
        gap=abs(problem.gap(objective, bound)),
        duals=np.full((count, *classes), np.nan) if solution.duals is None else solution.duals,
        converged=converged,
        solver=solution.solver or solver.name,
        iterations=solution.iterations,
        note=note,
    )


def ask(solver: Solver, problem: Problem | JointProblem) -> Solution:
    """The solver's answer, checked, and with w inside its bound."""
    (count, d), classes = problem.sets.centres.shape, _class_axis(problem)
    solution = (
        solver.solve(problem) if isinstance(problem, Problem) else solver.solve_joint(problem)
    )
    if not isinstance(solution, Solution):
        raise fault(solver, f"returned {type(solution).__name__}, not a Solution")
    w = checked(solver, "w", solution.w, (*classes, d)).astype(np.float64)
    b: Intercept = checked(solver, "b", solution.b, classes).astype(np.float64)
    b = b if classes else float(b)
    if solution.duals is not None:
        checked(solver, "duals", solution.duals, (count, *classes))
    if solution.lower_bound is not None:
        checked(solver, "lower bound", solution.lower_bound, ())
    if problem.norm_bound is not None and (norm := np.linalg.norm(w)) > problem.norm_bound:
        w, b = w * (problem.norm_bound / norm), b * float(problem.norm_bound / norm)
    return replace(solution, w=w, b=b)


def _class_axis(problem: Problem | JointProblem) -> tuple[int, ...]:
    return (problem.n_classes,) if isinstance(problem, JointProblem) else ()


def _least_norm(
    problem: Problem | JointProblem, solver: Solver, w: Floats, b: Intercept
) -> tuple[Floats, Intercept]:
    """Among the many hyperplanes of zero loss, the shortest, given one of them.

    That is the hard-margin problem, which the C form solves exactly once C exceeds every dual.
    Zero loss survives scaling (w, b) and the margins together, so scale until |w| is about 1;
    then sum_i alpha_i margin_i = |w|^2 bounds the duals. A tube has margins of both signs, so
    there is no such bound, and C is raised until the loss is gone.
    """
    wanted, tube = problem.margins > 0, bool((problem.margins < 0).any())
    spare = 1.0 if tube else max(1.0, _least_share_of_margin(problem, w, b))
    scale = float(np.linalg.norm(w) / spare)
    margins = problem.margins / scale
    hard = replace(problem, norm_bound=None, margins=margins, tol=problem.tol / 100)
    costs = 10.0 ** np.arange(1, 8, 2) / margins.max() if tube else [10 / margins[wanted].min()]
    for cost in costs:
        shortest = ask(solver, replace(hard, costs=np.full(len(margins), cost)))
        v, c = shortest.w * scale, shortest.b * scale
        if not tube and 0 < (share := _least_share_of_margin(problem, v, c)) < 1:
            v, c = v / share, c / share  # Stretch away the loss that the solver's tolerance left.
        if np.linalg.norm(v) <= np.linalg.norm(w) and problem.objective(v, c) <= problem.tol:
            return v, c
    return w, b


def _least_share_of_margin(problem: Problem | JointProblem, w: Floats, b: Intercept) -> float:
    """The least ratio of a set's worst score to its margin, among the positive margins."""
    wanted = problem.margins > 0
    return float((problem.worst_scores(w, b)[wanted] / problem.margins[wanted]).min())
