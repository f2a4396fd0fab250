"""What the unknowns x of the interior-point method are. They start with weights and end with b."""

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.solvers.native.columns import TINY
from hedgerow_plugins.solvers.native.constraints import Constraint, Nonnegative, SharedNorm
from hedgerow_plugins.solvers.native.hinges import Hinges


class Program:
    """x = (w, b).

    Attributes
    ----------
    start : the first x.
    size : how many of the unknowns are weights, whose norm the problem limits.
    wide : whether the Newton system is smaller with rows per example than per unknown.
    provisional : whether a slower and surer program can take over.
    """

    def __init__(
        self, hinges: Hinges, weights: Floats, *, wide: bool = False, provisional: bool = False
    ) -> None:
        self.hinges, self.wide, self.provisional = hinges, wide, provisional
        self.start, self.size = np.append(weights, 0.0), len(weights)

    def constraints(self, product: float) -> list[Constraint]:
        """Those besides the hinges and the norm bound, each starting at this slack times dual."""
        return []

    def hyperplane(self, x: Floats) -> tuple[Floats, float]:
        return x[: self.size], float(x[-1])

    def resultant(self, alpha: Floats) -> Floats:
        """A vector at least as long as sum_i alpha_i y_i x_i, for some points x_i of the sets."""
        return self.hinges.resultant(alpha)[: self.size]


class Split(Program):
    """x = (p, q, b), with w = p - q and p, q >= 0: each feature and its mirror image get a weight.

    That removes the kinks of an axis-aligned set's reach, which lie at w_j = 0. The norm of (p, q)
    stands in for that of w, since the optimum has no p_j and q_j that are both positive.
    """

    def constraints(self, product: float) -> list[Constraint]:
        return [Nonnegative(self.start[:-1], product)]

    def hyperplane(self, x: Floats) -> tuple[Floats, float]:
        p, q = x[:-1].reshape(2, -1)
        return p - q, float(x[-1])

    def resultant(self, alpha: Floats) -> Floats:
        """Where the points overshoot 0, they can move back toward their centres along that axis."""
        return np.maximum(super().resultant(alpha), 0)


class Shared(Program):
    """x = (w, t, b), with t >= |F w|: one cone serves all sets of reach radius_i |F w|."""

    def __init__(self, hinges: Hinges, factor: Floats | None, head: float) -> None:
        super().__init__(hinges, np.zeros(len(hinges.centres) - 1))
        self.start = np.insert(self.start, -1, head)
        self._factor = factor

    def constraints(self, product: float) -> list[Constraint]:
        self._norm = SharedNorm(self._factor, self.start[-2], self.size, product)
        return [self._norm]

    def resultant(self, alpha: Floats) -> Floats:
        """The points can add F'u to the centres' resultant, for |u| <= sum_i alpha_i radius_i."""
        total = self.hinges.resultant(alpha)
        centres, budget = total[:-2], -total[-2]
        u = -centres if self._factor is None else self._norm.cone.dual[1:, 0]
        u = u * min(1.0, budget / (np.linalg.norm(u) + TINY))
        return centres + (u if self._factor is None else u @ self._factor)
