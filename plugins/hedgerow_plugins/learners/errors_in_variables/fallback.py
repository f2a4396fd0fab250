"""What to predict with when the effects are barely known.

Their estimates are then wild, although the target may still be easy to predict. These coefficients
are biased, but they fit the training data.
"""

import numpy as np

from hedgerow import Effects, Floats, Ints
from hedgerow_plugins.deconvolution import Measurements, Mixture
from hedgerow_plugins.deconvolution.mixture_em import fit_gaussian
from hedgerow_plugins.learners.errors_in_variables.design import Design
from hedgerow_plugins.learners.errors_in_variables.logistic import Labelling, fit_logistic


def is_barely_known(line: Effects) -> bool:
    return bool(np.isinf(line.ends(0.999)).any())


def likelihood_line(seen: Measurements, weights: Floats, naive: Effects) -> tuple[Effects, Mixture]:
    """The line and the true features' prior, from one Gaussian. The target is the last column."""
    joint = fit_gaussian(seen, weights)
    mean, covariance = joint.means[0], joint.covariances[0]
    slopes = np.linalg.solve(covariance[:-1, :-1], covariance[:-1, -1])
    line = Effects(
        estimates=np.append(slopes, mean[-1] - slopes @ mean[:-1])[None],
        covariance=naive.covariance,
        freedom=naive.freedom,
        scatter=np.array([covariance[-1, -1] - slopes @ covariance[:-1, -1], 0]),
    )
    return line, Mixture(joint.weights, joint.means[:, :-1], joint.covariances[:, :-1, :-1])


def calibrated_odds(guesses: Floats, labels: Ints, weights: Floats) -> Effects:
    """Regression calibration: a penalized logistic fit to the guesses at the true features."""
    design = Design(Measurements.exact(guesses).with_feature(1.0, 0.0), weights, None)
    return fit_logistic(design, Labelling(labels, np.ones(guesses.shape[1] + 1, bool)))
