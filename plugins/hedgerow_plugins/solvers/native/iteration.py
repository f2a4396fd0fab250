"""Mehrotra's predictor-corrector method, stopped by a certificate."""

from collections.abc import Iterator

import numpy as np

from hedgerow import Floats, JointProblem, Problem, Solution
from hedgerow_plugins.solvers.native.certificate import Certificate
from hedgerow_plugins.solvers.native.constraints import Ball, Constraint
from hedgerow_plugins.solvers.native.formulations import formulate
from hedgerow_plugins.solvers.native.joint import joint_layouts
from hedgerow_plugins.solvers.native.layouts import Layout, Single

# A step goes this far toward the cones' boundary.
_STEP_FRACTION = 0.99
# The products may run ahead of the true gap by this factor. Beyond it, the duals freeze before the
# tangents are right.
_LEAD = 100


def minimize(problem: Problem | JointProblem, max_iter: int) -> Solution:
    """Run the problem's programs in turn, until their results together are a certificate."""
    certificate, why_not = Certificate(problem), ""
    with np.errstate(all="raise", under="ignore"):
        try:
            for layout in _layouts(problem):
                why_not = _follow_central_path(layout, certificate, max_iter)
                if certificate.holds():
                    break
        except FloatingPointError as error:
            why_not = f"the data is out of its range ({error})"
    return certificate.solution(why_not)


def _layouts(problem: Problem | JointProblem) -> Iterator[Layout]:
    if isinstance(problem, JointProblem):
        return joint_layouts(problem)
    return (Single(problem, program) for program in formulate(problem))


def _follow_central_path(layout: Layout, certificate: Certificate, max_iter: int) -> str:
    """Improve the certificate until it holds, or else say what prevented that."""
    patience = layout.patience
    products: list[float] = []
    try:
        point = _Iterate(layout)
        while True:
            layout.offer(certificate, point.x, point.objective())
            products.append(product := point.product())
            if certificate.is_ample():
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

    def __init__(self, layout: Layout) -> None:
        self._layout, self._slacks, self._parts = layout, layout.slacks, layout.parts
        self.x, self._dx = layout.start, np.zeros_like(layout.start)
        self._hinges = [part.program.hinges for part in self._parts]
        for part in self._parts:
            part.program.hinges.start(self._slacks.alpha[part.rows])
        self._evaluate()
        self._slacks.start(self._values)

        product = self._slacks.cone.product() / self._slacks.cone.degree
        self._constraints = [
            part.program.constraints(self.x[part.unknowns], product) for part in self._parts
        ]
        self._balls: list[Constraint] = []
        if layout.radius is not None:
            self._balls.append(Ball(self.x, layout.weights, layout.radius, product))
        self._cones = [
            self._slacks.cone,
            *(cone for hinges in self._hinges for cone in hinges.cones),
            *(each.cone for group in (*self._constraints, self._balls) for each in group),
        ]
        self._degree = sum(cone.degree for cone in self._cones)

        # Correcting again saves iterations, which pays when factoring costs far more than solving.
        cells = sum(hinges.gradients.size for hinges in self._hinges)
        self._corrections = 3 if len(self.x) > 20 and cells > 20_000 else 1

    def objective(self) -> float:
        return float(self._layout.penalty @ self.x**2 / 2 + self._slacks.loss(self._values))

    def product(self) -> float:
        """The sum of slacks times duals: the duality gap, if all the equations held."""
        return sum(cone.product() for cone in self._cones)

    def linearize(self) -> None:
        """Scale the cones, then assemble and factor the Newton system."""
        for cone in self._cones:
            cone.scale()
        self._system, self._force = self._layout.system(), -self._layout.penalty * self.x
        compliance = self._slacks.compliance()
        blocks = self._system.blocks()
        for part, constraints, block in zip(self._parts, self._constraints, blocks, strict=True):
            hinges = part.program.hinges
            hinges.add_curvature(block)
            for constraint in constraints:
                constraint.add_curvature(block)
            compliance[part.rows] += hinges.give
            self._force[part.unknowns] -= hinges.gradients @ hinges.alpha
        for ball in self._balls:
            ball.add_curvature(self._system)
        self._system.factor(compliance)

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
        self._evaluate()

    def _evaluate(self) -> None:
        for part in self._parts:
            part.program.hinges.evaluate(self.x[part.unknowns])
        self._values = _joined([hinges.values for hinges in self._hinges])

    def _solve(self) -> float:
        """Find the step to the cones' aims. Returns 1 over the length at which it leaves one."""
        force = self._force.copy()
        for part, constraints in zip(self._parts, self._constraints, strict=True):
            part.program.hinges.add_force(force[part.unknowns])
            for constraint in constraints:
                constraint.add_force(force[part.unknowns])
        for ball in self._balls:
            ball.add_force(force)

        values = _joined([hinges.offsets() for hinges in self._hinges])
        self._dx, d_alpha = self._system.solve(force, self._slacks.offsets(values))

        self._slacks.follow(d_alpha)
        for part, constraints in zip(self._parts, self._constraints, strict=True):
            part.program.hinges.follow(self._dx[part.unknowns], d_alpha[part.rows])
            for constraint in constraints:
                constraint.follow(self._dx[part.unknowns])
        for ball in self._balls:
            ball.follow(self._dx)
        return max(cone.exit_rate() for cone in self._cones)


def _joined(arrays: list[Floats]) -> Floats:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
