"""Mehrotra's predictor-corrector method, stopped by a certificate."""

import numpy as np

from hedgerow import Problem, Solution
from hedgerow_plugins.solvers.native.certificate import Certificate
from hedgerow_plugins.solvers.native.constraints import Ball
from hedgerow_plugins.solvers.native.formulations import formulate
from hedgerow_plugins.solvers.native.newton import System, Tall, Wide
from hedgerow_plugins.solvers.native.programs import Program

# A step goes this far toward the cones' boundary.
_STEP_FRACTION = 0.99
# The products may run ahead of the true gap by this factor. Beyond it, the duals freeze before the
# tangents are right.
_LEAD = 100
# A program has stalled when this many iterations have not halved the products.
_PATIENCE = 20
_PROVISIONAL_PATIENCE = 3


def minimize(problem: Problem, max_iter: int) -> Solution:
    """Run the problem's programs in turn, until their results together are a certificate."""
    certificate, why_not = Certificate(problem), ""
    with np.errstate(all="raise", under="ignore"):
        try:
            for program in formulate(problem):
                why_not = _follow_central_path(problem, program, certificate, max_iter)
                if certificate.holds():
                    break
        except FloatingPointError as error:
            why_not = f"the data is out of its range ({error})"
    return certificate.solution(why_not)


def _follow_central_path(
    problem: Problem, program: Program, certificate: Certificate, max_iter: int
) -> str:
    """Improve the certificate until it holds, or else say what prevented that."""
    patience = _PROVISIONAL_PATIENCE if program.provisional else _PATIENCE
    products: list[float] = []
    try:
        point = _Iterate(problem, program)
        while True:
            certificate.offer_hyperplane(*program.hyperplane(point.x), point.objective())
            certificate.offer_duals(program.hinges.alpha, program.resultant)
            products.append(product := point.product())
            if certificate.holds():
                return ""
            if len(products) > max_iter:
                return "it reached `max_iter`"
            if len(products) > patience and product > max(products[-patience - 1 :]) / 2:
                return "it stalled"

            point.linearize()
            centring = (1 - point.predict()) ** 3
            floor = min(certificate.distance / _LEAD, product)
            point.advance(point.correct(max(centring * product, floor)))
            certificate.iterations += 1
    except FloatingPointError as error:
        return f"rounding stopped it ({error})"


class _Iterate:
    """The unknowns x, with every cone's slacks and duals."""

    def __init__(self, problem: Problem, program: Program) -> None:
        self.x, self._hinges, self._costs = program.start, program.hinges, problem.costs
        self._dx = np.zeros_like(self.x)
        self._system_type: type[System] = Wide if program.wide else Tall
        self._hinges.evaluate(self.x)
        self._hinges.start()

        product = self._hinges.cone.product() / self._hinges.cone.degree
        self._constraints = program.constraints(product)
        self._penalty = np.zeros_like(self.x)
        if problem.norm_bound is None:
            self._penalty[: program.size] = 1
        else:
            self._constraints.append(Ball(self.x[: program.size], problem.norm_bound, product))
        self._cones = [*self._hinges.cones, *(each.cone for each in self._constraints)]
        self._degree = sum(cone.degree for cone in self._cones)

        # Correcting again saves iterations, which pays when factoring costs far more than solving.
        self._corrections = 3 if len(self.x) > 20 and self._hinges.gradients.size > 20_000 else 1

    def objective(self) -> float:
        losses = np.maximum(self._hinges.values, 0)
        return float(self._penalty @ self.x**2 / 2 + self._costs @ losses)

    def product(self) -> float:
        """The sum of slacks times duals: the duality gap, if all the equations held."""
        return sum(cone.product() for cone in self._cones)

    def linearize(self) -> None:
        """Scale the cones, then assemble and factor the Newton system."""
        hinges = self._hinges
        for cone in self._cones:
            cone.scale()
        self._system = self._system_type(self._penalty)
        hinges.add_curvature(self._system)
        for constraint in self._constraints:
            constraint.add_curvature(self._system)
        self._system.factor(hinges.gradients, hinges.compliance())
        self._force = -self._penalty * self.x - hinges.gradients @ hinges.alpha

    def predict(self) -> float:
        """Aim straight at the optimum. Returns how much of that step stays inside the cones."""
        return 1 / max(1.0, self._solve())

    def correct(self, target: float) -> float:
        """Aim at a product of `target`, allowing for the last step's error. Returns the length."""
        length = 0.0
        for _ in range(self._corrections):
            before = (self._dx, [cone.step.copy() for cone in self._cones]) if length else None
            for cone in self._cones:
                cone.correct(target / self._degree)
            longest = _STEP_FRACTION / max(_STEP_FRACTION, self._solve())
            if before and longest < length:
                self._dx, steps = before
                for cone, step in zip(self._cones, steps, strict=True):
                    cone.step[:] = step
                break
            if (length := longest) > 0.9:
                break
        return length

    def advance(self, length: float) -> None:
        self.x = self.x + length * self._dx
        for cone in self._cones:
            cone.advance(length)
        self._hinges.evaluate(self.x)

    def _solve(self) -> float:
        """Find the step to the cones' aims. Returns 1 over the length at which it leaves one."""
        force = self._force.copy()
        self._hinges.add_force(force)
        for constraint in self._constraints:
            constraint.add_force(force)
        self._dx, d_alpha = self._system.solve(force, self._hinges.offsets())
        self._hinges.follow(self._dx, d_alpha)
        for constraint in self._constraints:
            constraint.follow(self._dx)
        return max(cone.exit_rate() for cone in self._cones)
