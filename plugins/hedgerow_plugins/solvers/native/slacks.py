"""The losses xi_i >= 0, which the examples' constraints c may not exceed.

They are eliminated here, which leaves each constraint one column of the Newton system.
"""

import numpy as np

from hedgerow import Floats, Ints
from hedgerow_plugins.solvers.native.cones import Orthant


class Slacks:
    """One constraint for each example: c_i <= xi_i.

    The cone pairs first each xi_i - c_i with alpha_i, and then each xi_i with cost_i - alpha_i.
    """

    def __init__(self, alpha: Floats, costs: Floats, margins: Floats) -> None:
        self._costs, self._margin, self._count = costs, np.abs(margins).mean(), len(alpha)
        dual = np.concatenate([alpha, costs - self._total(alpha)])
        self.cone = Orthant(np.ones(len(dual)), dual)
        self.alpha = self.cone.dual[: self._count]

    def start(self, values: Floats) -> None:
        """Choose slacks that fit these values of c, well inside the cone."""
        losses = self._losses(values)
        self.cone.slack[: self._count] = self._repeated(losses) - values
        self.cone.slack[self._count :] = losses
        self.cone.slack += (np.abs(values).mean() + self._margin) / 2

    def loss(self, values: Floats) -> float:
        return float(self._costs @ self._losses(values))

    def compliance(self) -> Floats:
        """How far c_i must rise for alpha_i to rise by 1."""
        self._ratios: Floats = self.cone.slack / self.cone.dual
        compliance: Floats = self._ratios[: self._count] + self._ratios[self._count :]
        return compliance

    def offsets(self, values: Floats) -> Floats:
        """How far each c is above the value at which its alpha would stay as it is."""
        self._aims: Floats = self._ratios * self.cone.aim
        return values + self._aims[: self._count] - self._repeated(self._aims[self._count :])

    def follow(self, d_alpha: Floats) -> None:
        """Recover the eliminated steps."""
        cone = self.cone
        cone.dual_step[: self._count] = d_alpha
        np.negative(self._total(d_alpha), out=cone.dual_step[self._count :])
        self._aims -= cone.slack
        np.subtract(self._aims, self._ratios * cone.dual_step, out=cone.slack_step)

    def _losses(self, values: Floats) -> Floats:
        return np.maximum(values, 0)

    def _total(self, per_constraint: Floats) -> Floats:
        return per_constraint

    def _repeated(self, per_example: Floats) -> Floats:
        return per_example


class SharedSlacks(Slacks):
    """One constraint for each example and rival, c_ij <= xi_i. The dual of xi_i is what the
    alpha_ij leave of the cost.

    Attributes
    ----------
    positions : (K - 1, M), where each example's constraints are among all of them.
    shared : (M,), how far all of an example's c must rise for the sum of its alpha to rise by 1.
    """

    def __init__(self, alpha: Floats, costs: Floats, margins: Floats, owners: Ints) -> None:
        self._owners = owners
        self.positions = np.argsort(owners, kind="stable").reshape(len(costs), -1).T.copy()
        super().__init__(alpha, costs, margins)

    def compliance(self) -> Floats:
        """Each constraint's own part, to which `shared` adds."""
        self._ratios: Floats = self.cone.slack / self.cone.dual
        self.shared = self._ratios[self._count :]
        own: Floats = self._ratios[: self._count].copy()
        return own

    def _losses(self, values: Floats) -> Floats:
        losses: Floats = values[self.positions].max(axis=0, initial=0)
        return losses

    def _total(self, per_constraint: Floats) -> Floats:
        total: Floats = per_constraint[self.positions].sum(axis=0)
        return total

    def _repeated(self, per_example: Floats) -> Floats:
        return per_example[self._owners]
