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
    moves by h sqrt(v), and the variance falls to v (1 - a h - h^2).
    """
    from scipy.special import erfcx

    std = np.sqrt(variances)
    a = np.minimum(-sides * gaps / std, 30)  # Past that, a limit is certain to hold.
    scaled = erfcx(a * -np.sqrt(0.5))  # 2 Phi(a) exp(a^2 / 2), accurate far into both tails.
    h = np.sqrt(2 / np.pi) / scaled
    # Rounding ruins a + h for a limit that is all but impossible, where the share tends to 1.
    share = np.where(a < -1e3, 1 - 1e-6, h * (a + h))
    return Truncation(np.log(scaled / 2) - a**2 / 2, sides * h / std, share / variances)
