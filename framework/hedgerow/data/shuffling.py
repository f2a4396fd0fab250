"""Giving each example another example's measurement of one feature."""

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.data.replicates import Replicates
from hedgerow.data.spread import AxisSpread, FactorSpread, Spread
from hedgerow.data.uncertain import UNITLESS, UncertainData


def shuffled(data: UncertainData, feature: int, donors: Ints) -> UncertainData:
    """Example i gets the value of `feature` in example `donors[i]`, with all that is known of it.

    Its error becomes independent of the other features' errors.
    """
    cells = {name: getattr(data, name) for name in ("mean", "lower", "upper", *UNITLESS)}
    moved = {name: _swapped(a, feature, donors) for name, a in cells.items() if a is not None}
    if data.replicates:
        replicates = _shuffled_replicates(data.replicates, feature, donors)
        moved["lower"], moved["upper"] = replicates.bounds()
        moved["mean"] = replicates.mean()
        return data._with(**moved, replicates=replicates, spread=replicates.spread())
    return data._with(**moved, spread=data.spread and _shuffled_spread(data, feature, donors))


def _swapped(cells: Floats, feature: int, donors: Ints) -> Floats:
    swapped = cells.copy()
    swapped[:, feature] = cells[donors, feature]
    return swapped


def _shuffled_spread(data: UncertainData, feature: int, donors: Ints) -> Spread:
    if not isinstance(data.spread, FactorSpread):
        return AxisSpread(_swapped(data.std, feature, donors)).compact()
    count, d = data.shape
    factors = np.zeros((count, data.spread.factors.shape[1] + 1, d))
    factors[:, :-1] = data.spread.factors
    factors[:, :, feature] = 0.0
    factors[:, -1, feature] = data.std[donors, feature]
    return FactorSpread(factors)


def _shuffled_replicates(replicates: Replicates, feature: int, donors: Ints) -> Replicates:
    """An example that has more replicates than its donor goes through the donor's again."""
    owners, starts = replicates.owners, replicates.starts
    numbers = np.arange(len(owners)) - starts[owners]
    rows = starts[donors[owners]] + numbers % replicates.counts[donors[owners]]
    return Replicates(_swapped(replicates.values, feature, rows), replicates.counts)
