"""Uncertainty sets: the seam between uncertainty models and solvers."""

from hedgerow.interfaces.sets import Points, Sets
from hedgerow.svm.sets.boxes import BoxEllipsoids, Boxes
from hedgerow.svm.sets.ellipsoids import Ellipsoids
from hedgerow.svm.sets.two_sided import TwoSidedEllipsoids

__all__ = ["BoxEllipsoids", "Boxes", "Ellipsoids", "Points", "Sets", "TwoSidedEllipsoids"]
