"""Ellipsoids for errors whose two sides differ."""

from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np

from hedgerow.arrays import Bools, Floats, ratio
from hedgerow.data.spread import AxisSpread, FactorSpread, Spread
from hedgerow.interfaces.sets import Sets
from hedgerow.svm.sets.boxes import against
from hedgerow.svm.sets.ellipsoids import Ellipsoids

if TYPE_CHECKING:
    from cvxpy import Constraint, Expression


class TwoSidedEllipsoids(Sets):
    """U_i = {centre_i + plus_i u - minus_i v : u, v >= 0 and |(u, v)| <= radius_i}.

    In each orthant it is a piece of an ellipsoid, so h_i(g) = radius_i |s g|, where s_j is
    minus_ij for a positive g_j and plus_ij for a negative one.

    Attributes
    ----------
    minus, plus : (M, d), the error bars below and above.
    radius : (M,).
    """

    minus: Floats
    plus: Floats
    radius: Floats

    def correlated(self, spread: Spread) -> Sets:
        """Make sets that allow for correlations between the errors.

        Correlated two-sided errors fill a region that is not convex. It lies in an ellipsoid, which
        is the usual one where the two sides are equal.

        Parameters
        ----------
        spread : covariances, of which only the correlations R count.

        Returns
        -------
        These sets for independent errors. Otherwise those ellipsoids.
        """
        if not isinstance(spread, FactorSpread):
            return self
        # The error is middle z + excess |z| for z'R^-1 z <= radius^2, so |z| <= radius sqrt(|R|).
        # The sum of ellipsoids A and B lies in (1 + t) A + (1 + 1 / t) B, for any t > 0.
        middle, excess = (self.plus + self.minus) / 2, np.abs(self.plus - self.minus) / 2
        roots = ratio(spread.factors, spread.diagonal().std[:, None])
        excess *= FactorSpread(roots).largest_std()[:, None]
        t = ratio(excess, middle).max(axis=1)[:, None, None]
        a = np.sqrt(1 + t) * roots * middle[:, None]
        b = np.sqrt(ratio(1 + t, t)) * excess[:, None] * np.eye(middle.shape[1])
        return Ellipsoids(self.centres, FactorSpread(np.hstack([a, b])), self.radius)

    def worst_shifts(self, directions: Floats) -> Floats:
        sides = against(directions, self.minus, self.plus)
        pulls = sides * directions
        shifts: Floats = -ratio(self.radius, np.linalg.norm(pulls, axis=1))[:, None] * sides * pulls
        return shifts

    def constraints(self, w: "Expression", signs: Floats, room: "Expression") -> list["Constraint"]:
        import cvxpy as cp

        g, harm = cp.outer(signs, w), cp.Variable(self.centres.shape)
        sides = [harm >= cp.multiply(self.minus, g), harm >= cp.multiply(self.plus, -g)]
        return [*sides, cp.SOC(room, cp.multiply(self.radius[:, None], harm), axis=1)]

    def radii(self, maps: Floats | None = None) -> Floats:
        larger = AxisSpread(np.maximum(self.minus, self.plus))
        return Ellipsoids(self.centres, larger, self.radius).radii(maps)

    def shrink_rows(self, rows: Bools) -> Self:
        return replace(self, radius=np.where(rows, 0.0, self.radius))

    def radii_in_errors(self) -> Floats:
        return self.radius
