"""Signs that a column of errors, markers or units was left out or taken for something else."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations, starmap

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.errors import InputError
from hedgerow.tables.cells.grammar import Markers
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.cells.units import is_mixed
from hedgerow.tables.examples.rows import Rows
from hedgerow.tables.names import NameIndex, warn
from hedgerow.tables.roles.columns import ColumnRoles, Feature
from hedgerow.tables.roles.companions import find_companions, unnamed_markers
from hedgerow.tables.roles.options import ColumnOptions
from hedgerow.tables.roles.spellings import recognise, sigmas_in_name

_MOST_TO_COMPARE = 500


def warn_of_pairings(rows: Rows, options: ColumnOptions) -> None:
    for messages in (
        _as_features(rows, options),
        _unread(rows, options),
        _misnamed(rows.table, rows.roles),
    ):
        if every := list(messages):
            more = f" The same goes for {len(every) - 1:,} more." if every[1:] else ""
            warn(every[0] + more)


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


def _unread(rows: Rows, options: ColumnOptions) -> Iterator[str]:
    """Columns that change what a value means, and that no option gives that role.

    Those that surely would make it wrong are refused.
    """
    table, measured = rows.table, {f.mean: f for f in rows.roles.measured() if f.mean}
    for j in unnamed_markers(table):
        if not measured.keys().isdisjoint(table.names[max(j - 1, 0) : j + 2]):
            raise InputError(
                f"Column {j + 1} marks limits, but has no heading to say of which values. Give it"
                " one, such as lead_qualifier for lead."
            )
    listed = [*options.exact, *(feature.name for feature in options.features)]
    roled = [c for f in measured.values() for role, c in f.by_role().items() if role != "mean"]
    settled = NameIndex([*options.exclude, *options.reserved(), *listed, *roled])
    candidates = {name for name in table.names if name not in settled}
    for mean, role, column, said, codes in find_companions(table, measured, candidates, roled):
        is_target = mean == rows.roles.answer
        key = f"`target_{role}`" if is_target else f"the `{role}` under `columns` or `features`"
        cure = f"Name it as {key}, or list it under `exclude`."
        if getattr(measured[mean], role):
            continue
        if role == "unit" and is_mixed(said):
            shown = " and ".join(map(repr, sorted(said)[:3]))
            raise InputError(f"'{column}' gives '{mean}' in several units, {shown}. {cure}")
        if role == "limit" and any(map(Markers().in_column, said)):
            raise InputError(f"'{column}' marks limits in '{mean}', which are no values. {cure}")
        if role == "limit" and codes:
            yield f"'{column}' may mark limits in '{mean}', which would be read as values. {cure}"
        if role == "detection_limit" and _has_blanks(rows, measured[mean]):
            yield f"By '{column}', the blanks or zeros in '{mean}' may be non-detects. {cure}"


def _has_blanks(rows: Rows, feature: Feature) -> bool:
    is_target = feature.name == rows.roles.answer
    j = 0 if is_target else rows.roles.features.index(feature)
    values = rows.columns[feature.name] if is_target else rows.fields["mean"][:, j]
    return not np.nan_to_num(values).all()


def _misnamed(table: RawTable, roles: ColumnRoles) -> Iterator[str]:
    """Errors whose names say that they are something else than one standard deviation."""
    named = {own.mean: own for own in recognise(table.names)}
    for feature in roles.measured():
        own = named.get(feature.mean)
        if own and feature.std and feature.std in (own.plus, own.minus):
            yield (
                f"'{own.plus}' and '{own.minus}' look like the two sides of one error, but only one"
                " is used. Name them as `plus` and `minus`."
            )
        elif feature.std and not feature.sigmas and (sigmas := sigmas_in_name(feature)):
            yield (
                f"By its name, '{feature.std}' is {sigmas:g} standard deviations, but it is read as"
                " one. Set `sigmas` to the right number."
            )
