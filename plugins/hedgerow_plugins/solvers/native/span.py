"""Shrinking wide data whose sets look the same in any orthonormal basis."""

from dataclasses import replace

import numpy as np
from scipy.linalg import qr

from hedgerow import Ellipsoids, FactorSpread, Floats, Problem


def in_span(problem: Problem) -> tuple[Problem, Floats | None]:
    """The problem in a basis of the centres and factors, and that basis, if it is any smaller.

    A part of w outside their span adds to its norm and raises no score, so the optimum has none.
    """
    sets = problem.sets
    count, d = sets.centres.shape
    factors = np.empty((0, d))
    if isinstance(sets, Ellipsoids) and isinstance(sets.spread, FactorSpread):
        factors = sets.spread.factors
    elif sets.sphere_radii() is None:
        return problem, None
    if 1.2 * (count + factors.size // d) >= d:
        return problem, None
    basis, coordinates = qr(np.vstack([sets.centres, factors.reshape(-1, d)]).T, mode="economic")
    sets = replace(sets, centres=coordinates.T[:count])
    if factors.size:
        sets = replace(
            sets, spread=FactorSpread(coordinates.T[count:].reshape(*factors.shape[:2], -1))
        )
    return replace(problem, sets=sets), basis
