"""What the unknowns x of the interior-point method are. They start with weights and end with b."""

from typing import Any

import numpy as np
from scipy import sparse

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

    def constraints(self, x: Floats, product: float) -> list[Constraint]:
        """Those besides the hinges and the norm bound, starting at x and this product."""
        return []

    def hyperplane(self, x: Floats) -> tuple[Floats, float]:
        return x[: self.size], float(x[-1])

    def resultant(self, alpha: Floats) -> Floats:
        """A vector at least as long as sum_i alpha_i y_i x_i, for some points x_i of the sets."""
        return self.hinges.resultant(alpha)[: self.size]

    def pull(self, alpha: Floats, penalty_gradient: Floats) -> Floats:
        """sum_i alpha_i y_i x_i itself, at the points that the duals single out.

        In a joint program other pairs of classes pull on w too, so the shortest is not the best.
        """
        return self.resultant(alpha)

    def embedding(self) -> tuple[Any, Any]:
        """Sparse A and B with x = A (w, b) + B t, where t is what x holds besides a hyperplane."""
        return sparse.eye_array(len(self.start)), sparse.coo_array((len(self.start), 0))


class SplitProgram(Program):
    """x = (p, q, b), with w = p - q and p, q >= 0: each feature and its mirror image get a weight.

    That removes the kinks of an axis-aligned set's reach, which lie at w_j = 0. The norm of (p, q)
    stands in for that of w, since the optimum has no p_j and q_j that are both positive.
    """

    def constraints(self, x: Floats, product: float) -> list[Constraint]:
        self._signs = Nonnegative(x[:-1], product)
        return [self._signs]

    def hyperplane(self, x: Floats) -> tuple[Floats, float]:
        p, q = x[:-1].reshape(2, -1)
        return p - q, float(x[-1])

    def resultant(self, alpha: Floats) -> Floats:
        """Where the points overshoot 0, they can move back toward their centres along that axis."""
        return np.maximum(super().resultant(alpha), 0)

    def pull(self, alpha: Floats, penalty_gradient: Floats) -> Floats:
        """Along each axis the points span an interval, and stationarity in p - q picks from it."""
        ends = super().resultant(alpha)
        by_p, by_q = (ends + self._signs.cone.dual + penalty_gradient[:-1]).reshape(2, -1)
        least, minus_greatest = ends.reshape(2, -1)
        pull: Floats = np.clip((by_p - by_q) / 2, least, -minus_greatest)
        return pull

    def embedding(self) -> tuple[Any, Any]:
        half = sparse.eye_array(self.size // 2) / 2
        both = sparse.block_array([[half, None, half], [-half, None, half], [None, [[1.0]], None]])
        return both.tocsc()[:, : self.size // 2 + 1], both.tocsc()[:, self.size // 2 + 1 :]


class SharedNormProgram(Program):
    """x = (w, t, b), with t >= |F w|: one cone serves all sets of reach radius_i |F w|."""

    def __init__(self, hinges: Hinges, factor: Floats | None, head: float) -> None:
        super().__init__(hinges, np.zeros(len(hinges.centres) - 1))
        self.start = np.insert(self.start, -1, head)
        self._factor = factor

    def constraints(self, x: Floats, product: float) -> list[Constraint]:
        self._norm = SharedNorm(self._factor, x[-2], self.size, product)
        return [self._norm]

    def resultant(self, alpha: Floats) -> Floats:
        return self._moved(alpha, None if self._factor is None else self._norm.cone.dual[1:, 0])

    def pull(self, alpha: Floats, penalty_gradient: Floats) -> Floats:
        return self._moved(alpha, self._norm.cone.dual[1:, 0])

    def embedding(self) -> tuple[Any, Any]:
        identity = sparse.eye_array(len(self.start), format="csc")
        return identity[:, [*range(self.size), self.size + 1]], identity[:, [self.size]]

    def _moved(self, alpha: Floats, wanted: Floats | None) -> Floats:
        """The points can add F'u to the centres' resultant, for |u| <= sum_i alpha_i radius_i.

        This takes the u nearest to `wanted`, or to the one that cancels the centres.
        """
        total = self.hinges.resultant(alpha)
        centres, budget = total[:-2], -total[-2]
        u = -centres if wanted is None else wanted
        u = u * min(1.0, budget / (np.linalg.norm(u) + TINY))
        return centres + (u if self._factor is None else u @ self._factor)
