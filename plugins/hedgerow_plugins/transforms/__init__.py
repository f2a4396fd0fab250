"""Transforms: fitted on training data, they map values and uncertainty together."""

from hedgerow_plugins.transforms.denoise import Denoise
from hedgerow_plugins.transforms.derive import Derive
from hedgerow_plugins.transforms.impute import Impute
from hedgerow_plugins.transforms.robust_scale import RobustScale
from hedgerow_plugins.transforms.select import Select
from hedgerow_plugins.transforms.spherical_noise import SphericalNoise
from hedgerow_plugins.transforms.standardize import Standardize

__all__ = ["Denoise", "Derive", "Impute", "RobustScale", "Select", "SphericalNoise", "Standardize"]
