"""Mehrotra's predictor-corrector method, stopped by a certificate."""

from collections.abc import Iterator

import numpy as np

from hedgerow import Floats, JointProblem, Problem, Solution
from hedgerow_plugins.solvers.native.certificate import Certificate
from hedgerow_plugins.solvers.native.constraints import Ball, Constraint
from hedgerow_plugins.solvers.native.formulations import formulate
from hedgerow_plugins.solvers.native.joint import joint_stacks
from hedgerow_plugins.solvers.native.stacks import SingleStack, Stack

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
            for stack in _stacks(problem):
                why_not = _follow_central_path(stack, certificate, max_iter)
                if certificate.holds():
                    break
        except FloatingPointError as error:
            why_not = f"the data is out of its range ({error})"
    return certificate.solution(why_not)


def _stacks(problem: Problem | JointProblem) -> Iterator[Stack]:
    if isinstance(problem, JointProblem):
        return joint_stacks(problem)
    return (SingleStack(problem, program) for program in formulate(problem))


def _follow_central_path(stack: Stack, certificate: Certificate, max_iter: int) -> str:
    """Improve the certificate until it holds, or else say what prevented that."""
    patience = stack.patience
    products: list[float] = []
    try:
        point = _Iterate(stack)
        while True:
            stack.offer(certificate, point.x, point.objective())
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

    def __init__(self, stack: Stack) -> None:
        self._stack, self._slacks, self._parts = stack, stack.slacks, stack.parts
        self.x, self._dx = stack.start, np.zeros_like(stack.start)
        self._hinges = [part.program.hinges for part in self._parts]
        for part in self._parts:
            part.program.hinges.start(self._slacks.alpha[part.rows])
        self._evaluate()
        self._slacks.start(self._values)

        product = self._slacks.cone.product() / self._slacks.cone.degree
        #: Each constraint, with its part's index and unknowns. The norm bound spans all the parts.
        self._constraints: list[tuple[Constraint, int, slice]] = [
            (constraint, index, part.unknowns)
            for index, part in enumerate(self._parts)
            for constraint in part.program.constraints(self.x[part.unknowns], product)
        ]
        if stack.radius is not None:
            ball = Ball(self.x, stack.weights, stack.radius, product)
            self._constraints.append((ball, -1, slice(None)))
        self._cones = [
            self._slacks.cone,
            *(cone for hinges in self._hinges for cone in hinges.cones),
            *(constraint.cone for constraint, _, _ in self._constraints),
        ]
        self._degree = sum(cone.degree for cone in self._cones)

        # Correcting again saves iterations, which pays when factoring costs far more than solving.
        cells = sum(hinges.gradients.size for hinges in self._hinges)
        self._corrections = 3 if len(self.x) > 20 and cells > 20_000 else 1

    def objective(self) -> float:
        return float(self._stack.penalty @ self.x**2 / 2 + self._slacks.loss(self._values))

    def product(self) -> float:
        """The sum of slacks times duals: the duality gap, if all the equations held."""
        return sum(cone.product() for cone in self._cones)

    def linearize(self) -> None:
        """Scale the cones, then assemble and factor the Newton system."""
        for cone in self._cones:
            cone.scale()
        self._system, self._force = self._stack.system(), -self._stack.penalty * self.x
        compliance = self._slacks.compliance()
        blocks = [*self._system.blocks(), self._system]
        for part, hinges, block in zip(self._parts, self._hinges, blocks, strict=False):
            hinges.add_curvature(block)
            compliance[part.rows] += hinges.give
            self._force[part.unknowns] -= hinges.gradients @ hinges.alpha
        for constraint, index, _ in self._constraints:
            constraint.add_curvature(blocks[index])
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
        for part in self._parts:
            part.program.hinges.add_force(force[part.unknowns])
        for constraint, _, unknowns in self._constraints:
            constraint.add_force(force[unknowns])

        values = _joined([hinges.offsets() for hinges in self._hinges])
        self._dx, d_alpha = self._system.solve(force, self._slacks.offsets(values))

        self._slacks.follow(d_alpha)
        for part in self._parts:
            part.program.hinges.follow(self._dx[part.unknowns], d_alpha[part.rows])
        for constraint, _, unknowns in self._constraints:
            constraint.follow(self._dx[unknowns])
        return max(cone.exit_rate() for cone in self._cones)


def _joined(arrays: list[Floats]) -> Floats:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
