"""The split normal law of a two-sided error bar, value +plus -minus.

The true value less the measured one is half a Gaussian of width `plus` above 0, joined to half a
Gaussian of width `minus` below. Everything here is in units of their average, so the law has one
parameter, lean = (plus - minus) / (plus + minus). A lean of 0 is the standard normal.
"""

import numpy as np

from hedgerow.arrays import Floats, ratio


def size_and_lean(minus: Floats, plus: Floats) -> tuple[Floats, Floats]:
    return (plus + minus) / 2, ratio(plus - minus, plus + minus)


def mean(lean: Floats) -> Floats:
    return float(np.sqrt(8 / np.pi)) * lean


def std(lean: Floats) -> Floats:
    return np.sqrt(1 + (3 - 8 / np.pi) * lean**2)


def from_normal(normals: Floats, lean: Floats) -> Floats:
    """The values that have the same ranks as some standard normal ones."""
    from scipy.special import ndtr, ndtri

    is_above = ndtr(normals) > (1 - lean) / 2
    sign = np.where(is_above, 1.0, -1.0)
    width = 1 + sign * lean
    beyond = np.clip(ratio(ndtr(-sign * normals), width, 0.5), 1e-300, 0.5)
    values: Floats = -sign * width * ndtri(beyond)
    return values
