"""Signs that a column of errors was taken for something else, or in the wrong unit."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations, starmap

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.examples.rows import Rows
from hedgerow.tables.names import NameIndex, warn
from hedgerow.tables.roles.columns import ColumnRoles, RoleColumns
from hedgerow.tables.roles.options import ColumnOptions
from hedgerow.tables.roles.spellings import recognise

_MOST_TO_COMPARE = 500


def warn_of_pairings(rows: Rows, options: ColumnOptions) -> None:
    table, roles = rows.table, rows.roles
    for messages in (
        _as_features(rows, options),
        _unread(table, roles, options),
        _units(table, roles),
    ):
        if every := list(messages):
            more = f" The same goes for {len(every) - 1:,} more." if every[1:] else ""
            warn(every[0] + more)


def errors_per_unit(table: RawTable, feature: RoleColumns) -> float | None:
    """How many of the errors' unit make one of the value's: 1 unless the file says otherwise.

    None if the two cannot be converted.
    """
    own, other = (table.units.get(c or "") for c in (feature.mean, feature.std or feature.plus))
    if own is None or other is None or own == other:
        return 1.0
    try:
        return float(f"{own.to(other):.12g}")
    except (TypeError, ValueError):
        return None


def _as_features(rows: Rows, options: ColumnOptions) -> Iterator[str]:
    chosen = NameIndex([*options.exact, *(feature.name for feature in options.features)])
    exact = {
        feature.mean: rows.fields["mean"][:1000, j]
        for j, feature in enumerate(rows.roles.features)
        if feature.mean and not feature.knowledge("std")
    }
    named = {getattr(f, f.spread_role() or "plus"): f.mean for f in recognise(list(exact))}
    for column, mean in (named | _small_twins(exact)).items():
        if column and column not in chosen:
            yield (
                f"The feature '{column}' looks like the error of '{mean}'. Pair them with `columns`"
                " or `features`, or list it under `exact` if it is a feature."
            )


def _small_twins(columns: Mapping[str, Floats]) -> dict[str, str]:
    """Columns that are named after others in one way, and are all small and positive."""
    by_pattern = defaultdict[str, dict[str, str]](dict)
    for column, mean in permutations(columns if len(columns) <= _MOST_TO_COMPARE else [], 2):
        if mean in column and not column.replace(mean, "", 1).strip("_. ").isdigit():
            by_pattern[column.replace(mean, "{}", 1)][column] = mean

    def is_small(column: str, mean: str) -> bool:
        errors, values = (own[~np.isnan(own)] for own in (columns[column], columns[mean]))
        enough = min(len(errors), len(values)) >= 10
        return bool(enough and errors.min() >= 0 and 0 < np.median(errors) < values.std() / 2)

    alike = (pairs for pairs in by_pattern.values() if len(pairs) > 1)
    return dict(ChainMap(*(pairs for pairs in alike if all(starmap(is_small, pairs.items())))))


def _unread(table: RawTable, roles: ColumnRoles, options: ColumnOptions) -> Iterator[str]:
    """Unused columns whose names say that they change what a feature means."""
    used = NameIndex([*roles.wide_columns(), *options.exclude, *options.reserved()])
    unused = [name for name in table.names if name not in used]
    named = {own.mean: own for own in recognise(table.names, unused)}
    for feature in filter(lambda feature: feature.mean in named, roles.features):
        own = named[feature.mean]
        if own.limit and not feature.limit:
            yield (
                f"'{own.limit}' may mark limits in '{own.mean}', which would be read as values."
                " Name it as the `limit` under `columns`, or list it under `exclude`."
            )
        if feature.std and feature.std in (own.plus, own.minus):
            yield (
                f"'{own.plus}' and '{own.minus}' look like the two sides of one error, but only one"
                " is used. Name them as `plus` and `minus` under `columns`."
            )


def _units(table: RawTable, roles: ColumnRoles) -> Iterator[str]:
    for feature in roles.features:
        factor, error = errors_per_unit(table, feature), feature.std or feature.plus
        # A `sigmas` of that order has taken the unit into account.
        if factor != 1 and not (factor and 0.99 < (feature.sigmas or 1) / factor < 10):
            cure = (
                f'Set `sigmas: {{"{feature.name}": {factor:.12g}}}`.' if factor else "Check them."
            )
            yield (
                f"'{feature.mean}' is in {table.units[feature.mean or '']} and its error '{error}'"
                f" in {table.units[error or '']}, but they are read as if in one unit. {cure}"
            )
