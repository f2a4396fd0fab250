"""The default solver, which picks among the others."""

from collections.abc import Callable
from dataclasses import replace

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

    def solve(self, problem: Problem) -> Solution:
        return _first_to_converge(problem, problem, lambda solver: solver.solve(problem))

    def solve_joint(self, problem: JointProblem) -> Solution:
        pair = problem.pairs[0].problem
        return _first_to_converge(problem, pair, lambda solver: solver.solve_joint(problem))


def _first_to_converge(
    problem: Problem | JointProblem, sample: Problem, run: Callable[[Solver], Solution]
) -> Solution:
    """Run the solvers that accept `sample`, in order. If none converges, take the best answer."""
    attempts: list[Solution] = []
    notes: list[str] = []
    for solver in _IN_ORDER:
        if refusal := solver.refusal(sample):
            if not problem.loss.smooth and not notes:
                notes.append(f"{solver.name} cannot take {refusal}")
            continue
        try:
            solution = replace(run(solver), solver=solver.name)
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
