"""The `native` solver: an interior-point method that sees the structure of the built-in sets."""

from dataclasses import replace

import numpy as np

from hedgerow import BoxEllipsoids, Boxes, Ellipsoids, Points, Problem, Solution, Solver, param


class Native(Solver):
    """A structured interior-point method for the built-in sets. It is by far the fastest."""

    name = "native"

    max_iter: int = param("The most iterations.", default=200, ge=1)

    def refusal(self, problem: Problem) -> str | None:
        if type(problem.sets) not in (Points, Ellipsoids, Boxes, BoxEllipsoids):
            return f"sets of the shape {type(problem.sets).__name__}"
        return super().refusal(problem)

    def solve(self, problem: Problem) -> Solution:
        from hedgerow_plugins.solvers.native.iteration import minimize
        from hedgerow_plugins.solvers.native.programs import programs
        from hedgerow_plugins.solvers.native.span import in_span

        problem, basis = in_span(problem)
        spent = 0
        for program in programs(problem):
            with np.errstate(all="raise", under="ignore"):
                solution = minimize(problem, program, self.max_iter)
            spent += solution.iterations
            if solution.converged:
                break
        return replace(
            solution, w=solution.w if basis is None else basis @ solution.w, iterations=spent
        )
