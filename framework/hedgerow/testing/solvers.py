"""The check of a solver: it must find known optima, and claim no more than it did."""

from typing import Any

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.errors import InputError, SolverError
from hedgerow.svm.problem import Problem
from hedgerow.svm.solve import ask
from hedgerow.svm.solver import Solver, refusal_of
from hedgerow.testing.harness import Broken, built, expect, run_cases
from hedgerow.testing.optima import Known, known_optima

# A hundred times the problems' `tol`: room for rounding, and far less than any mistake costs.
_SLACK = 1e-4


def check_solver(plugin: Any) -> None:
    """Check the hyperplane, status, lower bound and duals on problems of known optimum.

    They cover each shape of set, each form of the problem, the joint program, and smooth losses.
    Those that the solver's `refusal` turns down are skipped.

    Parameters
    ----------
    plugin : its class, an instance, its name, or a mapping with `name`.
    """
    solver = built(Solver, plugin)
    run_cases(solver, known_optima(), lambda known: _check(solver, known))


def _check(solver: Solver, known: Known) -> None:
    problem = known.problem
    if refusal := refusal_of(solver, problem):
        raise InputError(f"It cannot take {refusal}")
    try:
        solution = ask(solver, problem)
    except SolverError as error:
        expect(not known.easy, f"failed on an easy problem: {error}")
        return
    optimum, reached = (
        problem.objective(known.w, known.b),
        problem.objective(solution.w, solution.b),
    )
    outcome = f"its hyperplane's objective is {reached:.7g}, and the optimum is {optimum:.7g}"

    if (bound := solution.lower_bound) is not None:
        expect(
            problem.gap(optimum, bound) >= -problem.tol,
            f"reports a false lower bound: {bound:.7g}, above the optimum of {optimum:.7g}",
        )
    if not solution.converged:
        cure = ". Turn down smooth losses with `super().refusal(problem)`" * problem.loss.smooth
        expect(not known.easy, f"did not converge on an easy problem: {outcome}{cure}")
        return
    expect(
        problem.gap(reached, optimum) <= _SLACK,
        f"claims to have converged, but {outcome}. Set `converged` only within `problem.tol` of"
        " it, and turn down in `refusal` what the solver cannot take",
    )
    if bound is not None and (gap := problem.gap(reached, bound)) > problem.tol:
        raise Broken(f"claims to have converged, but its own bound leaves a gap of {gap:.2g}")
    if solution.duals is not None and known.easy and not problem.loss.smooth:
        _check_duals(known, np.asarray(solution.duals), optimum)


def _check_duals(known: Known, duals: Floats, optimum: float) -> None:
    problem = known.problem
    if not isinstance(problem, Problem):
        return
    worst = problem.sets.centres + problem.sets.worst_shifts(np.outer(problem.signs, known.w))
    rounding = 1e-3 * problem.costs.max()
    expect(
        (duals >= -rounding) & (duals <= problem.costs + rounding),
        "has duals outside [0, costs]. Give alpha_i, without the label's sign",
    )
    bound = problem.lower_bound(duals, worst)
    expect(
        problem.gap(optimum, bound) <= 1e-2,
        f"has duals that are not optimal: they give {bound:.7g}, and the optimum is {optimum:.7g}",
    )
