"""Solving a problem through smaller ones that have the same optimum."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.linalg import qr
from scipy.linalg.lapack import dormqr

from hedgerow import Boxes, Ellipsoids, FactorSpread, Floats, JointProblem, Problem, Solution
from hedgerow_plugins.solvers.native.certificate import Certificate

Minimize = Callable[[Problem | JointProblem], Solution]


def solve_reduced(problem: Problem | JointProblem, minimize: Minimize) -> Solution:
    sets = problem.sets
    count, d = sets.centres.shape
    large = count > 2 * d and count * d > 20_000
    if isinstance(problem, Problem) and isinstance(sets, Boxes) and large:
        return _on_few_features(problem, sets, minimize)
    if isinstance(sets, Ellipsoids) and isinstance(sets.spread, FactorSpread):
        factors = sets.spread.factors
    elif sets.sphere_radii() is not None:
        factors = np.empty((0, 0, d))
    else:
        return minimize(problem)
    if d > 1.2 * (count + factors.size // d):
        return _in_span(problem, factors, minimize)
    return minimize(problem)


def _in_span(problem: Problem | JointProblem, factors: Floats, minimize: Minimize) -> Solution:
    """Solve in an orthonormal basis of the centres and the factors' rows.

    A part of w outside their span adds to its norm and raises no score, so the optimum has none.
    """
    count, d = problem.sets.centres.shape
    spanning = np.vstack([problem.sets.centres, factors.reshape(-1, d)])
    reflectors, coordinates = qr(spanning.T, mode="raw", overwrite_a=True, check_finite=False)
    sets = replace(problem.sets, centres=coordinates.T[:count])
    if isinstance(sets, Ellipsoids) and factors.size:
        rotated = coordinates.T[count:].reshape(*factors.shape[:2], -1)
        sets = replace(sets, spread=FactorSpread(rotated))

    solution = minimize(replace(problem, sets=sets))
    planes = np.atleast_2d(solution.w).T
    padded = np.pad(planes, [(0, d - len(planes)), (0, 0)])
    w = dormqr("L", "N", *reflectors, padded, planes.shape[1])[0].T
    w = w.reshape(*solution.w.shape[:-1], d)
    gap = problem.gap(problem.objective(w, solution.b), solution.lower_bound or 0.0)
    if solution.converged and abs(gap) > problem.tol:
        note = f"rounding in its change of basis left a gap of {gap:.2g}"
        return replace(solution, w=w, converged=False, note=note)
    return replace(solution, w=w)


def _on_few_features(problem: Problem, boxes: Boxes, minimize: Minimize) -> Solution:
    """Solve on a growing choice of features, until the duals show that no other one would help.

    Boxes act as an l1 penalty, so wide ones leave most of w at 0.
    """

    def excess(alpha: Floats) -> Floats:
        """How far each feature's pull on w exceeds what the boxes can absorb."""
        pull: Floats = np.abs((alpha * problem.signs) @ boxes.centres)
        return pull - alpha @ boxes.half_widths

    d, certificate = boxes.centres.shape[1], Certificate(problem)
    chosen, duals = np.zeros(d, dtype=bool), problem.costs
    while not certificate.holds(1.0):
        wanted = np.where(chosen, np.inf, excess(duals))
        size = max(np.count_nonzero(wanted > 0) * 5 // 4 + 2, 2 * np.count_nonzero(chosen))
        if size > 0.6 * d:
            solution = minimize(problem)
            return replace(solution, iterations=solution.iterations + certificate.iterations)
        chosen[np.argsort(-wanted, kind="stable")[:size]] = True
        part = replace(problem, sets=Boxes(boxes.centres[:, chosen], boxes.half_widths[:, chosen]))
        solution = minimize(part)
        assert solution.duals is not None
        w, duals = np.zeros(d), solution.duals
        w[chosen] = solution.w
        certificate.iterations += solution.iterations
        certificate.offer_hyperplane(w, solution.b, part.objective(solution.w, solution.b))
        certificate.offer_duals(duals, lambda alpha: np.maximum(excess(alpha), 0))
    return certificate.solution("")
