"""What the options and the table's units say of each feature and of the target, beside columns."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hedgerow.errors import InputError
from hedgerow.plugin.validation import as_list
from hedgerow.tables.cells import units
from hedgerow.tables.cells.grammar import ABOVE, BELOW
from hedgerow.tables.cells.numbers import Readings, readings
from hedgerow.tables.cells.parsing import read_cells
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.names import warn
from hedgerow.tables.roles.columns import Feature
from hedgerow.tables.roles.companions import find_companions
from hedgerow.tables.roles.options import ColumnOptions, by_feature
from hedgerow.tables.roles.spellings import is_inverted, is_telling, own_companions, units_in_names

_OF_FEATURES = ("absolute_error", "relative_error")
_ALSO_OF_ANSWERS = ("flags", "sigmas", "upper_limits", "lower_limits", "detection_limits")


class FeatureSettings:
    """Makes each `Feature`, from the options that can be given once for all or by name."""

    def __init__(self, table: RawTable, options: ColumnOptions, names: Sequence[str]) -> None:
        self._table, self._options = table, options
        answer = options.target or options.label
        every = [*names, *([table.spelling(answer)] if answer else [])]

        def by_name(key: str, value: Any, names: Sequence[str]) -> dict[str, Any]:
            if isinstance(value, dict):  # What is said of an excluded feature has no effect.
                value = {
                    name: own
                    for name, own in value.items()
                    if name in names or name not in options.exclude
                }
            return dict(zip(names, by_feature(key, value, list(names)), strict=True))

        self._given = {
            "exact": by_name("exact", dict.fromkeys(options.exact, True), names),
            **{key: by_name(key, getattr(options, key), names) for key in _OF_FEATURES},
            **{key: by_name(key, getattr(options, key), every) for key in _ALSO_OF_ANSWERS},
        }

    def is_exact(self, name: str) -> bool:
        return bool(self._given["exact"].get(name))

    def stated_error(self, name: str) -> tuple[float, float] | None:
        absolute, relative = (self._given[key].get(name) for key in _OF_FEATURES)
        if self.is_exact(name) or (absolute, relative) == (None, None):
            return None
        return absolute or 0.0, relative or 0.0

    def feature(self, name: str, columns: dict[str, Any]) -> Feature:
        given = {key: self._given[key][name] for key in _ALSO_OF_ANSWERS}
        feature = Feature(
            name=name,
            **columns,
            error=self.stated_error(name),
            flags=as_list(given["flags"]),
            upper_limits=list(map(str, as_list(given["upper_limits"]))),
            lower_limits=list(map(str, as_list(given["lower_limits"]))),
            blank_is_limit="detection_limit" in columns,
            inverted=is_inverted(self._options.pivot.values if self._options.pivot else name),
        )
        if feature.error or feature.errors():
            feature.sigmas = given["sigmas"]
        self._match_units(feature)
        return feature

    def look_at_cells(self, features: Sequence[Feature]) -> None:
        """Settle what depends on the first rows: common units, and what stated limits are for."""
        stated = self._given["detection_limits"]
        limited = [f for f in features if f.mean and stated[f.name] is not None]
        means = [feature.mean for feature in limited if feature.mean]
        named = own_companions(self._table.names)
        unit_columns = {f.name: f.unit or named.get((f.mean, "unit")) for f in features}
        for feature in features:
            feature.finds_markers = not feature.limit and (feature.mean, "limit") not in named
        texts = [*(f.limit for f in limited if f.limit), *filter(None, unit_columns.values())]
        if not (means or texts):
            return
        cells = next(read_cells(self._table, means, texts))
        for feature in features:
            if (column := unit_columns[feature.name]) and (feature.unit or cells.is_flat(column)):
                codes, written = cells.coded(column)
                common = written[(np.bincount(codes) * (written != "")).argmax()]
                is_one = units.is_unit(common) and not units.is_mixed(set(written) - {""})
                feature.common_unit = (common or None) if feature.unit or is_one else None
        for feature, mean in zip(limited, means, strict=True):
            read = readings(cells, mean, feature.flags, feature.markers)
            feature.stated_limits = stated_limits(feature, stated[feature.name], read)
            # Blanks stay gaps in a column that has another way to mark its non-detects, and
            # zeros stay values in one that is no amount.
            values = np.nan_to_num(read.values)
            is_amount = values.min() >= 0 and not np.isin(values, (0, 1)).all()
            feature.blank_is_limit |= bool(is_amount) and read.limits is None and not feature.limit

    def _match_units(self, feature: Feature) -> None:
        """Bring the errors to the unit of the value, if the table states both."""
        error, limit = feature.std or feature.plus, feature.detection_limit
        own, other = (self._units.get(name or "") for name in (feature.mean, error))
        if own is None:
            return
        if limit and limit in self._units and units.factor(own, self._units[limit]) != 1:
            raise InputError(
                f"'{feature.mean}' is in {own}, but '{limit}' is in {self._units[limit]}. Write"
                " them in one unit."
            )
        if other is None or (factor := units.factor(own, other)) == 1:
            return
        if str(other) == "%" and feature.std:
            feature.std, feature.percent = None, error
        elif factor is None:
            problem = f"'{feature.mean}' is in {own} and its error '{error}' in {other}"
            if error not in self._table.units:  # What a format states is often only careless.
                raise InputError(f"{problem}, which cannot be converted. Write them in one unit.")
            warn(f"{problem}, which cannot be converted. They are read as if in one. Check them.")
        elif not (feature.sigmas and 0.99 < feature.sigmas / factor < 10):
            feature.errors_per_unit = factor  # A `sigmas` of that order has converted them.

    @cached_property
    def _units(self) -> dict[str, Any]:
        """Each column's unit, by its name, by the file's format, or by a column of units."""
        table = self._table
        named = [n for n in table.names if is_telling(n, "unit")]
        stated = {
            own.mean: " and ".join(sorted(own.said)) if units.is_mixed(own.said) else min(own.said)
            for own in find_companions(table, table.names, named if named[1:] else [], [])
            if own.role == "unit"
        }
        return {**units_in_names(table.names), **table.units, **stated}


def stated_limits(
    feature: Feature, given: float | tuple[float | None, float | None], read: Readings | None = None
) -> tuple[float | None, float | None]:
    """One number is for the side on which the cells, or else the feature's non-detects, lie."""
    if isinstance(given, tuple):
        return given
    sides = set() if not read or read.limits is None else set(read.limits[np.isnan(read.values)])
    is_above = BELOW not in sides and (ABOVE in sides or feature.inverted)
    return (None, given) if is_above else (given, None)
