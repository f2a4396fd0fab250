"""The interface of a batch of convex sets, and its simplest case."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, ClassVar, Self, dataclass_transform

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints, Rows, row_blocks, row_dots, take_rows
from hedgerow.data.spread import Spread
from hedgerow.plugin.base import Product

if TYPE_CHECKING:
    from cvxpy import Constraint, Expression

_SHORTCUTS = ("gaussian", "reach", "reach_along", "radii", "sphere_radii", "shrink_rows")


@dataclass_transform(frozen_default=True, eq_default=False)
@dataclass(frozen=True, eq=False)
class Sets(Product, ABC):
    """M convex sets U_i in d dimensions, each a shape around one of its own points.

    A subclass lists its fields as a dataclass does. They describe the shape relative to `centres`,
    so that moving a centre moves its set. The *reach* of a set along g is how far g'x can fall
    below its value at the centre: h_i(g) = max over x in U_i of g'(centre_i - x).

    Attributes
    ----------
    centres : (M, d).
    owners : (M,), the example that each set belongs to, if there is not exactly one per example.
    """

    #: Whether the reach is the standard deviation of Gaussian noise, which smooth losses need.
    gaussian: ClassVar[bool] = False

    noun = "sets"

    centres: Floats
    owners: Ints | None = field(default=None, kw_only=True)

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)
        if "worst_shifts" in vars(cls):  # A new shape, for which its parent's formulas are wrong.
            for name in _SHORTCUTS:
                if name not in vars(cls):
                    setattr(cls, name, vars(Sets)[name])

    @abstractmethod
    def worst_shifts(self, directions: Floats) -> Floats:
        """Find each set's worst point along a direction.

        Parameters
        ----------
        directions : (M, d), a direction g_i for each set.

        Returns
        -------
        x_i - centre_i for the x_i in U_i with the least g_i'x, of shape (M, d).
        """

    @abstractmethod
    def constraints(self, w: "Expression", signs: Floats, room: "Expression") -> list["Constraint"]:
        """State the sets for a conic solver.

        Parameters
        ----------
        w : a cvxpy expression of shape (d,).
        signs : (M,), each +1 or -1.
        room : a cvxpy expression of shape (M,).

        Returns
        -------
        cvxpy constraints that hold exactly when h_i(signs_i w) <= room_i for every i.
        """

    def take(self, rows: Rows) -> Self:
        """Select some sets. Override this if an array field does not have a row per set.

        Parameters
        ----------
        rows : a slice, a mask, or indices, which may repeat.
        """
        taken: dict[str, object] = {}
        for name in (entry.name for entry in fields(self)):
            value = getattr(self, name)
            if isinstance(value, Spread):
                taken[name] = value.take(rows)
            elif isinstance(value, np.ndarray) and value.ndim:
                taken[name] = take_rows(value, rows)
        return replace(self, **taken)  # type: ignore[arg-type]

    def reach(self, directions: Floats) -> Floats:
        """Compute how far each score can fall below its centre's.

        Parameters
        ----------
        directions : (M, d), a direction g_i for each set.

        Returns
        -------
        h_i(g_i), of shape (M,).
        """
        return -row_dots(directions, self.worst_shifts(directions))

    def reach_along(self, w: Floats, signs: Floats) -> Floats:
        """Compute the reaches along one direction, without temporaries of the data's size.

        Parameters
        ----------
        w : (d,).
        signs : (M,), each +1 or -1.

        Returns
        -------
        h_i(signs_i w), of shape (M,).
        """
        blocks = row_blocks(*self.centres.shape)
        return np.concatenate([self.take(rows).reach(signs[rows, None] * w) for rows in blocks])

    def radii(self, maps: Floats | None = None) -> Floats:
        """Bound how far each set extends from its centre.

        The default is the distance to the farthest corner of the image's bounding box.

        Parameters
        ----------
        maps : (M, d', d), a matrix A_i to apply first. Default: the identity.

        Returns
        -------
        Upper bounds on |A_i (x - centre_i)| over U_i, of shape (M,).
        """
        count, d = self.centres.shape
        axes = np.broadcast_to(np.eye(d), (count, d, d)) if maps is None else maps
        sides = [np.maximum(self.reach(axis), self.reach(-axis)) for axis in axes.swapaxes(0, 1)]
        radii: Floats = np.linalg.norm(sides, axis=0)
        return radii

    def sphere_radii(self) -> Floats | None:
        """Return the radii, (M,), if every set is a sphere, else None."""
        return None

    def shrink_rows(self, rows: Bools) -> "Sets":
        """Shrink some sets to their centres, as `worst_case_share` needs.

        Parameters
        ----------
        rows : a mask of shape (M,).
        """
        return PartlyShrunk(self.centres, self, rows, owners=self.owners)

    def radii_in_errors(self) -> Floats:
        """Return each set's radius in error bars, (M,). It also scales a numeric target's error."""
        return np.ones(len(self))

    def __len__(self) -> int:
        return len(self.centres)


def owners_of(sets: Sets) -> Ints:
    return np.arange(len(sets)) if sets.owners is None else sets.owners


class Points(Sets):
    """U_i = {centre_i}."""

    gaussian = True

    def worst_shifts(self, directions: Floats) -> Floats:
        return np.zeros_like(self.centres)

    def constraints(self, w: "Expression", signs: Floats, room: "Expression") -> list["Constraint"]:
        return [room >= 0]

    def reach_along(self, w: Floats, signs: Floats) -> Floats:
        return np.zeros(len(self))

    def radii(self, maps: Floats | None = None) -> Floats:
        return np.zeros(len(self))

    def sphere_radii(self) -> Floats:
        return np.zeros(len(self))

    def shrink_rows(self, rows: Bools) -> Self:
        return self

    def radii_in_errors(self) -> Floats:
        return np.zeros(len(self))


class PartlyShrunk(Sets):
    """Sets of the shape of `whole`, except that those of the mask `exact` are points."""

    whole: Sets
    exact: Bools

    def worst_shifts(self, directions: Floats) -> Floats:
        return np.where(self.exact[:, None], 0.0, self.whole.worst_shifts(directions))

    def constraints(self, w: "Expression", signs: Floats, room: "Expression") -> list["Constraint"]:
        points, rest = np.flatnonzero(self.exact), np.flatnonzero(~self.exact)
        shaped = self.whole.take(rest).constraints(w, signs[rest], room[rest]) if len(rest) else []
        return [*shaped, room[points] >= 0] if len(points) else shaped

    def take(self, rows: Rows) -> Self:
        return replace(super().take(rows), whole=self.whole.take(rows))
