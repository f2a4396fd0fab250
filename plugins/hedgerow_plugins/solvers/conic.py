"""General conic solvers, on one vectorised cvxpy program that serves any set."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from hedgerow import Floats, InputError, JointProblem, Problem, Solution, Solver, SolverError, param


class _Conic(Solver):
    @abstractmethod
    def backend(self, tol: float) -> tuple[str, dict[str, Any]]:
        """cvxpy's name for the solver, and the options that should reach a gap of `tol`."""

    def own_bound(self, program: Any, data: Any, raw: Any) -> float | None:
        """The dual objective, from the backend's input and result. 0 in doubt; None if hidden."""
        return None

    def interrupted(self, raw: Any) -> bool:
        """Whether the backend caught a Ctrl-C, which it would report as its own failure."""
        return False

    def solve(self, problem: Problem) -> Solution:
        import cvxpy as cp

        sets, signs = problem.sets, problem.signs
        w, b, slack = cp.Variable(sets.centres.shape[1]), cp.Variable(), cp.Variable(len(sets))
        room = cp.multiply(signs, sets.centres @ w + b) - problem.margins + slack
        nonnegative = slack >= 0
        constraints = [nonnegative, *sets.constraints(w, signs, room)]

        def certify() -> tuple[Floats, float]:
            # Stationarity in the slack gives the multiplier of each margin constraint.
            duals = np.clip(problem.costs - nonnegative.dual_value, 0, problem.costs)
            return duals, problem.lower_bound(duals, _worst_points(problem, w.value))

        return self._minimize(problem, (w, b, slack), constraints, certify)

    def solve_joint(self, problem: JointProblem) -> Solution:
        import cvxpy as cp

        (count, d), n_classes = problem.sets.centres.shape, problem.n_classes
        w, b, slack = cp.Variable((n_classes, d)), cp.Variable(n_classes), cp.Variable(count)
        constraints, margin_constraints = [slack >= 0, cp.sum(b) == 0], []
        for k, j, rows, _, pair in problem.pairs:
            # With variables of its own, each pair is a sparse block, and its duals can be read.
            difference, room = cp.Variable(d), cp.Variable(len(rows))
            scores = cp.multiply(pair.signs, pair.sets.centres @ difference + b[k] - b[j])
            margin_constraints.append(room <= scores - pair.margins + slack[rows])
            constraints.append(difference == w[k] - w[j])
            constraints += pair.sets.constraints(difference, pair.signs, room)

        def resultant(pair: Any, alpha: Floats) -> Floats:
            difference = w.value[pair.positive] - w.value[pair.negative]
            pull: Floats = alpha * pair.problem.signs @ _worst_points(pair.problem, difference)
            return pull

        def certify() -> tuple[Floats, float]:
            duals = np.zeros((count, n_classes))
            for pair, constraint in zip(problem.pairs, margin_constraints, strict=True):
                duals[pair.rows, pair.rivals] = np.maximum(constraint.dual_value, 0)
            return duals, problem.lower_bound(duals, resultant)

        return self._minimize(problem, (w, b, slack), constraints + margin_constraints, certify)

    def _minimize(
        self,
        problem: Problem | JointProblem,
        variables: tuple[Any, Any, Any],
        constraints: list[Any],
        certify: Callable[[], tuple[Floats, float]],
    ) -> Solution:
        """Solve for (w, b, slack). `certify` then reads the duals, and the bound they prove."""
        import cvxpy as cp

        w, b, slack = variables
        objective = problem.costs @ slack
        if problem.norm_bound is None:
            objective += cp.sum_squares(w) / 2
        else:
            constraints.append(cp.norm(cp.vec(w, order="F")) <= problem.norm_bound)
        program = cp.Problem(cp.Minimize(objective), constraints)

        data, raw = self._run(program, problem.tol)
        if w.value is None or not np.isfinite(np.append(w.value, b.value)).all():
            raise SolverError(f"The solver '{self.name}' failed, with the status {program.status}.")

        intercept = b.value if b.ndim else float(b.value)
        value, (duals, proven) = problem.objective(w.value, intercept), certify()
        # At a kink the worst point is not unique, and the backend's own bound is the tighter.
        own = self.own_bound(program, data, raw)
        bound = max(proven, min(value, own or 0.0))
        gap = problem.gap(value, bound)
        # Without either, there is only the backend's word, and so no gap to report.
        on_trust = own is None and gap > problem.tol and program.status == "optimal"
        converged = (problem.gap(value, program.value) if on_trust else gap) <= problem.tol
        return Solution(
            w=w.value,
            b=intercept,
            converged=converged,
            lower_bound=None if on_trust else bound,
            duals=duals,
            iterations=program.solver_stats.num_iters or 0,
            note="" if converged else f"it ended as {program.status}, at a gap of {gap:.2g}",
        )

    def _run(self, program: Any, tol: float) -> tuple[Any, Any]:
        """`program.solve`, but keeping the backend's own input and result."""
        import cvxpy as cp

        backend, options = self.backend(tol)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")  # The gap says so.
            try:
                data, chain, inverse = program.get_problem_data(backend, solver_opts=options)
                raw = chain.solve_via_data(program, data, solver_opts=options)
                if self.interrupted(raw):
                    raise KeyboardInterrupt
                program.unpack_results(raw, chain, inverse)
            except cp.SolverError as error:
                reason = str(error).partition(" Try another solver")[0]  # cvxpy's own advice.
                raise SolverError(f"The solver '{self.name}' failed: {reason}") from None
        return data, raw


