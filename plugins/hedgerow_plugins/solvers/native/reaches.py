"""Reaches of axis-aligned sets, with their derivatives. Arrays have a column per example."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.solvers.native.columns import TINY, dots


class TaylorTerms(NamedTuple):
    """h_i to second order at w. With u_i = variances_i * w, its Hessian is

    stretches_i (diag(variances_i) - u_i u_i' / u_i'w).
    """

    values: Floats
    variances: Floats
    stretches: Floats


class Sides(NamedTuple):
    """A size for each cell's fall, and for its rise. `up` is None if the two are the same."""

    down: Floats
    up: Floats | None = None

    def against(self, w: Floats, signs: Floats, block: slice) -> Floats:
        """The size of the side that lowers each score."""
        if self.up is None:
            return self.down[:, block]
        falls = (w > 0)[:, None] == (signs[block] > 0)
        return np.where(falls, self.down[:, block], self.up[:, block])

    def mirrored(self) -> "Sides":
        """Those of the features and their mirror images."""
        if self.up is None:
            return Sides(np.vstack([self.down, self.down]))
        return Sides(np.vstack([self.down, self.up]), np.vstack([self.up, self.down]))


class Reach(ABC):
    """h_i(w): how far example i's score can fall below its centre's."""

    @abstractmethod
    def expand(self, w: Floats, block: slice, exact: bool, out: Floats) -> TaylorTerms:
        """Write y_i times the gradient to `out`: it leads from the worst point to the centre.

        Exact or not, no value is too low, and that point is in the set.
        """


class EllipsoidReach(Reach):
    """h_i(w) = sqrt(sum_j variances_ji w_j^2)."""

    def __init__(self, variances: Sides, signs: Floats) -> None:
        self._variances, self._signs = variances, signs

    def expand(self, w: Floats, block: slice, exact: bool, out: Floats) -> TaylorTerms:
        variances = self._variances.against(w, self._signs, block)
        values = np.sqrt(w**2 @ variances)
        stretches = 1 / (values + TINY)
        np.multiply(variances, stretches * self._signs[block], out=out)
        out *= w[:, None]
        return TaylorTerms(values, variances, stretches)


class ClippedReach(Reach):
    """h_i(w) = max of y_i w'v over -above_i <= v <= below_i and |v / scales_i| <= radius.

    The maximum is at v = clip(t y_i scales_i^2 w), for the stretch t that puts v on the ellipsoid.
    |v / scales_i|^2 is concave in t^2, so from any start a Newton step ends inside the set, and the
    next ones rise to t. Each call starts where the last one ended.
    """

    def __init__(
        self, below: Floats, above: Floats, scales: Sides, radius: float, signs: Floats
    ) -> None:
        self._below, self._above, self._scales = below, above, scales
        self._budget, self._signs = radius**2, signs
        self._gains = np.ones(len(signs))  # t^2, over its value if nothing were clipped.

    def expand(self, w: Floats, block: slice, exact: bool, out: Floats) -> TaylorTerms:
        high, signs, squares = self._below[:, block], self._signs[block], w**2
        # The allocator keeps one large array for the next call, but would page in four anew.
        low, variances, pulls, wanted = np.empty((4, *high.shape))
        np.negative(self._above[:, block], out=low)
        np.square(self._scales.against(w, self._signs, block), out=variances)
        variances += TINY
        np.multiply(variances, w[:, None], out=pulls)
        least = self._budget / (squares @ variances + TINY)
        level = least * self._gains[block]
        for _ in range(len(w) + 2 if exact else 1):
            stretches = np.sqrt(level)
            np.multiply(pulls, stretches * signs, out=wanted)
            shifts = _clip(wanted, low, high, out)
            scores, is_free = signs * (w @ shifts), shifts == wanted
            free = np.multiply(variances, is_free, out=wanted)
            shifts *= shifts
            shifts /= variances
            left, slope = self._budget - dots(shifts, ~is_free), squares @ free
            # The Lagrangian, which bounds h from above at any t.
            values = scores + (left - level * slope) / (2 * stretches)
            before, level = level, np.maximum(left / (slope + TINY), least)
            if exact and (np.abs(level - before) <= 1e-9 * level).all():
                break
        self._gains[block] = level / least
        stretches = np.sqrt(level)
        pulls *= stretches * signs
        _clip(pulls, low, high, out)
        return TaylorTerms(values, free, stretches * (slope > 0))


def _clip(values: Floats, low: Floats, high: Floats, out: Floats) -> Floats:
    """`np.clip`, which is several times slower when the limits are arrays."""
    return np.maximum(np.minimum(values, high, out=out), low, out=out)
