"""Mehrotra's predictor-corrector method, stopped by a certificate."""

import math

import numpy as np

from hedgerow import Problem, Solution
from hedgerow_plugins.solvers.native.constraints import Ball
from hedgerow_plugins.solvers.native.newton import Tall, Wide
from hedgerow_plugins.solvers.native.programs import Program

P = dict(floor=0.01, frac=0.99, power=3, trust=1, patience=10, trace=0)


def minimize(problem: Problem, program: Program, max_iter: int) -> Solution:
    path = _Path(problem, program)
    best, objective, bound, duals = path.x, math.inf, 0.0, np.zeros(len(problem.sets))
    note, gaps = "it reached `max_iter`", []
    try:
        for iteration in range(max_iter + 1):
            path.linearize()
            if (value := path.objective()) < objective:
                best, objective = path.x, value
            if (low := path.lower_bound()) > bound:
                bound, duals = low, path.hinges.alpha.copy()
            if problem.gap(objective, bound) <= problem.tol * 0.9:
                note = ""
                break
            gaps.append(objective - bound)
            if (
                len(gaps) > P["patience"]
                and gaps[-1] > 0.9 * gaps[-P["patience"]]
                and value - low > 10 * path.product
            ):
                note = "it stalled"
                break
            path.factor()
            path.direction()
            reach = path.step_length()
            target = max(
                (1 - reach) ** P["power"] * path.product,
                P["floor"] * min(objective - bound, 30 * path.product),
            )
            path.correct(target, 1.0 if P["trust"] == 1 else reach ** P["trust"])
            path.direction()
            length = path.step_length(P["frac"])
            if P["trace"]:
                print(
                    f"{iteration} obj {value:.9g} low {low:.9g} prod {path.product:.2g} aff {reach:.2f} len {length:.2f} |x| {np.linalg.norm(path.x[:-1]):.3g}"
                )
            path.advance(length)
    except FloatingPointError as error:
        note = f"rounding stopped it ({error})"
    w, b = program.hyperplane(best)
    return Solution(
        w=w,
        b=b,
        converged=not note,
        lower_bound=bound,
        duals=duals,
        iterations=iteration,
        note=note,
    )


class _Path:
    def __init__(self, problem: Problem, program: Program) -> None:
        self.problem, self.program, self.hinges, self.x = (
            problem,
            program,
            program.hinges,
            program.x,
        )
        costs, positive = problem.costs, problem.signs > 0
        totals = np.where(positive, costs @ positive, costs @ ~positive)
        self.cones = self.hinges.start(self.x, costs * totals.min() / totals / 2, costs)
        product = self.cones[0].product() / self.cones[0].degree
        self.constraints = program.constraints(product)
        self.penalty = np.zeros_like(self.x)
        if problem.norm_bound is None:
            self.penalty[: program.size] = 1
        else:
            self.constraints.append(Ball(self.x[: program.size], problem.norm_bound, product))
        self.cones += [constraint.cone for constraint in self.constraints]
        self.degree = sum(cone.degree for cone in self.cones)

    def linearize(self) -> None:
        for cone in self.cones:
            cone.scale()
        self.product = sum(cone.product() for cone in self.cones)
        self.system = (Wide if self.program.wide else Tall)(self.penalty)
        self.hinges.linearize(self.x, self.system)

    def objective(self) -> float:
        losses = np.maximum(self.hinges.values, 0)
        return float(self.penalty @ self.x**2 / 2 + self.problem.costs @ losses)

    def lower_bound(self) -> float:
        return self.problem.lower_bound(self.hinges.alpha, self.program.resultant)

    def factor(self) -> None:
        for constraint in self.constraints:
            constraint.add_curvature(self.system)
        self.system.factor(self.hinges.gradients, self.hinges.compliance())
        self.force = -self.penalty * self.x - self.hinges.gradients @ self.hinges.alpha

    def direction(self) -> None:
        force = self.force.copy()
        self.hinges.add_force(force)
        for constraint in self.constraints:
            constraint.add_force(force)
        self.dx, d_alpha = self.system.solve(force, self.hinges.offsets())
        self.hinges.follow(self.dx, d_alpha)
        for constraint in self.constraints:
            constraint.follow(self.dx)

    def step_length(self, fraction: float = 1.0) -> float:
        return fraction / max(fraction, *(cone.exit_rate() for cone in self.cones))

    def correct(self, target: float, trust: float) -> None:
        for cone in self.cones:
            cone.correct(target / self.degree, trust)

    def advance(self, length: float) -> None:
        self.x = self.x + length * self.dx
        for cone in self.cones:
            cone.advance(length)