class Clarabel(_Conic):
    """A general interior-point solver. It takes any set, and is accurate but slow."""

    name = "clarabel"

    max_iter: int = param("The most iterations.", default=200, ge=1)
    time_limit: float | None = param("The most seconds.", default=None, gt=0)

    def backend(self, tol: float) -> tuple[str, dict[str, Any]]:
        accuracy = max(tol / 1000, 1e-13)
        options = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], accuracy)
        limits = {"max_iter": self.max_iter, "time_limit": self.time_limit or np.inf}
        return "CLARABEL", options | limits

    def own_bound(self, program: Any, data: Any, raw: Any) -> float:
        # "Inaccurate" means that it missed our tight tolerances, and met its looser ones.
        near = program.status in ("optimal", "optimal_inaccurate")
        return _dual_objective(data, np.array(raw.x), np.array(raw.z)) if near else 0.0


class SCS(_Conic):
    """A general first-order solver. It takes any set, and needs standardized features."""

    name = "scs"

    max_iter: int = param("The most iterations.", default=100_000, ge=1)
    time_limit: float | None = param("The most seconds.", default=None, gt=0)

    def backend(self, tol: float) -> tuple[str, dict[str, Any]]:
        options = dict.fromkeys(["eps_abs", "eps_rel"], tol / 100)
        limits = {"max_iters": self.max_iter, "time_limit_secs": self.time_limit or 0.0}
        return "SCS", options | limits

    def own_bound(self, program: Any, data: Any, raw: Any) -> float:
        return _dual_objective(data, raw["x"], raw["y"]) if program.status == "optimal" else 0.0

    def interrupted(self, raw: Any) -> bool:
        return "interrupted" in raw["info"]["status"]


class Cvxpy(_Conic):
    """Any solver that is installed for cvxpy, such as ECOS or MOSEK, at its own tolerances.

    The gap is NaN where its answer proves none.
    """

    name = "cvxpy"

    solver: str = param("cvxpy's name for the solver.", default="CLARABEL")
    options: dict[str, Any] = param("Passed on to that solver.", default={})

    def validate(self) -> None:
        import cvxpy as cp

        if self.solver.upper() not in (installed := cp.installed_solvers()):
            message = f"'{self.solver}' is not installed. Choose from: {', '.join(installed)}."
            raise InputError(message, ("solver",))

    def backend(self, tol: float) -> tuple[str, dict[str, Any]]:
        return self.solver.upper(), dict(self.options)


def _worst_points(problem: Problem, w: Floats) -> Floats:
    return problem.sets.centres + problem.sets.worst_shifts(problem.signs[:, None] * w)


def _dual_objective(data: Any, x: Floats, z: Floats) -> float:
    """That of min x'Px / 2 + c'x with b - Ax in a cone, less what z's infeasibility can add."""
    curved = data["P"] @ x if "P" in data else np.zeros_like(x)
    residual = curved + data["A"].T @ z + data["c"]
    return float(-x @ curved / 2 - data["b"] @ z - np.abs(residual) @ np.abs(x))
