"""Each built-in kind of set, written as a program for the interior-point method."""

from collections.abc import Iterator

import numpy as np

from hedgerow import (
    AxisSpread,
    BoxEllipsoids,
    Boxes,
    Ellipsoids,
    Floats,
    Problem,
)
from hedgerow_plugins.solvers.native.constraints import Constraint, Nonnegative, SharedNorm
from hedgerow_plugins.solvers.native.hinges import ConicHinges, CurvedHinges, Hinges
from hedgerow_plugins.solvers.native.reaches import TINY, ClippedReach, EllipsoidReach


class Program:
    """The unknowns are x = (w, b), and the examples' constraints are all there is."""

    def __init__(self, hinges: Hinges, start: Floats, wide: bool = False) -> None:
        self.hinges, self.wide = hinges, wide
        self.x = np.append(start, 0.0)
        self.size = len(start)

    def constraints(self, product: float) -> list[Constraint]:
        return []

    def hyperplane(self, x: Floats) -> tuple[Floats, float]:
        return x[: self.size], float(x[-1])

    def resultant(self, alpha: Floats) -> Floats:
        return self.hinges.resultant(alpha)[: self.size]


class Split(Program):
    """w = p - q with p, q >= 0."""

    def constraints(self, product: float) -> list[Constraint]:
        return [Nonnegative(self.x[:-1], product)]

    def hyperplane(self, x: Floats) -> tuple[Floats, float]:
        p, q = x[:-1].reshape(2, -1)
        return p - q, float(x[-1])

    def resultant(self, alpha: Floats) -> Floats:
        return np.maximum(super().resultant(alpha), 0)


class Shared(Program):
    def __init__(self, problem: Problem, factor: Floats | None, radii: Floats) -> None:
        centres = problem.sets.centres
        slopes = _slopes(problem, centres.shape[1] + 1)
        slopes[-2] = radii
        super().__init__(Hinges(slopes, problem.margins), np.zeros(centres.shape[1]))
        self.x = np.insert(self.x, -1, problem.margins.mean() / radii.mean())
        self._factor = factor

    def constraints(self, product: float) -> list[Constraint]:
        self._norm = SharedNorm(self._factor, self.x[-2], self.size, product)
        return [self._norm]

    def resultant(self, alpha: Floats) -> Floats:
        pull = self.hinges.resultant(alpha)
        centres, budget = pull[:-2], -pull[-2]
        dual = -np.append(0, centres) if self._factor is None else self._norm.cone.dual[:, 0]
        share = min(1.0, budget / (float(np.linalg.norm(dual[1:])) + TINY))
        return centres + share * self._norm.adjoint(dual)[:-1]


def _slopes(problem: Problem, size: int) -> Floats:
    centres = problem.sets.centres
    d = centres.shape[1]
    slopes = np.empty((size + 1, len(centres)))
    np.multiply(centres.T, -problem.signs, out=slopes[:d])
    slopes[-1] = -problem.signs
    if size == 2 * d:
        np.negative(slopes[:d], out=slopes[d:-1])
    return slopes


def _capped(problem: Problem, start: Floats) -> Floats:
    limit = problem.norm_bound or np.sqrt(problem.costs @ problem.margins)
    return np.clip(start, -limit / 2 / np.sqrt(len(start)), limit / 2 / np.sqrt(len(start)))


def _split_start(problem, slopes, widths):
    sizes = np.sqrt(np.einsum("ji,ji->j", slopes[:-1], slopes[:-1]) / slopes.shape[1] + widths)
    return _capped(problem, problem.margins.mean() / (sizes + TINY) / np.sqrt(len(sizes)))


def _smooth_start(problem, slopes, widths):
    sizes = np.einsum("ji,ji->j", slopes[:-1], slopes[:-1]) / slopes.shape[1] + widths
    w = -slopes[:-1].mean(axis=1) / (sizes + TINY)
    return _capped(problem, w * problem.margins.mean() / np.sqrt(w**2 @ sizes + TINY))


def programs(problem: Problem) -> Iterator[Program]:
    sets, margins = problem.sets, problem.margins
    count, d = sets.centres.shape
    if isinstance(sets, Boxes):
        slopes = _slopes(problem, 2 * d)
        slopes[:d] += sets.half_widths.T
        slopes[d:-1] += sets.half_widths.T
        yield Split(Hinges(slopes, margins), _split_start(problem, slopes, 0), 2 * d > 1.5 * count)
        return
    if isinstance(sets, BoxEllipsoids) and sets.radius > 0:
        scales = np.ascontiguousarray(sets.scales.T) * sets.radius
        up = np.where(problem.signs > 0, sets.below.T, sets.above.T)
        down = np.where(problem.signs > 0, sets.above.T, sets.below.T)
        walls = np.ascontiguousarray(
            np.minimum(np.vstack([up / (scales + TINY), down / (scales + TINY)]), 2)
        )
        widths = (scales**2).mean(axis=1)
        if SMOOTH:
            slopes = _slopes(problem, d)
            hinges = CurvedHinges(slopes, margins, ClippedReach(scales, walls))
            yield Program(hinges, _smooth_start(problem, slopes, widths), d > 2 * count)
        slopes = _slopes(problem, 2 * d)
        hinges = CurvedHinges(slopes, margins, ClippedReach(np.vstack([scales, scales]), walls))
        yield Split(hinges, _split_start(problem, slopes, np.tile(widths, 2)), d > count)
        return
    if isinstance(sets, Ellipsoids) and sets.radius.any():
        spread = sets.spread
        if (radii := sets.sphere_radii()) is not None:
            if radii.any():
                yield Shared(problem, None, radii)
                return
        elif isinstance(spread, AxisSpread):
            variances = np.ascontiguousarray((spread.std.T * sets.radius) ** 2)
            widths = variances.mean(axis=1)
            if SMOOTH:
                slopes = _slopes(problem, d)
                hinges = CurvedHinges(slopes, margins, EllipsoidReach(variances))
                yield Program(hinges, _smooth_start(problem, slopes, widths), d > 2 * count)
            slopes = _slopes(problem, 2 * d)
            hinges = CurvedHinges(slopes, margins, EllipsoidReach(np.vstack([variances] * 2)))
            yield Split(hinges, _split_start(problem, slopes, np.tile(widths, 2)), d > count)
            return
        elif len(spread.factors) == 1:
            yield Shared(problem, spread.factors[0], sets.radius)
            return
        else:
            factors = np.ascontiguousarray(spread.factors.T) * sets.radius
            yield Program(ConicHinges(_slopes(problem, d), margins, factors), np.zeros(d))
            return
    slopes = _slopes(problem, d)
    yield Program(Hinges(slopes, margins), np.zeros(d), d > count)


SMOOTH = True
