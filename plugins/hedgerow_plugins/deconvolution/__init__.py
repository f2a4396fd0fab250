"""Deconvolution: the distribution of true values, and of each example's, from noisy measurements.

`Mixture` is the general model, with a dense covariance for each component. `LowRankGaussian` is one
Gaussian that needs no d x d matrix, so it takes any number of features. This folder holds no
plugin: `denoise` and the learners build on it.
"""

from hedgerow_plugins.deconvolution.low_rank import LowRankGaussian
from hedgerow_plugins.deconvolution.low_rank_em import fit_low_rank
from hedgerow_plugins.deconvolution.measurements import Measurements
from hedgerow_plugins.deconvolution.mixture import Mixture
from hedgerow_plugins.deconvolution.mixture_em import fit_mixture

__all__ = ["LowRankGaussian", "Measurements", "Mixture", "fit_low_rank", "fit_mixture"]
