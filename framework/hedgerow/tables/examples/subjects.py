"""Recognising, by how it behaves, a column of numbers that says which subject a row is of.

Rows with the same number are then alike, while rows with neighbouring numbers are not. For a real
measurement, an equal value and the next one make hardly any difference.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats
from hedgerow.errors import InputError
from hedgerow.tables.examples.rows import Rows
from hedgerow.tables.names import NameIndex, warn
from hedgerow.tables.roles.options import ColumnOptions

_FEWEST_SUBJECTS = 8
_FEWEST_PAIRS = 16
_MOST_ROWS = 20_000
_MOST_OTHERS = 20
_MOST_ROWS_EACH = 30


def numbers_subjects(values: Floats, answers: NDArray[Any], others: Floats) -> bool:
    """Whether the values, (N,), number subjects; by the labels or targets and other features."""
    if not (values % 1 == 0).all():
        return False
    order = np.argsort(values, kind="stable")
    same = np.diff(values[order]) == 0
    sizes = np.unique(values, return_counts=True)[1]
    if len(sizes) < _FEWEST_SUBJECTS or same.sum() < _FEWEST_PAIRS:
        return False
    steps, usual = _steps(answers[order])
    # Subjects may be numbered class by class. Then it takes an equal number of rows to show them.
    even = np.bincount(sizes)[2:].max() >= 0.8 * len(sizes)
    if sizes.mean() > _MOST_ROWS_EACH and steps[same].any():
        return False
    if usual * same.sum() >= _FEWEST_PAIRS / 2 and (
        _only_alike_within(steps, usual, same) or (even and not steps[same].any())
    ):
        return True
    votes = [_only_alike_within(*_steps(other[order]), same) for other in others.T[:_MOST_OTHERS]]
    return 2 * sum(votes) > len(votes)


def check_features(rows: Rows, answer: str, options: ColumnOptions) -> None:
    """Where every column is a feature by default, one that numbers the subjects must not be."""
    if options.replicates or options.group or not options.takes_every_column():
        return
    # Runs of rows from the whole table, which may be sorted by class.
    count, named = len(rows), NameIndex(options.exact)
    chosen = np.flatnonzero(np.arange(count) // 1000 % (1 + count // _MOST_ROWS) == 0)
    means, answers = rows.fields["mean"], rows.columns[answer][chosen]
    if answers.dtype.kind != "f":
        answers = pd.factorize(answers)[0]
    for j in np.flatnonzero((means[:100, : len(rows.roles.features)] % 1 == 0).all(axis=0)):
        name, values = rows.roles.features[j].name, means[chosen, j]
        others = np.setdiff1d(np.arange(min(means.shape[1], _MOST_OTHERS + 1)), j)
        if name not in named and numbers_subjects(values, answers, means[np.ix_(chosen, others)]):
            message = (
                f"The column '{name}' seems to number the subjects: rows that share a value are"
                " alike. As a feature, with a subject's rows on both sides of a split, it flatters"
                " every model. Name it as `replicates` or `group`; if it is a feature, list it"
                " under `exact` or `categories`."
            )
            if pd.Series(answers).groupby(values).nunique().max() == 1:
                raise InputError(message)
            warn(message)


def _steps(values: NDArray[Any]) -> tuple[Floats, float]:
    """How much each row differs from the one before, and how much two rows do on average."""
    if values.dtype.kind != "f":
        shares = np.bincount(pd.factorize(values)[0]) / len(values)
        return (values[1:] != values[:-1]).astype(float), 1 - float(shares @ shares)
    ranks = pd.Series(values).rank(pct=True).fillna(0.5).to_numpy()  # So that no outlier decides.
    return 6 * np.diff(ranks) ** 2, 12 * float(ranks.var())


def _only_alike_within(steps: Floats, usual: float, same: Bools) -> bool:
    within, between = steps[same].mean(), steps[~same].mean()
    return bool(between > usual / 4 and within < between / 4)
