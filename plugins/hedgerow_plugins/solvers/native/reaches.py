"""Reaches of axis-aligned sets, with their derivatives. Arrays have a column per example."""

from abc import ABC, abstractmethod

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.solvers.native.cones import dots
from hedgerow_plugins.solvers.native.newton import System, blocks

# Added to divisors that are zero for an exact example, where the dividend is zero too.
TINY = 1e-150


class Reach(ABC):
    """h_i(w): how far example i's score can fall below its centre's."""

    @abstractmethod
    def values(self, w: Floats) -> Floats: ...

    @abstractmethod
    def expand(
        self, w: Floats, block: slice, alpha: Floats, system: System
    ) -> tuple[Floats, Floats]:
        """Some examples' values and gradients. Adds sum_i alpha_i Hess h_i to the system."""


class EllipsoidReach(Reach):
    """h_i(w) = sqrt(sum_j variances_ji w_j^2)."""

    def __init__(self, variances: Floats) -> None:
        self._variances = variances

    def values(self, w: Floats) -> Floats:
        return np.sqrt(w**2 @ self._variances)

    def expand(
        self, w: Floats, block: slice, alpha: Floats, system: System
    ) -> tuple[Floats, Floats]:
        """The Hessian is (diag(variances_i) - gradient_i gradient_i') / h_i."""
        variances = self._variances[:, block]
        values = np.sqrt(w**2 @ variances)
        inverse = 1 / (values + TINY)
        gradients = variances * inverse
        system.diagonal[:-1] += gradients @ alpha
        gradients *= w[:, None]
        system.add_outer(gradients * np.sqrt(alpha * inverse), -1)
        return values, gradients


class ClippedReach(Reach):
    """h_i(w) = max of w'v over |v / scales_i| <= 1 and -down_i <= v <= up_i.

    The maximum is at v_j = clip(t_i scales_ji^2 w_j), with the t_i that puts v on the ellipsoid.
    `walls` stacks `up` and `down`, in units of `scales`; for nonnegative w, `up` alone will do.
    """

    def __init__(self, scales: Floats, walls: Floats) -> None:
        self._scales, self._walls = scales, walls

    def values(self, w: Floats) -> Floats:
        parts = []
        for block in blocks(*self._scales.shape):
            pulls, steps, _, _ = self._clip(w, block)
            parts.append(dots(pulls, steps))
        return np.concatenate(parts)

    def expand(
        self, w: Floats, block: slice, alpha: Floats, system: System
    ) -> tuple[Floats, Floats]:
        """The Hessian is an ellipsoid's, on the coordinates that are not clipped."""
        pulls, steps, free, stretch = self._clip(w, block)
        scales = self._scales[:, block]
        variances = scales * scales * free
        system.diagonal[:-1] += variances @ (alpha * stretch)
        variances *= np.sqrt(alpha * stretch) / np.sqrt(w**2 @ variances + TINY)
        variances *= w[:, None]
        system.add_outer(variances, -1)
        return dots(pulls, steps), steps * scales * np.sign(w)[:, None]

    def _clip(self, w: Floats, block: slice) -> tuple[Floats, Floats, Floats, Floats]:
        """Solve for t on the free coordinates, clip, and repeat: t only grows."""
        walls = self._walls[np.arange(len(w)) + len(w) * (w < 0), block]
        pulls = self._scales[:, block] * np.abs(w)[:, None]
        squares, caps = pulls * pulls, walls * walls
        level = 1 / (squares.sum(axis=0) + TINY)
        count = -1
        while True:
            free = squares * level < caps
            if count == (count := np.count_nonzero(free)):
                break
            slope = dots(squares, free)
            level = np.maximum(level, (1 - dots(caps, ~free)) / (slope + TINY) * (slope > 0))
        stretch = np.sqrt(level)
        return pulls, np.minimum(pulls * stretch, walls), free, stretch
