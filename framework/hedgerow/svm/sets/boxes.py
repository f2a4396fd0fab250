"""Boxes, and their intersections with ellipsoids: the sets of Bhadra et al."""

from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np

from hedgerow.arrays import Bools, Floats, difference, ratio, row_blocks, row_dots
from hedgerow.interfaces.sets import Sets

if TYPE_CHECKING:
    from cvxpy import Constraint, Expression


class Boxes(Sets):
    """U_i = {x : |x_j - centre_ij| <= half_widths_ij}, so h_i(g) = half_widths_i' |g|."""

    half_widths: Floats

    @classmethod
    def between(cls, lower: Floats, upper: Floats) -> Self:
        """Make boxes from their bounds.

        Parameters
        ----------
        lower, upper : (M, d).

        Returns
        -------
        The boxes, centred on their midpoints.
        """
        return cls((lower + upper) / 2, (upper - lower) / 2)

    def worst_shifts(self, directions: Floats) -> Floats:
        shifts: Floats = -np.sign(directions) * self.half_widths
        return shifts

    def reach_along(self, w: Floats, signs: Floats) -> Floats:
        return self.half_widths @ np.abs(w)

    def constraints(self, w: "Expression", signs: Floats, room: "Expression") -> list["Constraint"]:
        import cvxpy as cp

        # Inside the absolute value, or a huge width would multiply the solver's tolerance on it.
        widest = np.maximum(self.half_widths.max(axis=0), 1)
        return [self.half_widths / widest @ cp.abs(cp.multiply(widest, w)) <= room]

    def shrink_rows(self, rows: Bools) -> Self:
        return replace(self, half_widths=self.half_widths * ~rows[:, None])


class BoxEllipsoids(Sets):
    """U_i = {centre_i + v : -below_i <= v <= above_i and |v / scales_i| <= radius}.

    `below`, `above` and `scales` are (M, d) and nonnegative. A scale of 0 pins its feature.
    """

    below: Floats
    above: Floats
    scales: Floats
    radius: float

    @classmethod
    def bernstein(cls, mean: Floats, lower: Floats, upper: Floats, radius: float) -> Self:
        """Make the sets of IC-MBH: each box, cut by an ellipsoid around its mean.

        Parameters
        ----------
        mean, lower, upper : (M, d). They fix the ellipsoid's scales.
        radius : sqrt(2 ln(1 / epsilon)), for a chance epsilon that a margin fails.

        Returns
        -------
        The sets, centred on the means.
        """
        below, above = difference(mean, lower), difference(upper, mean)
        return cls(mean, below, above, _scales(below, above), radius)

    def worst_shifts(self, directions: Floats) -> Floats:
        """v_j = clip(-t scales_j^2 g_j), with the one t that puts v on the ellipsoid.

        Solve for t on the unclipped coordinates, clip, and repeat: t and the clipped set only grow.
        The work is in units of `scales`, in which the ellipsoid is a ball.
        """
        pulls = self.scales * np.abs(directions)
        walls = ratio(np.where(directions > 0, self.below, self.above), self.scales)
        steps = np.zeros_like(pulls)
        rows, clipped = np.arange(len(self)), np.zeros(pulls.shape, dtype=bool)
        while len(rows):
            free, held = pulls * ~clipped, walls * clipped
            left = np.maximum(self.radius**2 - row_dots(held, held), 0)
            moved = free * np.sqrt(ratio(left, row_dots(free, free)))[:, None]
            steps[rows] = moved + held
            beyond = moved > walls
            again = beyond.any(axis=1)
            rows, pulls, walls = rows[again], pulls[again], walls[again]
            clipped = (clipped | beyond)[again]
        shifts: Floats = -np.sign(directions) * self.scales * steps
        return shifts

    def constraints(self, w: "Expression", signs: Floats, room: "Expression") -> list["Constraint"]:
        """IC-MBH: z_i is the part of the direction that the box absorbs, in half-widths."""
        import cvxpy as cp

        half_widths = (self.below + self.above) / 2
        position = ratio(self.below - half_widths, half_widths)
        sigma = ratio(self.scales, half_widths)
        z = cp.Variable(self.centres.shape)
        row = cp.reshape(w, (1, w.size), order="C")
        rest = cp.multiply(signs[:, None] * sigma * half_widths, row) - cp.multiply(sigma, z)
        in_box = cp.sum(cp.abs(z) + cp.multiply(position, z), axis=1)
        return [in_box + self.radius * cp.norm(rest, axis=1) <= room]

    def radii(self, maps: Floats | None = None) -> Floats:
        if maps is not None:
            return super().radii(maps)
        corner = np.linalg.norm(np.maximum(self.below, self.above), axis=1)
        radii: Floats = np.minimum(corner, self.radius * self.scales.max(axis=1))
        return radii

    def shrink_rows(self, rows: Bools) -> Self:
        kept = ~rows[:, None]
        below, above, scales = self.below * kept, self.above * kept, self.scales * kept
        return replace(self, below=below, above=above, scales=scales)

    def radii_in_errors(self) -> Floats:
        return np.full(len(self), self.radius)


def bernstein_scales(mean: Floats, lower: Floats, upper: Floats) -> Floats:
    """The least s with E exp(t (x - mean)) <= exp(s^2 t^2 / 2) for every x in [lower, upper].

    s = sigma(u) l, with l the half-width, u in [-1, 1] the mean's position in the interval, and
    sigma(u)^2 = u / artanh(u), which runs from 1 at the midpoint to 0 at a bound.
    """
    return _scales(mean - lower, upper - mean)


def _scales(below: Floats, above: Floats) -> Floats:
    """With g = |below - above| = 2 l |u|, s^2 = l g / ln(1 + g / min(below, above))."""
    scales = np.empty_like(below)
    for rows in row_blocks(*below.shape):
        near, far = np.minimum(below[rows], above[rows]), np.maximum(below[rows], above[rows])
        gap = far - near
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            squares = (near + far) * gap / (2 * np.log1p(gap / near))
        scales[rows] = np.where(gap > 0, np.sqrt(squares), near)
    return scales
