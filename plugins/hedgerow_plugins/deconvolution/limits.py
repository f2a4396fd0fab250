"""What an upper or lower limit says about a Gaussian value."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hedgerow import Floats


class Truncation(NamedTuple):
    """The effect of a limit on N(m, v): the mean becomes m + v `slope`, and the variance
    v - v^2 `curvature`. These are the first derivative of `log_chance` in m, and minus the second.
    """

    log_chance: Floats
    slope: Floats
    curvature: Floats


def truncate(gaps: Floats, variances: Floats, sides: NDArray[Any]) -> Truncation:
    """Learn that values N(m, v) are below (`sides` -1) or above (+1) limits at m + `gaps`.

    With a = -side gap / sqrt(v) and h = phi(a) / Phi(a), the chance of that was Phi(a). The mean
    moves by h sqrt(v), and the variance falls to v (1 - a h - h^2). A side of 0 changes nothing.
    """
    from scipy.special import erfcx, log_ndtr

    limited = sides != 0
    variances = np.where(limited, variances, 1.0)
    std = np.sqrt(variances)
    a = -sides * gaps / std
    h = np.sqrt(2 / np.pi) / erfcx(-a / np.sqrt(2))  # Accurate far into both tails.
    # Rounding ruins a + h for a limit that is all but impossible, where the share tends to 1.
    share = np.where(a < -1e3, 1 - 1e-6, h * (a + h))
    return Truncation(limited * log_ndtr(a), sides * h / std, limited * share / variances)
