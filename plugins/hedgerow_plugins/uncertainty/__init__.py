"""Uncertainty models: what is known of each example -> its set."""

from hedgerow_plugins.uncertainty.ellipsoids import Chebyshev, Ellipsoid, Gaussian
from hedgerow_plugins.uncertainty.intervals import Bernstein, Box
from hedgerow_plugins.uncertainty.points import EachReplicate, NoUncertainty

__all__ = [
    "Bernstein",
    "Box",
    "Chebyshev",
    "EachReplicate",
    "Ellipsoid",
    "Gaussian",
    "NoUncertainty",
]
