"""Transforms: fitted on training data, they map values and uncertainty together."""

from hedgerow_plugins.transforms.standardize import Standardize

__all__ = ["Standardize"]
