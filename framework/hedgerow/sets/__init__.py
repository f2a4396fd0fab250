"""Uncertainty sets: the seam between uncertainty models and solvers."""

from hedgerow.sets.base import Points, Sets
from hedgerow.sets.boxes import BoxEllipsoids, Boxes
from hedgerow.sets.ellipsoids import Ellipsoids

__all__ = ["BoxEllipsoids", "Boxes", "Ellipsoids", "Points", "Sets"]
