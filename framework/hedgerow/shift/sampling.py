"""Which rows of a table to label: a random sample that favours the doubtful ones."""

from numbers import Integral
from typing import Any

import numpy as np

from hedgerow.arrays import Floats, row_dots
from hedgerow.errors import InputError
from hedgerow.interfaces.predictions import Predictions
from hedgerow.shift.baselines import TargetSummary
from hedgerow.shift.doubt import stretch
from hedgerow.shift.labels import LabelledSample

#: The part of the sample that goes by doubt. The rest is even, in case the model is wrongly sure.
_TILT = 0.6
_SEARCH_ROUNDS = 10


def doubts(given: Predictions, reach: Floats, target: TargetSummary) -> Floats:
    """Each row's predicted standard deviation, (N,), or what stands in for it.

    It is bounded, so that a few wild rows cannot take the whole sample.
    """
    if given.has("values"):
        most = 2 * np.sqrt(target.variances[0]) or 1.0
        spreads = spreads_of(given) if given.has("quantiles") else stretch(reach) * most / 4
        return np.fmin(spreads, most)
    if given.has("probabilities"):
        table = given.probabilities
    elif given.has("scores"):
        table = np.exp(given.scores - given.scores.max(axis=1, keepdims=True))
        table = table ** (2 / np.sqrt(np.maximum(reach[:, None], 1)))
        table /= table.sum(axis=1, keepdims=True)
    else:
        return np.minimum(stretch(reach) / 4, 1)
    return np.sqrt(np.maximum(1 - row_dots(table, table), 0))


def spreads_of(given: Predictions) -> Floats:
    """The standard deviations of the Gaussians that have the same 95% intervals, (N,)."""
    spreads: Floats = np.diff(given.quantiles(np.array([0.025, 0.975])))[:, 0] / 3.92
    return spreads


def chances(doubt: Floats, size: float, rows: int, mean: float, greatest: float) -> Floats:
    """Some rows' chances of being among `size` of `rows`, whose doubt has this mean and maximum."""
    if greatest <= mean * (1 + 1e-9):
        return np.full(len(doubt), size / rows)
    tilt = min(_TILT, (rows / size - 1) / (greatest / mean - 1))  # No chance may pass 1.
    return np.minimum(size / rows * (1 - tilt + tilt * doubt / mean), 1)


def require_drawn(
    sample: LabelledSample, doubt: Floats, rows: int, mean: float, most: float
) -> None:
    """Refuse a sample whose chances are not those that its rows, with this doubt, were given."""
    given, size = sample.chances, len(doubt)
    # A spreadsheet may have rounded them.
    decimals = next((k for k in range(1, 12) if np.allclose(given, given.round(k), 1e-9, 0)), 12)
    slack = 0.5 * 10.0**-decimals + 1e-3 * given

    def misfits(size: int) -> Floats:
        return np.abs(chances(doubt, size, rows, mean, most) - given) - slack

    if (misfits(size) <= 0).all() or (np.abs(given - size / rows) <= slack).all():
        return
    is_even = np.ptp(given) == 0
    drawn = round(given[0] * rows) if is_even else size
    for _ in range(0 if is_even else _SEARCH_ROUNDS):
        factor = given.sum() / chances(doubt, drawn, rows, mean, most).sum()
        drawn = int(np.clip(round(drawn * factor), 1, rows))
    if drawn > size and (is_even or (misfits(drawn) <= 0).all()):
        raise InputError(
            f"The chances are those of a sample of {drawn:,} rows, but the labels have {size:,}."
            " Keep every sampled row, and leave `truth` blank where it is not known."
        )
    raise InputError(
        f"Row {sample.rows[misfits(size).argmax()]} does not have the chance that this model gives"
        " it, so these are not the rows that were sampled. Pass the rows that `sample` drew, with"
        " the same model, and the table in the same order."
    )


def draw_sample(doubt: Floats, size: int, random_state: Any = None) -> Any:
    """A DataFrame of `size` rows' positions and chances, by systematic sampling in random order."""
    import pandas as pd

    if not isinstance(size, Integral) or not 1 <= size <= len(doubt):
        message = f"Give a whole number from 1 to the table's {len(doubt):,} rows, not {size!r}."
        raise InputError(message, ("size",))
    rng = np.random.default_rng(random_state)
    chance = chances(doubt, size, len(doubt), doubt.mean(), doubt.max())
    order = rng.permutation(len(doubt))
    ends = np.cumsum(chance[order])
    points = (rng.random() + np.arange(size)) * ends[-1] / size
    rows = np.sort(order[np.searchsorted(ends, points)])
    return pd.DataFrame({"row": rows, "chance": chance[rows]})
