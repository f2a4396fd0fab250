"""The solver as a plugin."""

from functools import partial

from hedgerow import (
    AxisSpread,
    BoxEllipsoids,
    Boxes,
    Ellipsoids,
    FactorSpread,
    JointProblem,
    Points,
    Problem,
    Solution,
    Solver,
    TwoSidedEllipsoids,
    param,
)

_KNOWN = (Points, Ellipsoids, TwoSidedEllipsoids, Boxes, BoxEllipsoids, AxisSpread, FactorSpread)


class Native(Solver):
    """An interior-point method for the built-in sets, about as cheap as a plain SVM."""

    name = "native"

    max_iter: int = param("The most iterations of one run of the method.", default=200, ge=1)

    def refusal(self, problem: Problem) -> str | None:
        sets = problem.sets
        for part in [sets, sets.spread] if isinstance(sets, Ellipsoids) else [sets]:
            if type(part) not in _KNOWN:  # A subclass may have another shape.
                return f"sets of the shape {type(part).__name__}"
        return super().refusal(problem)

    def solve(self, problem: Problem | JointProblem) -> Solution:
        # These import SciPy, which listing the plugins should not wait for.
        from hedgerow_plugins.solvers.native.columns import own_threads
        from hedgerow_plugins.solvers.native.iteration import minimize
        from hedgerow_plugins.solvers.native.reductions import solve_reduced

        with own_threads():
            return solve_reduced(problem, partial(minimize, max_iter=self.max_iter))

    solve_joint = solve
