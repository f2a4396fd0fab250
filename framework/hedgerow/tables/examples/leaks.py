"""Signs that a table was read as asked, but would flatter the models."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats
from hedgerow.errors import InputError
from hedgerow.tables.examples.rows import Rows
from hedgerow.tables.names import NameIndex, counted, listed, warn
from hedgerow.tables.roles.options import ColumnOptions

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(row)?id|index|row|#|no\.?|unnamed: \d+)|.*[a-z]I[Dd]")
# In fewer rows, a real feature could count up or follow the label by chance.
_ENOUGH_ROWS, _ENOUGH_OTHERS = 20, 5
_CODES_PER_CLASS = 5


def looks_like_id(name: str, values: Floats | None = None) -> bool:
    """Whether a column is named like an id, or counts the rows."""
    counts = values is not None and len(values) >= _ENOUGH_ROWS and (np.diff(values) == 1).all()
    return bool(counts or _ID_NAME.fullmatch(name))


def refuse_ids(rows: Rows, options: ColumnOptions) -> None:
    """Where every column is a feature by default, an id must not become one."""
    if not options.takes_every_column():
        return
    named = NameIndex(options.exact)
    for feature, values in zip(rows.roles.features, rows.fields["mean"][:1000].T, strict=False):
        if feature.name not in named and looks_like_id(feature.name, values):
            raise InputError(
                f"The column '{feature.name}' looks like an id, which as a feature can give the"
                " label away. Name it as `id`, or list it under `exclude`; if it is a feature, list"
                " it under `features` or `exact`."
            )


def warn_of_leaks(rows: Rows, answer: str, group: str | None) -> None:
    roles, means, answers = rows.roles, rows.fields["mean"], rows.columns[answer]
    is_number = answers.dtype.kind == "f"
    keys = answers if is_number else pd.factorize(answers)[0]
    # A few rows from all over the table clear nearly every feature.
    few = np.arange(0, len(rows), 1 + len(rows) // 100)
    for j, feature in enumerate(roles.features):
        if _follows(means[few, j], keys[few], is_number) and _repeats(means[:, j], keys, is_number):
            warn(
                f"The feature '{feature.name}' repeats the {'target' if is_number else 'label'}."
                " Leave it out with `exclude`.",
                cure={"exclude": [feature.name]},
            )
    if roles.id and not group:
        ids = pd.Series(rows.columns[roles.id][~rows.in_test_table])
        if len(repeated := ids[ids.duplicated() & (ids != "")]):
            warn(
                f"The id '{repeated.iloc[0]}' is on several rows, which a split can separate. If"
                f" they are of one subject, name '{roles.id}' as `replicates` or `group`."
            )
    subjects = {key: pd.unique(rows.columns[key]) for key in (roles.replicates, group) if key}
    for column, names in (roles.categories | subjects).items():
        if twins := NameIndex(names).twins():
            warn(f"'{twins[0]}' and '{twins[1]}' count as different values of '{column}'.")
    for column, names in subjects.items():
        for name in {"NA", "N/A", "#N/A", "NaN", "nan"}.intersection(names):
            warn(f"'{name}' counts as a value of '{column}'. Empty those cells if it is missing.")


def _follows(values: Floats, answers: NDArray[Any], is_number: bool) -> bool:
    """Whether the value decides the label; or goes with a number in one direction, as units do."""
    order = np.flatnonzero(~np.isnan(values))
    order = order[np.argsort((answers if is_number else values)[order], kind="stable")]
    steps, changes = np.diff(values[order]), np.diff(answers[order]) != 0
    if is_number:
        return bool(not steps[~changes].any() and ((steps >= 0).all() or (steps <= 0).all()))
    return not changes[steps == 0].any()


def _repeats(values: Floats, answers: NDArray[Any], is_number: bool) -> bool:
    """The same, in too many rows for chance. A code has a few values for each class at most."""
    known = ~np.isnan(values)
    counts, sizes = (np.unique(own[known], return_counts=True)[1] for own in (values, answers))
    if len(counts) < 2 or counts.sum() - max(counts.max(), sizes.max()) < _ENOUGH_OTHERS:
        return False
    is_copy = len(counts) == len(sizes) and not is_number
    is_code = is_number or len(counts) <= min(_CODES_PER_CLASS * len(sizes), counts.sum() / 10)
    enough = is_copy or (is_code and counts.sum() >= _ENOUGH_ROWS)
    return bool(enough and _follows(values, answers, is_number))


def drop_sum(rows: Rows) -> list[str]:
    """Leave out a first or last row that sums the others, whatever it is called, and say so."""
    means = rows.fields["mean"][:, : len(rows.roles.features)]
    if len(rows) <= _ENOUGH_OTHERS:
        return []
    for end, row, others in [("last", len(rows) - 1, means[:-1]), ("first", 0, means[1:])]:
        is_sum = np.isclose(np.nansum(others, axis=0), means[row], 1e-4, 0)
        is_sum &= means[row] > 1.5 * np.fmax.reduce(np.abs(others))
        if 2 * is_sum.sum() >= len(is_sum):
            rows.keep(np.arange(len(rows)) != row)
            return [f"Left out the {end} row, which is the sum of the others."]
    return []


def warn_of_overlap(rows: Rows, is_test: Bools, columns: Iterable[str | None]) -> None:
    """Warn of ids or groups that are among both the training and the test examples."""
    for column in dict.fromkeys(filter(None, columns)):
        names = rows.per_example(column)
        if shared := sorted((set(names[is_test]) & set(names[~is_test])) - {""}):
            warn(
                f"The test and training rows share {counted(len(shared), 'value')} of '{column}'"
                f" ({listed(shared, 3)}), which flatters every model. Keep each on one side."
            )
