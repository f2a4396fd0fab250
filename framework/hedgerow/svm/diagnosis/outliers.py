"""Finding the few huge error bars that keep a robust fit from using a feature.

A weight w_j can lower the loss by at most |w_j| times the examples' summed distance from the
feature's median. It raises the loss of an example inside the margin by about |w_j| times its set's
half-width. So a few sets that are together as wide as that sum hold w_j near 0, however well the
other examples are measured.
"""

from typing import Any

import numpy as np

from hedgerow.arrays import Bools, Floats, row_blocks
from hedgerow.data.inputs import Inputs
from hedgerow.svm.diagnosis.fit import Fit, mean_deviation

# An error bar is huge at this many times its feature's mean deviation, and its median error bar.
_HUGE = 10
# Huge ones dominate if they take this share of what the feature can give.
_DOMINANT = 0.5
_MAX_SHARE_OF_ROWS = 0.1
_MAX_NAMED = 5


def huge_error_bars(fit: Fit) -> str:
    """Sentences that name the rows, their features and the cure; or "" if there are none."""
    svm, terms = fit.svm, fit.terms
    if svm.loss.has_probabilities() or svm.curved_kernel:
        return ""  # There an example's loss does not grow with its error bar.
    if not terms.error_bars.any() or not (suspects := _suspects(fit)):
        return ""

    count = len(fit.data)
    weights = np.bincount(terms.examples, terms.weights, count)
    prices = np.bincount(terms.examples, terms.weights * terms.error_bars, count)
    features, excess = [], np.zeros(count)
    for j in suspects:
        deviation, column = mean_deviation(fit.data.mean[:, j]), _error_bars(fit, np.s_[:, j])
        huge = _huge(column, deviation) & (prices > 0)
        if deviation and prices[huge] @ column[huge] > _DOMINANT * deviation * weights.sum():
            features.append(repr(Inputs.of(fit.data).names[j]))
            excess = np.maximum(excess, column * huge / deviation)
    if not features:
        return ""

    worst = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess)]
    names = worst if fit.data.index is None else np.asarray(fit.data.index)[worst]
    return (
        f"Huge error bars in {_some(features)} dominate the fit: up to {excess.max():,.0f} times"
        f" the feature's own spread, in {len(worst)} of {count:,} training rows ({_some(names)})."
        " Leave those rows out, or put `denoise` before the model."
    )


def _error_bars(fit: Fit, cells: Any) -> Floats:
    """Some standard deviations or half-widths, whichever the sets were built from."""
    data, model = fit.data, fit.svm.uncertainty
    if data.spread and not (model and "bounds" in model.needs):
        return fit.std[cells]  # type: ignore[no-any-return]
    lower, upper = data.bounds
    return (upper[cells] - lower[cells]) / 2  # type: ignore[no-any-return]


def _suspects(fit: Fit) -> list[int]:
    """The features whose error bars vary as much as a few huge ones would make them.

    Every fit passes through here, so this takes only sums, of blocks that stay in cache.
    """
    count, d = fit.data.shape
    sums, squares = np.zeros((2, d))
    for rows in row_blocks(count, d):
        bars = _error_bars(fit, rows)
        sums += np.einsum("ij->j", bars)
        squares += np.einsum("ij,ij->j", bars, bars)
    return np.flatnonzero(count * squares > 2 * sums**2).tolist()


def _huge(bars: Floats, deviation: float) -> Bools:
    """None, if they are too many to be exceptions."""
    huge: Bools = bars > _HUGE * max(deviation, float(np.median(bars)))
    return huge if huge.mean() <= _MAX_SHARE_OF_ROWS else np.zeros_like(huge)


def _some(names: Any) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(map(str, names[:_MAX_NAMED])) + more
