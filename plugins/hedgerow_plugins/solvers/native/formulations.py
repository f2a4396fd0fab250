"""Each built-in kind of set as programs for the interior-point method, the quickest first.

The quick ones treat the reach as smooth. They stall if the optimum is at or near a kink, such as
w = 0, and then the next one takes over.
"""

from collections.abc import Iterator

import numpy as np

from hedgerow import (
    AxisSpread,
    BoxEllipsoids,
    Boxes,
    Ellipsoids,
    Floats,
    Problem,
    TwoSidedEllipsoids,
)
from hedgerow_plugins.solvers.native.columns import TINY, dots
from hedgerow_plugins.solvers.native.conic_hinges import ConicHinges
from hedgerow_plugins.solvers.native.hinges import AxisHinges, CovarianceHinges, Hinges
from hedgerow_plugins.solvers.native.programs import Program, SharedNormProgram, SplitProgram
from hedgerow_plugins.solvers.native.reaches import ClippedReach, EllipsoidReach, Reach, Sides


def formulate(problem: Problem) -> Iterator[Program]:
    sets = problem.sets
    centres, radii = sets.centres.T, sets.sphere_radii()
    if isinstance(sets, Boxes):
        yield _boxes(problem, sets)
    elif isinstance(sets, BoxEllipsoids) and sets.radius > 0:
        yield from _box_ellipsoids(problem, sets)
    elif isinstance(sets, TwoSidedEllipsoids) and sets.radius.any():
        yield from _axis_ellipsoids(problem, sets.radius, sets.minus, sets.plus)
    elif radii is not None and radii.any():
        yield _shared(problem, None, radii)
    elif radii is None and isinstance(sets, Ellipsoids) and sets.radius.any():
        if isinstance(sets.spread, AxisSpread):
            yield from _axis_ellipsoids(problem, sets.radius, sets.spread.std)
        elif len(factors := sets.spread.as_factors(len(centres))) == 1:
            yield _shared(problem, factors[0], sets.radius)
        else:
            yield from _factor_ellipsoids(problem, factors, sets.radius)
    else:
        yield Program(Hinges(problem, centres), np.zeros(len(centres)), wide=_wide(centres))


def _boxes(problem: Problem, sets: Boxes) -> Program:
    """The reach half_widths_i'(p + q) is linear, so each box is just a point for (p, q)."""
    centres, shifts = sets.centres.T, sets.half_widths.T * problem.signs
    corners = np.vstack([centres - shifts, -centres - shifts])
    start = _positive_start(problem, _mean_squares(corners))
    return SplitProgram(Hinges(problem, corners), start, wide=_wide(corners))


def _box_ellipsoids(problem: Problem, sets: BoxEllipsoids) -> Iterator[Program]:
    below, above, upward = sets.below.T, sets.above.T, sets.upward_scales
    scales = Sides(sets.scales.T, None if upward is None else upward.T)
    widths = sets.radius**2 * _mean_squares(scales.down)
    yield _smooth(problem, ClippedReach(below, above, scales, sets.radius, problem.signs), widths)
    mirrored = np.vstack([below, above]), np.vstack([above, below]), scales.mirrored()
    yield _split(problem, ClippedReach(*mirrored, sets.radius, problem.signs), widths)


def _axis_ellipsoids(problem: Problem, radius: Floats, *stds: Floats) -> Iterator[Program]:
    """`stds` has the error bars of both sides, or those below and those above."""
    sides = [np.multiply(std.T, radius, order="C") for std in stds]
    variances = Sides(*(np.square(side, out=side) for side in sides))
    widths = np.mean([side.mean(axis=1) for side in sides], axis=0)
    yield _smooth(problem, EllipsoidReach(variances, problem.signs), widths)
    yield _split(problem, EllipsoidReach(variances.mirrored(), problem.signs), widths)


def _factor_ellipsoids(problem: Problem, factors: Floats, radius: Floats) -> Iterator[Program]:
    _, rank, d = factors.shape
    centres = problem.sets.centres.T
    if rank >= d:  # A lower rank puts a kink wherever w is orthogonal to one of the sets.
        covariances = factors.mT @ factors
        covariances *= radius[:, None, None] ** 2
        hinges = CovarianceHinges(problem, centres, covariances)
        yield Program(hinges, _signed_start(problem, _mean_squares(hinges.std)), provisional=True)
    scaled = np.multiply(factors.T, radius, order="C")
    yield Program(ConicHinges(problem, centres, scaled), np.zeros(d))


def _shared(problem: Problem, factor: Floats | None, radii: Floats) -> Program:
    """The head t is the weight of one more feature, -y_i radius_i."""
    features = np.vstack([problem.sets.centres.T, -problem.signs * radii])
    return SharedNormProgram(Hinges(problem, features), factor, _margin(problem) / radii.mean())


def _smooth(problem: Problem, reach: Reach, widths: Floats) -> Program:
    centres = problem.sets.centres.T
    hinges = AxisHinges(problem, centres, reach, exact=False)
    return Program(hinges, _signed_start(problem, widths), wide=_wide(centres), provisional=True)


def _split(problem: Problem, mirrored_reach: Reach, widths: Floats) -> Program:
    centres = problem.sets.centres.T
    hinges = AxisHinges(problem, np.vstack([centres, -centres]), mirrored_reach, exact=True)
    start = _positive_start(problem, np.tile(_mean_squares(centres) + widths, 2))
    return SplitProgram(hinges, start, wide=_wide(centres))


def _signed_start(problem: Problem, widths: Floats) -> Floats:
    """Weights along the difference of the classes, whose scores are about the margins' size."""
    centres = problem.sets.centres.T
    squares = _mean_squares(centres) + widths + TINY
    w = centres @ (problem.signs * problem.margins) / squares
    return _capped(problem, w * _margin(problem) / np.sqrt(w**2 @ squares + TINY))


def _positive_start(problem: Problem, squares: Floats) -> Floats:
    """Weights that give each feature an equal share of scores about the margins' size."""
    return _capped(problem, _margin(problem) / np.sqrt(squares * len(squares) + TINY))


def _capped(problem: Problem, weights: Floats) -> Floats:
    """The weights, within half the norm that the bound or the objective at w = 0 allows."""
    norm = problem.norm_bound or np.sqrt(problem.costs @ np.abs(problem.margins))
    limit = norm / 2 / np.sqrt(len(weights))
    capped: Floats = np.clip(weights, -limit, limit)
    return capped


def _margin(problem: Problem) -> float:
    return float(np.abs(problem.margins).mean())


def _mean_squares(features: Floats) -> Floats:
    return dots(features.T, features.T) / len(features.T)


def _wide(features: Floats) -> bool:
    return len(features) > 1.2 * len(features.T)
