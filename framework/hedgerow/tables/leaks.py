"""Signs that a table was read as asked, but would flatter the models."""

import re
import warnings

import numpy as np
import pandas as pd

from hedgerow.arrays import Floats
from hedgerow.errors import DataWarning, InputError
from hedgerow.tables.names import Names
from hedgerow.tables.options import ColumnOptions
from hedgerow.tables.rows import Rows

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(row)?id|index|row|#|no\.?|unnamed: \d+)|.*[a-z]I[Dd]")
# In fewer rows, a real feature could count up or follow the label by chance.
_ENOUGH_ROWS = 20


def looks_like_id(name: str, values: Floats | None = None) -> bool:
    """Whether a column is named like an id, or counts the rows."""
    counts = values is not None and len(values) >= _ENOUGH_ROWS and (np.diff(values) == 1).all()
    return bool(counts or _ID_NAME.fullmatch(name))


def refuse_ids(rows: Rows, options: ColumnOptions) -> None:
    """Where every column is a feature by default, an id must not become one."""
    if options.features or set(options.columns.by_role().values()) - {"{}"}:
        return
    named = Names(options.exact)
    for feature, values in zip(rows.layout.features, rows.fields["mean"][:1000].T, strict=True):
        if feature.name not in named and looks_like_id(feature.name, values):
            raise InputError(
                f"The column '{feature.name}' looks like an id, which as a feature can give the"
                " label away. Name it as `id`, or list it under `exclude`; if it is a feature, list"
                " it under `features` or `exact`."
            )


def warn_of_leaks(rows: Rows, label: str, group: str | None) -> None:
    layout, means = rows.layout, rows.fields["mean"]
    codes = pd.factorize(rows.columns[label])[0]
    by_class = means[np.unique(codes, return_index=True)[1]]
    suspects = (means[:100] == by_class[codes[:100]]).all(axis=0) & (len(means) >= _ENOUGH_ROWS)
    for j in np.flatnonzero(suspects):
        if np.ptp(by_class[:, j]) and (means[:, j] == by_class[codes, j]).all():
            name = layout.features[j].name
            _warn(f"The feature '{name}' repeats the label. Leave it out with `exclude`.")
    if layout.id and not group:
        ids = pd.Series(rows.columns[layout.id])
        if len(repeated := ids[ids.duplicated() & (ids != "")]):
            _warn(
                f"The id '{repeated.iloc[0]}' is on several rows, which a split can separate. If"
                f" they are of one subject, name '{layout.id}' as `replicates` or `group`."
            )
    for column in filter(None, [layout.replicates, group]):
        names = pd.unique(rows.columns[column])
        if twins := Names(names).twins():
            _warn(f"'{twins[0]}' and '{twins[1]}' count as different values of '{column}'.")
        for name in {"NA", "N/A", "#N/A", "NaN", "nan"}.intersection(names):
            _warn(f"'{name}' counts as a value of '{column}'. Empty those cells if it is missing.")


def _warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=2)
