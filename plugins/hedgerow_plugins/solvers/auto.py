"""The default solver, which picks among the others."""

from dataclasses import replace
from typing import Any

from hedgerow import JointProblem, Problem, Solution, Solver, SolverError
from hedgerow_plugins.solvers.conic import Clarabel
from hedgerow_plugins.solvers.lbfgs import LBFGS
from hedgerow_plugins.solvers.native import Native

_IN_ORDER: tuple[Solver, ...] = (Native(), Clarabel(), LBFGS())


class Auto(Solver):
    """`native` where it applies and certifies, else `clarabel`; `lbfgs` for a smooth loss.

    The result names the solver that finished, and says why it took over.
    """

    name = "auto"

    def refusal(self, problem: Problem) -> str | None:
        refusals = [solver.refusal(problem) for solver in _IN_ORDER]
        return refusals[-1] if all(refusals) else None

    def solve(self, problem: Problem | JointProblem) -> Solution:
        """If no solver converges, this is the best of their answers."""
        attempts: list[Solution] = []
        notes: list[str] = []
        sample = problem if isinstance(problem, Problem) else problem.pairs[0].problem
        for solver in _IN_ORDER:
            if refusal := solver.refusal(sample):
                if not problem.loss.smooth and not notes:
                    notes.append(f"{solver.name} cannot take {refusal}")
                continue
            run: Any = solver.solve if problem is sample else solver.solve_joint
            try:
                solution: Solution = replace(run(problem), solver=solver.name)
            except SolverError as error:
                notes.append(str(error))
                continue
            if solution.converged:
                return replace(solution, note="; ".join(notes))
            attempts.append(solution)
            notes.append(f"{solver.name}: {solution.note}")
        if not attempts:
            raise SolverError("; ".join(notes))
        best = min(attempts, key=lambda attempt: problem.objective(attempt.w, attempt.b))
        return replace(best, note="; ".join(notes))

    solve_joint = solve
