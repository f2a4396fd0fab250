"""A quasi-Newton solver for the losses that average over noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hedgerow import Floats, Problem, Solution, Solver, param

_ROUND = 40  # Iterations between two looks at the curvature.


class LBFGS(Solver):
    """L-BFGS, for smooth losses. It gives no lower bound, so `gap_` is NaN.

    An exact example can put a kink in such a loss. So every score gets some extra noise, the blur,
    which falls tenfold at a time until it changes the objective by less than `tol`. For a loss that
    is not convex, the result is a local minimum.
    """

    name = "lbfgs"

    max_iter: int = param("The most iterations.", default=5000, ge=1)

    def refusal(self, problem: Problem) -> str | None:
        return None if problem.loss.smooth else f"the loss '{problem.loss.name}'"

    def solve(self, problem: Problem) -> Solution:
        plane, blur, iterations = np.zeros(problem.sets.centres.shape[1] + 1), 1.0, 0
        slack, whitening = 1e-2 * problem.objective(plane[:-1], 0.0), None
        while iterations < self.max_iter:
            objective = _Blurred(problem, blur)
            whitening = whitening or _Whitening(problem.sets.centres, objective.curvatures(plane))
            budget = min(_ROUND, self.max_iter - iterations)
            plane, value, steps, settled = _descend(objective, whitening, plane, slack, budget)
            iterations += max(steps, 1)
            if steps > 3 or not settled:  # The curvature is not what it was.
                whitening = None
            if not settled:
                continue
            # Bias and slack are only estimates, so aim well below `tol`.
            w, b, wanted = plane[:-1], float(plane[-1]), problem.tol * max(1.0, value) / 10
            bias = abs(value - problem.objective(w, b))
            if max(bias, slack) <= wanted:
                return Solution(w=w, b=b, converged=True, iterations=iterations)
            # There is no point in solving a blurred problem much better than it is blurred.
            slack = max(bias / 100, wanted / 2)
            blur /= 10 if bias > wanted else 1
        note = f"it reached `max_iter`, {self.max_iter}; if the loss is your own, try `check_loss`"
        return Solution(
            w=plane[:-1], b=float(plane[-1]), converged=False, iterations=iterations, note=note
        )


@dataclass(frozen=True)
class _Blurred:
    """The objective at `plane` = (w, b), with each reach widened to sqrt(reach^2 + blur^2)."""

    problem: Problem
    blur: float

    def __call__(self, plane: Floats) -> tuple[float, Floats]:
        """The value and the gradient."""
        problem, w = self.problem, plane[:-1]
        scores, reaches, reach_gradient = self._examples(plane)
        widened = np.sqrt(reaches**2 + self.blur**2)
        value = w @ w / 2 + problem.costs @ problem.loss.values(scores, widened, problem.margins)
        by_score, by_reach = problem.loss.slopes(scores, widened, problem.margins)
        pulls = problem.costs * by_score * problem.signs
        by_w = w + pulls @ problem.sets.centres
        by_w += reach_gradient(problem.costs * by_reach * reaches / widened)
        return float(value), np.append(by_w, pulls.sum())

    def curvatures(self, plane: Floats) -> Floats:
        """Each example's second derivative in its score, by a difference across its noise."""
        problem = self.problem
        scores, reaches, _ = self._examples(plane)
        widened = np.sqrt(reaches**2 + self.blur**2)
        above, _ = problem.loss.slopes(scores + widened, widened, problem.margins)
        below, _ = problem.loss.slopes(scores - widened, widened, problem.margins)
        curvatures: Floats = problem.costs * np.abs(above - below) / (2 * widened)
        return curvatures

    def _examples(self, plane: Floats) -> tuple[Floats, Floats, Callable[[Floats], Floats]]:
        """The signed scores, the reaches, and the gradient of any weighted sum of the reaches."""
        sets, w = self.problem.sets, plane[:-1]
        scores = self.problem.signs * (sets.centres @ w + plane[-1])
        if (radii := sets.sphere_radii()) is not None:
            norm = float(np.linalg.norm(w))
            return scores, radii * norm, lambda weights: weights @ radii / (norm or 1) * w
        # Gaussian noise is symmetric, so the label's sign does not change the reach.
        shifts = sets.worst_shifts(np.broadcast_to(w, sets.centres.shape))
        return scores, -(shifts @ w), lambda weights: -(weights @ shifts)


class _Whitening:
    """A matrix W with W W' = H^-1, for the Hessian H that the penalty and the scores make.

    Moving the origin to the examples' curvature-weighted mean parts b from w. What is left for w
    is I + Z'Z, where Z has a row per example, so wide data needs no d x d matrix.
    """

    def __init__(self, centres: Floats, curvatures: Floats) -> None:
        total = curvatures.sum()
        self._origin = curvatures @ centres / (total or 1)
        self._b_scale = 1 / np.sqrt(max(total, 1e-8))
        felt = curvatures >= 1e-9 * curvatures.max()
        rows = (centres[felt] - self._origin) * np.sqrt(curvatures[felt])[:, None]
        if len(rows) > rows.shape[1]:
            rows = np.linalg.qr(rows, mode="r")
        _, singular, self._axes = np.linalg.svd(rows, full_matrices=False)
        self._shrink = 1 - 1 / np.sqrt(1 + singular**2)

    def times(self, step: Floats) -> Floats:
        w = self._root(step[:-1])
        return np.append(w, self._b_scale * step[-1] - self._origin @ w)

    def transposed_times(self, gradient: Floats) -> Floats:
        by_w = self._root(gradient[:-1] - self._origin * gradient[-1])
        return np.append(by_w, self._b_scale * gradient[-1])

    def _root(self, vector: Floats) -> Floats:
        """(I + Z'Z)^(-1/2) times the vector."""
        root: Floats = vector - (self._shrink * (self._axes @ vector)) @ self._axes
        return root


def _descend(
    objective: _Blurred, whitening: _Whitening, start: Floats, slack: float, budget: int
) -> tuple[Floats, float, int, bool]:
    """The plane after some iterations, its value, their number, and whether it has settled.

    In whitened coordinates |gradient|^2 / 2 estimates the distance from the least value. The plane
    has settled once that is within `slack`.
    """
    from scipy.optimize import minimize

    def whitened(step: Floats) -> tuple[float, Floats]:
        value, gradient = objective(start + whitening.times(step))
        return value, whitening.transposed_times(gradient)

    limit = np.sqrt(2 * slack / len(start))
    options = {"maxiter": budget, "maxcor": 20, "maxls": 50, "ftol": 0, "gtol": limit}
    result = minimize(whitened, np.zeros_like(start), jac=True, method="L-BFGS-B", options=options)
    settled = bool(result.jac @ result.jac <= 2 * slack)
    return start + whitening.times(result.x), float(result.fun), result.nit, settled
