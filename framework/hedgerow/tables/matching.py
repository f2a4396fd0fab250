"""Options and a header -> `Layout`."""

import re
from collections.abc import Mapping
from typing import Any

from hedgerow.errors import InputError, suggest, under
from hedgerow.plugin.validation import as_list
from hedgerow.tables.layout import Feature, FeatureColumns, Layout
from hedgerow.tables.names import Names, listed
from hedgerow.tables.options import ColumnOptions
from hedgerow.tables.table import Table

#: The keys that name columns which are no features.
_OTHER_USES = ("extras", "weight", "id", "group", "replicates", "target_error", "target", "label")


def match_layout(table: Table, options: ColumnOptions, split: str | None = None) -> Layout:
    """The layout. `split` is the column that marks the test rows, if there is one."""
    return _Matcher(table, options, split).layout()


def _name_in(column: str, pattern: str) -> str | None:
    """What "{}" stands for, if the column matches the pattern."""
    expression = "(.+)".join(map(re.escape, pattern.replace("_", " ").split("{}")))
    match = re.fullmatch(expression, column.replace("_", " "), re.IGNORECASE)
    return column[match.start(1) : match.end(1)] if match else None


class _Matcher:
    def __init__(self, table: Table, options: ColumnOptions, split: str | None) -> None:
        self.table, self.options = table, options
        self.patterns = options.columns.by_role()
        if not options.columns.lower:
            self.patterns.setdefault("mean", "{}")
        self.excluded = {j for name in options.exclude for j in table.index.positions(name)}
        #: The key that has claimed each column that is no feature.
        self.reserved: dict[str, str] = {split: "split"} if split else {}
        for key in _OTHER_USES:
            with under(key):
                names = map(table.spelling, as_list(getattr(options, key)))
                self.reserved |= dict.fromkeys(names, key)

    def layout(self) -> Layout:
        options, chosen = self.options, self._chosen()
        names = [feature.name for feature in chosen]
        exact = _by_feature("exact", dict.fromkeys(options.exact, True), names)
        absolute, relative = (
            _by_feature(key, getattr(options, key), names)
            for key in ("absolute_error", "relative_error")
        )
        answer = options.target or options.label
        flags = _by_feature("flags", options.flags, [*names, *filter(None, [answer])])
        features = []
        for j, given in enumerate(chosen):
            stated = not exact[j] and (absolute[j], relative[j]) != (None, None)
            with under("features" if options.features else "columns"):
                columns = self._columns(given, bool(exact[j]), stated)
            error = (absolute[j] or 0.0, relative[j] or 0.0) if stated else None
            features.append(
                Feature(name=given.name, **columns, error=error, flags=as_list(flags[j]))
            )
        spelling = self.table.spelling
        layout = Layout(
            features=features,
            plus_minus=options.plus_minus,
            replicates=options.replicates and spelling(options.replicates),
            id=spelling(options.id) if options.id and not options.replicates else None,
            extras=options.extras,
        )
        _require_one_kind(layout)
        return layout

    def _chosen(self) -> list[FeatureColumns]:
        """The features: those listed or found, then any more that are exact or have an error."""
        options = self.options
        chosen = options.features or [FeatureColumns(name=name) for name in self._found()]
        stated = [
            e for e in (options.absolute_error, options.relative_error) if isinstance(e, dict)
        ]
        known = Names(feature.name for feature in chosen)
        further = dict.fromkeys(name for names in [options.exact, *stated] for name in names)
        chosen = chosen + [FeatureColumns(name=name) for name in further if name not in known]

        names = [feature.name for feature in chosen]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"'{twice}' is listed twice. Remove one.", ("features",))
        index, left_out = Names(names), set[int]()
        for name in options.exclude:
            if name not in index and name not in self.table.index:
                cure = suggest(name, [*names, *self.table.names])
                raise InputError(f"There is no feature or column '{name}'. {cure}", ("exclude",))
            if name in names or name not in self.table.names:
                left_out.update(index.positions(name))
        if len(left_out) == len(chosen):
            raise InputError(f"{self.table.origin} has no column of numbers left to be a feature.")
        return [feature for j, feature in enumerate(chosen) if j not in left_out]

    def _found(self) -> list[str]:
        """The features that the header offers, in its order."""
        table, found = self.table, dict[str, None]()
        patterns = sorted(set(self.patterns.values()) - {"{}"}, key=len, reverse=True) or ["{}"]
        for pattern in patterns:
            if not any(_name_in(column, pattern) for column in table.names):
                raise InputError(
                    f"No column of {table.origin} matches '{pattern}'. Its columns are:"
                    f" {listed(table.names, 20)}.",
                    ("columns",),
                )
        for j, column in enumerate(table.names):
            name = next(filter(None, (_name_in(column, pattern) for pattern in patterns)), None)
            if name and j not in self.excluded and self.reserved.keys().isdisjoint([name, column]):
                found[name] = None
        # X_lo and x_hi are one feature, but B_err and b_err are two.
        by_columns: dict[tuple[int, ...] | str, str] = {}
        for name in found:
            columns = [pattern.replace("{}", name) for pattern in patterns]
            positions = tuple(j for column in columns for j in table.index.positions(column))
            by_columns.setdefault(positions, name)
        return list(by_columns.values())

    def _columns(self, feature: FeatureColumns, exact: bool, stated: bool) -> dict[str, Any]:
        """The feature's column in each role, as the header spells it."""
        name, index = feature.name, self.table.index
        columns = feature.by_role()
        if exact and columns.keys() - {"mean"}:
            raise InputError(f"'{name}' is `exact`, but has columns of errors. Keep one of them.")
        if not columns:
            columns = {role: pattern.replace("{}", name) for role, pattern in self.patterns.items()}
            absent = [c for role, c in columns.items() if role != "mean" and c not in index]
            if exact or (stated and len(absent) == len(columns.keys() - {"mean"})):
                columns = {"mean": columns["mean"] if columns.get("mean", "\0") in index else name}
            elif absent and (name in index or any(c in index for c in columns.values())):
                raise InputError(
                    f"The feature '{name}' needs the column '{absent[0]}', which"
                    f" {self.table.origin} lacks. Add it, list the feature under `exact` or"
                    " `exclude`, or state its `absolute_error` or `relative_error`."
                )
        if "plus" in columns or "lower" not in columns:
            columns.setdefault("mean", name)
        columns = {role: self.table.spelling(column) for role, column in columns.items()}
        for role, column in columns.items():
            if (key := self.reserved.get(column, "extras")) != "extras":
                raise InputError(f"'{column}' is the `{key}`, so it cannot be a feature too.")
            if self.table.position(column) in self.excluded:
                raise InputError(f"'{name}' needs the excluded '{column}'. Exclude '{name}' too.")
            if role != "minus" and list(columns.values()).count(column) > 1 + (role == "plus"):
                raise InputError(f"'{column}' has two roles in '{name}'. Give each its own column.")
        return columns


