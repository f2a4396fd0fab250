"""The examples' constraints, c_i(x) = margin_i - score_i(x) + reach_i(x) <= xi_i with xi_i >= 0.

Each example's own unknowns are eliminated here, which leaves it one column of the Newton system.
"""

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.solvers.native.cones import Cone, Orthant, SecondOrder, dots
from hedgerow_plugins.solvers.native.newton import System, blocks
from hedgerow_plugins.solvers.native.reaches import Reach


class Hinges:
    """Constraints that are linear: c_i(x) = margin_i + slopes_i' x.

    The cone pairs the slack xi_i - c_i with alpha_i, and xi_i with cost_i - alpha_i.

    Attributes
    ----------
    slopes, gradients : (unknowns, M). The gradients are those of c at the last `linearize`.
    values : (M,), c there.
    """

    def __init__(self, slopes: Floats, margins: Floats) -> None:
        self.slopes = self.gradients = slopes
        self.margins = margins

    def start(self, x: Floats, alpha: Floats, costs: Floats) -> list[Cone]:
        values = self.evaluate(x)
        room = np.abs(values).mean() + self.margins.mean()
        slacks = np.maximum([-values, values], 0) + room / 2
        self.cone = Orthant(slacks, np.array([alpha, costs - alpha]))
        self.alpha = self.cone.dual[0]
        return [self.cone]

    def evaluate(self, x: Floats) -> Floats:
        return self.margins + x @ self.slopes

    def linearize(self, x: Floats, system: System) -> None:
        self.values = self.evaluate(x)

    def compliance(self) -> Floats:
        """How far c_i must rise for alpha_i to rise by 1."""
        self._ratios = self.cone.slack / self.cone.dual
        total: Floats = self._ratios[0] + self._ratios[1]
        return total

    def offsets(self) -> Floats:
        self._aims = self._ratios * self.cone.aim
        offsets: Floats = self.values + self._aims[0] - self._aims[1]
        return offsets

    def add_force(self, force: Floats) -> None:
        """What the examples add to the force besides -G alpha."""

    def follow(self, dx: Floats, d_alpha: Floats) -> None:
        cone = self.cone
        cone.dual_step[0] = d_alpha
        np.negative(d_alpha, out=cone.dual_step[1])
        self._aims -= cone.slack
        np.subtract(self._aims, self._ratios * cone.dual_step, out=cone.slack_step)

    def resultant(self, alpha: Floats) -> Floats:
        """sum_i alpha_i y_i x_i, for some points x_i of the sets."""
        return -(self.gradients @ alpha)


class CurvedHinges(Hinges):
    """Constraints with a differentiable reach, which each step replaces by its tangent."""

    def __init__(self, slopes: Floats, margins: Floats, reach: Reach) -> None:
        super().__init__(slopes, margins)
        self.gradients, self._reach = slopes.copy(), reach

    def evaluate(self, x: Floats) -> Floats:
        return super().evaluate(x) + self._reach.values(x[:-1])

    def linearize(self, x: Floats, system: System) -> None:
        self.values = super().evaluate(x)
        for block in blocks(*self.slopes.shape):
            values, gradients = self._reach.expand(x[:-1], block, self.alpha[block], system)
            self.values[block] += values
            np.add(self.slopes[:-1, block], gradients, out=self.gradients[:-1, block])


class ConicHinges(Hinges):
    """Constraints whose reach is a head t_i >= |F_i w|. `factors` is (d, k, M).

    A singular F_i gives the norm kinks that no tangent describes, so these are true cones. The dual
    of t_i is alpha_i, and the dual of F_i w is alpha_i times a point of the unit ball.
    """

    def __init__(self, slopes: Floats, margins: Floats, factors: Floats) -> None:
        super().__init__(slopes, margins)
        self.gradients, self._factors = slopes.copy(), factors
        self._flat = factors.reshape(len(factors), -1)

    def start(self, x: Floats, alpha: Floats, costs: Floats) -> list[Cone]:
        slack, dual = np.zeros((2, 1 + self._factors.shape[1], len(alpha)))
        slack[0], dual[0] = self.margins.mean(), alpha
        self._norms = SecondOrder(slack, dual)
        return [*super().start(x, alpha, costs), self._norms]

    def evaluate(self, x: Floats) -> Floats:
        values: Floats = super().evaluate(x) + self._norms.slack[0]
        return values

    def linearize(self, x: Floats, system: System) -> None:
        """Eliminate t_i: H's Schur complement on the tail is stiffness (I - bend bend')."""
        super().linearize(x, system)
        head, stiffness = self._norms.axis[0], self._norms.stiffness
        pivot = 2 * head**2 - 1
        self._give = 1 / (stiffness * pivot)
        self._bend = self._norms.axis[1:] * np.sqrt(2 / pivot)
        self._lean = head * np.sqrt(2 / pivot)
        d, k, count = self._factors.shape
        for block in blocks(d, count):
            factors, roots = self._factors[:, :, block], np.sqrt(stiffness[block])
            bent = np.einsum("jki,ki->ji", factors, self._bend[:, block])
            self.gradients[:-1, block] = self.slopes[:-1, block] - bent * self._lean[block]
            system.add_outer(bent * roots, -1)
            for row in range(k):
                system.add_outer(factors[:, row] * roots)

    def compliance(self) -> Floats:
        total: Floats = super().compliance() + self._give
        return total

    def offsets(self) -> Floats:
        offsets: Floats = super().offsets() + (self._norms.aim[0] - self.alpha) * self._give
        return offsets

    def add_force(self, force: Floats) -> None:
        aim = self._norms.aim
        self._tail_aim = aim[1:] - self._bend * (self._lean * aim[0])
        if aim[0].any():
            force[:-1] += self._flat @ self._tail_aim.ravel()

    def follow(self, dx: Floats, d_alpha: Floats) -> None:
        super().follow(dx, d_alpha)
        cone, alpha = self._norms, self.alpha + d_alpha
        tail = (dx[:-1] @ self._flat).reshape(self._bend.shape)
        along = dots(self._bend, tail)
        cone.slack_step[0] = (cone.aim[0] - alpha) * self._give - self._lean * along
        cone.slack_step[1:] = tail
        cone.dual_step[0] = d_alpha
        cone.dual_step[1:] = self._tail_aim - cone.dual[1:] - cone.stiffness * tail
        cone.dual_step[1:] += self._bend * (self._lean * alpha + cone.stiffness * along)

    def resultant(self, alpha: Floats) -> Floats:
        tails = self._norms.dual[1:]
        tails = tails * (alpha / np.maximum(self.alpha, np.sqrt(dots(tails, tails))))
        return np.append(self._flat @ tails.ravel(), 0.0) - self.slopes @ alpha
