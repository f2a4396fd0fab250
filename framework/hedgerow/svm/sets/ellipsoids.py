"""Ellipsoids: the sets of Bhattacharyya's (2)."""

from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints, ratio
from hedgerow.data.spread import AxisSpread, FactorSpread, Spread
from hedgerow.interfaces.sets import Sets

if TYPE_CHECKING:
    from cvxpy import Constraint, Expression


class Ellipsoids(Sets):
    """U_i = {centre_i + radius_i S_i^(1/2) v : |v| <= 1}, so h_i(g) = radius_i sqrt(g' S_i g).

    Attributes
    ----------
    spread : the covariances S.
    radius : (M,), or one number for all.
    """

    gaussian = True

    spread: Spread
    radius: Floats

    def __post_init__(self) -> None:
        if np.ndim(self.radius) == 0:
            object.__setattr__(self, "radius", np.full(len(self), self.radius, dtype=np.float64))

    @classmethod
    def spheres(cls, centres: Floats, radius: Floats, owners: Ints | None = None) -> Self:
        """Make spheres.

        Parameters
        ----------
        centres : (M, d).
        radius : (M,), or one number for all.
        owners : as for `Sets`.
        """
        return cls(centres, AxisSpread(np.ones((1, 1))), radius, owners=owners)

    def worst_shifts(self, directions: Floats) -> Floats:
        std = np.sqrt(self.spread.variance_along(directions))
        return -ratio(self.radius, std)[:, None] * self.spread.times(directions)

    def reach(self, directions: Floats) -> Floats:
        return self.radius * np.sqrt(self.spread.variance_along(directions))

    def constraints(self, w: "Expression", signs: Floats, room: "Expression") -> list["Constraint"]:
        import cvxpy as cp

        spread, d = self.spread, self.centres.shape[1]
        if (radii := self.sphere_radii()) is not None:
            return [radii * cp.norm(w) <= room]
        if isinstance(spread, AxisSpread):
            roots = cp.multiply(spread.std, cp.reshape(w, (1, d), order="C"))
        else:
            factors = spread.as_factors(d)
            roots = cp.reshape(factors.reshape(-1, d) @ w, factors.shape[:2], order="C")
        if roots.shape[0] == 1:  # A shared covariance needs one cone for all examples.
            return [self.radius * cp.norm(roots[0]) <= room]
        return [cp.SOC(room, cp.multiply(self.radius[:, None], roots), axis=1)]

    def radii(self, maps: Floats | None = None) -> Floats:
        spread = self.spread
        if maps is not None:
            spread = FactorSpread(spread.as_factors(maps.shape[2]) @ maps.mT)
        return self.radius * spread.largest_std()

    def sphere_radii(self) -> Floats | None:
        one_column = isinstance(self.spread, AxisSpread) and self.spread.std.shape[1] == 1
        return self.radii() if one_column or self.centres.shape[1] == 1 else None

    def shrink_rows(self, rows: Bools) -> Self:
        return replace(self, radius=np.where(rows, 0.0, self.radius))

    def radii_in_errors(self) -> Floats:
        return self.radius