def _by_feature(key: str, value: Any, names: list[str]) -> list[Any]:
    """An option's value for each feature, whether it was given once or by name."""
    if not isinstance(value, Mapping):
        return [value] * len(names)
    values, index = [None] * len(names), Names(names)
    for name, item in value.items():
        if name not in index:
            raise InputError(f"'{name}' is not a feature. {suggest(name, names)}", (key,))
        for j in index.positions(name):
            values[j] = item
    return values


def _require_one_kind(layout: Layout) -> None:
    """Otherwise a model of bounds would take a feature with a std for exact, and the reverse."""
    kinds = layout.knowledge()
    if kinds and layout.replicates:
        raise InputError(
            "Replicates give each example's spread, so errors cannot be given too. Remove those,"
            " or use `group` to keep such rows together as examples of their own.",
            ("replicates",),
        )
    for feature in layout.features:
        own = feature.knowledge(layout.plus_minus)
        if own and own != kinds:
            raise InputError(
                f"'{feature.name}' has no {(kinds - own).pop()}, but other features do. Give all"
                " uncertain features the same kind of error.",
                ("features",),
            )
        if feature.plus and {"std": feature.std, "bounds": feature.lower}[layout.plus_minus]:
            raise InputError(
                f"'{feature.name}' has its {layout.plus_minus} twice. Remove `plus` and `minus`, or"
                " change `plus_minus`.",
                ("columns",),
            )
