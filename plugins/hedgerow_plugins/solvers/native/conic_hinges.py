"""The examples' constraints when each has a cone of its own."""

import numpy as np

from hedgerow import Floats, Problem
from hedgerow_plugins.solvers.native.columns import dots
from hedgerow_plugins.solvers.native.cones import SecondOrder
from hedgerow_plugins.solvers.native.hinges import Hinges
from hedgerow_plugins.solvers.native.newton import Curvature


class ConicHinges(Hinges):
    """Constraints whose reach is a head t_i >= |F_i w|, from w = 0. `factors` is (d, k, M).

    A singular F_i gives the norm kinks that no tangent describes, so these are true cones. The dual
    of t_i is alpha_i, and the dual of F_i w is alpha_i times a point of the unit ball.

    Eliminating t_i splits the cone's H into three parts:

        1 / give = H's corner,    lean bend = the rest of its first column, over the corner,
        stiffness (I - bend bend') = the Schur complement of the corner.
    """

    def __init__(self, problem: Problem, centres: Floats, factors: Floats) -> None:
        super().__init__(problem, centres)
        self._factors, self._slopes = factors, self.gradients.copy()
        self._flat = factors.reshape(len(factors), -1)

    def start(self, alpha: Floats) -> None:
        super().start(alpha)
        slack, dual = np.zeros((2, 1 + self._factors.shape[1], len(alpha)))
        slack[0], dual[0] = np.abs(self.margins).mean(), alpha
        self._norms = SecondOrder(slack, dual)
        self.cones.append(self._norms)

    def evaluate(self, x: Floats) -> None:
        self.values = self.margins + x @ self._slopes + self._norms.slack[0]

    def resultant(self, alpha: Floats) -> Floats:
        tails = self._norms.dual[1:]
        tails = tails * (alpha / np.maximum(self.alpha, np.sqrt(dots(tails, tails))))
        total: Floats = np.append(self._flat @ tails.ravel(), 0.0) - self._slopes @ alpha
        return total

    def add_curvature(self, system: Curvature) -> None:
        axis, stiffness = self._norms.axis, self._norms.stiffness
        corner = 2 * axis[0] ** 2 - 1
        self.give = 1 / (stiffness * corner)
        scaled = axis * np.sqrt(2 / corner)
        self._lean, self._bend = scaled[0], scaled[1:]
        bent = np.einsum("jki,ki->ji", self._factors, self._bend)
        self.gradients[:-1] = self._slopes[:-1] - bent * self._lean
        system.add_outer(self._flat, np.tile(stiffness, len(self._bend)))
        system.add_outer(bent, stiffness, -1)

    def add_force(self, force: Floats) -> None:
        aim = self._norms.aim
        self._tail_aim = aim[1:] - self._bend * (self._lean * aim[0])
        if aim[0].any():
            force[:-1] += self._flat @ self._tail_aim.ravel()

    def offsets(self) -> Floats:
        offsets: Floats = self.values + (self._norms.aim[0] - self.alpha) * self.give
        return offsets

    def follow(self, dx: Floats, d_alpha: Floats) -> None:
        cone, alpha = self._norms, self.alpha + d_alpha
        tail = (dx[:-1] @ self._flat).reshape(self._bend.shape)
        along = dots(self._bend, tail)
        cone.slack_step[0] = (cone.aim[0] - alpha) * self.give - self._lean * along
        cone.slack_step[1:] = tail
        cone.dual_step[0] = d_alpha
        cone.dual_step[1:] = self._tail_aim - cone.dual[1:] - cone.stiffness * tail
        cone.dual_step[1:] += self._bend * (self._lean * alpha + cone.stiffness * along)
