"""Doubt that grows with a row's distance from the training rows.

No label and no value changes, and a row with a reach of 1 or less is left exactly as it was.
"""

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.interfaces.predictions import Predictions

#: The remoteness beyond which a row is far. There a quarter of its prediction is ignorance.
FAR = 2.0


def stretch(reach: Floats) -> Floats:
    """The factor by which each row's interval widens.

    Among several features even a clearly shifted row has a reach of only 1.2 or so. So the factor
    rises steeply at first, and levels off near 2.5 until the square root of the reach passes it.
    """
    reach = np.maximum(reach, 1)
    factors: Floats = np.maximum(1 + 1.5 * (reach - 1) / (reach - 0.6), np.sqrt(reach))
    return factors


def with_doubt(given: Predictions, reach: Floats) -> Predictions:
    """Stretch the quantiles, or divide the log probabilities by the square root of the reach."""
    if not (beyond := reach > 1).any():
        return given
    if given.has("quantiles"):
        return stretched(given, stretch(reach))
    if not given.has("probabilities"):
        return given
    table = given.probabilities.copy()
    tempered = table[beyond] ** (1 / np.sqrt(reach[beyond, None]))
    table[beyond] = tempered / tempered.sum(axis=1, keepdims=True)
    return _flattened(given, table)


def without_certainty(given: Predictions, remoteness: Floats, variance: float) -> Predictions:
    """Mix remote rows' predictions with ignorance: even probabilities, or the target's `variance`.

    `with_doubt` is not enough. A line's log odds grow with the distance, and a tree's are infinite;
    and a precise model's intervals stay narrow when they are stretched.
    """
    from scipy.special import ndtri

    if not (remoteness > 1).any():
        return given
    excess = np.maximum(remoteness[:, None] - 1, 0) / (FAR - 1)
    ignorance = excess**2 / (excess**2 + 3)
    if given.has("probabilities"):
        table = given.probabilities
        return _flattened(given, (1 - ignorance) * table + ignorance / table.shape[1])
    remote = np.flatnonzero(ignorance)

    def quantiles(levels: Floats) -> Floats:
        table = given.quantiles(np.append(levels, 0.5)).copy()
        medians, added = table[remote, -1:], np.sqrt(ignorance[remote] * variance) * ndtri(levels)
        offsets = np.hypot(table[remote, :-1] - medians, added)
        table[remote, :-1] = medians + np.sign(levels - 0.5) * offsets
        return table[:, :-1]

    return given.replace(quantiles=quantiles) if given.has("quantiles") else given


def stretched(given: Predictions, factors: Floats) -> Predictions:
    """The predictions, with each row's quantiles moved away from its median by its factor."""

    def quantiles(levels: Floats) -> Floats:
        table = given.quantiles(np.append(levels, 0.5))
        wider: Floats = table[:, :-1] + (factors[:, None] - 1) * (table[:, :-1] - table[:, -1:])
        return wider

    return given.replace(quantiles=quantiles)


def _flattened(given: Predictions, table: Floats) -> Predictions:
    """With these probabilities, in which rounding may have tied the likeliest class with others."""
    likeliest = given.probabilities.argmax(axis=1)
    tied = np.flatnonzero(table.argmax(axis=1) != likeliest)
    table[tied, likeliest[tied]] = np.nextafter(table[tied].max(axis=1), 1)
    return given.replace(probabilities=table)
