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

    `below`, `above` and `scales` are (M, d) and nonnegative. A scale of 0 pins its feature. With
    `upward_scales`, a positive v_j is divided by those instead.
    """

    below: Floats
    above: Floats
    scales: Floats
    radius: float
    upward_scales: Floats | None = None

    @classmethod
    def bernstein(
        cls, mean: Floats, lower: Floats, upper: Floats, radius: float, std: Floats | None = None
    ) -> Self:
        """Make the sets of IC-MBH: each box, cut by an ellipsoid around its mean.

        Parameters
        ----------
        mean, lower, upper : (M, d). They fix the ellipsoid's scales.
        radius : sqrt(2 ln(1 / epsilon)), for a chance epsilon that a margin fails.
        std : (M, d), the standard deviations, if they are known. They give smaller scales.

        Returns
        -------
        The sets, centred on the means.
        """
        below, above = difference(mean, lower), difference(upper, mean)
        if std is None:
            return cls(mean, below, above, bernstein_scales(below, above), radius)
        downward, upward = bennett_scales(below, above, std), bennett_scales(above, below, std)
        return cls(mean, below, above, downward, radius, upward)

    def worst_shifts(self, directions: Floats) -> Floats:
        """v_j = clip(-t scales_j^2 g_j), with the one t that puts v on the ellipsoid.

        Solve for t on the unclipped coordinates, clip, and repeat: t and the clipped set only grow.
        The work is in units of `scales`, in which the ellipsoid is a ball.
        """
        scales = against(directions, self.scales, self.upward_scales)
        pulls = scales * np.abs(directions)
        walls = ratio(against(directions, self.below, self.above), scales)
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
        shifts: Floats = -np.sign(directions) * scales * steps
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
        if self.upward_scales is None:
            return [in_box + self.radius * cp.norm(rest, axis=1) <= room]
        rise, harm = z - cp.multiply(signs[:, None] * half_widths, row), cp.Variable(z.shape)
        sides = [harm >= rest, harm >= cp.multiply(ratio(self.upward_scales, half_widths), rise)]
        return [*sides, in_box + self.radius * cp.norm(harm, axis=1) <= room]

    def radii(self, maps: Floats | None = None) -> Floats:
        if maps is not None:
            return super().radii(maps)
        corner = np.linalg.norm(np.maximum(self.below, self.above), axis=1)
        sides = [side.max(axis=1) for side in (self.scales, self.upward_scales) if side is not None]
        radii: Floats = np.minimum(corner, self.radius * np.max(sides, axis=0))
        return radii

    def shrink_rows(self, rows: Bools) -> Self:
        kept = ~rows[:, None]
        below, above, scales = self.below * kept, self.above * kept, self.scales * kept
        upward = None if self.upward_scales is None else self.upward_scales * kept
        return replace(self, below=below, above=above, scales=scales, upward_scales=upward)

    def radii_in_errors(self) -> Floats:
        return np.full(len(self), self.radius)


def against(directions: Floats, downward: Floats, upward: Floats | None) -> Floats:
    """For each cell, the size of the side that lowers g'x. None means the same on both sides."""
    return downward if upward is None else np.where(directions > 0, downward, upward)


def bernstein_scales(below: Floats, above: Floats) -> Floats:
    """The least s with E exp(t v) <= exp(s^2 t^2 / 2) for every v of mean 0 in [-below, above].

    s = sigma(u) l, with l the half-width, u in [-1, 1] the mean's position in the interval, and
    sigma(u)^2 = u / artanh(u), which runs from 1 at the midpoint to 0 at a bound. That is the
    far side's scale for the largest variance that the bounds allow, which is below * above.
    """
    scales = np.empty_like(below)
    for rows in row_blocks(*below.shape):
        near, far = np.minimum(below[rows], above[rows]), np.maximum(below[rows], above[rows])
        scales[rows] = _two_point_scales(far, ratio(near, far))
    return scales


def bennett_scales(ahead: Floats, behind: Floats, std: Floats) -> Floats:
    """The same for t > 0 alone, and for v in [-behind, ahead] of a known standard deviation.

    These are the scales of Ben-Tal, Bhadra, Bhattacharyya and Nath, "Chance constrained uncertain
    classification via robust optimization".
    """
    scales = np.empty_like(ahead)
    for rows in row_blocks(*ahead.shape):
        b = ahead[rows]
        shares = np.minimum(ratio(std[rows], b) ** 2, ratio(behind[rows], b))
        scales[rows] = _two_point_scales(b, shares)
    return scales


def _two_point_scales(b: Floats, q: Floats) -> Floats:
    """For v <= b of variance q b^2, the worst law is Bennett's, on the two points b and -q b.

    It needs s^2 = b^2 (1 - q^2) / (2 ln(1 / q)) if q < 1, and otherwise the variance.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return b * np.sqrt(np.where(q < 1, (q - 1) * (q + 1) / (2 * np.log(q)), q))
