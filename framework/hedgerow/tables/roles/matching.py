"""Options and a header -> `ColumnRoles`."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from hedgerow.errors import InputError, suggest, under
from hedgerow.plugin.validation import as_list
from hedgerow.tables.cells.parsing import distinct_texts, read_cells
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.names import NameIndex, listed
from hedgerow.tables.roles.columns import ColumnRoles, Feature, FeatureColumns, Label
from hedgerow.tables.roles.options import ColumnOptions, by_feature

MAX_CATEGORIES = 100
#: The roles that can have one column: an error for both sides, or cells such as 1.2 ± 0.3.
_MAY_SHARE = ({"plus", "minus"}, {"mean", "std"}, {"mean", "plus", "minus"})


def match_roles(
    table: RawTable,
    options: ColumnOptions,
    split: str | None = None,
    inline_in: ColumnRoles | None = None,
) -> ColumnRoles:
    """The roles of the table's columns. `split` is the column that marks the test rows.

    With `inline_in`, the whole table is searched for features with cells such as 1 ± 0.1.
    """
    means = [feature.mean for feature in inline_in.features if feature.mean] if inline_in else []
    batches = read_cells(table, [], means) if means else ()
    inline = {name for cells in batches for name in means if cells.has_errors(name)}
    return _Matcher(table, options, split, inline).roles()


def _name_in(column: str, pattern: str) -> str | None:
    """What "{}" stands for, if the column matches the pattern."""
    expression = "(.+)".join(map(re.escape, pattern.replace("_", " ").split("{}")))
    match = re.fullmatch(expression, column.replace("_", " "), re.IGNORECASE)
    return column[match.start(1) : match.end(1)] if match else None


def pairs_in(column: str, pattern: str | None) -> Iterator[tuple[str, str]]:
    """What the two "{}" can stand for, if the column matches the pattern."""
    if pattern:
        before, between, after = pattern.split("{}")
        both = _name_in(column, f"{before}{{}}{after}") or ""
        for start in range(1, len(both)):
            if second := _name_in(both[start:], f"{between}{{}}"):
                yield both[:start], second


class _Matcher:
    def __init__(
        self, table: RawTable, options: ColumnOptions, split: str | None, inline: Collection[str]
    ) -> None:
        self.table, self.options, self.inline = table, options, inline
        self.patterns = options.patterns()
        self.marker = self.patterns.pop("limit", None)
        if not options.columns.lower:
            self.patterns.setdefault("mean", "{}")
        self.excluded = {j for name in options.exclude for j in table.index.positions(name)}
        #: The key that has claimed each column that is no feature.
        self.reserved: dict[str, str] = {table.spelling(split): "split"} if split else {}
        for name, key in options.reserved().items():
            with under(key):
                self.reserved[table.spelling(name)] = key

    def roles(self) -> ColumnRoles:
        options, spelling, features = self.options, self.table.spelling, self._features()
        with under("categories"):
            categories = {
                name: sorted(distinct_texts(self.table, name, MAX_CATEGORIES))
                for name in map(spelling, options.categories)
            }
        roles = ColumnRoles(
            features=features,
            plus_minus=options.plus_minus,
            replicates=options.replicates and spelling(options.replicates),
            id=spelling(options.id) if options.id and not options.replicates else None,
            extras=options.extras,
            correlations=self._correlations([feature.name for feature in features]),
            categories=categories,
            **self._answer(),
        )
        _require_one_kind(roles)
        _require_use(roles, options)
        return roles

    def _answer(self) -> dict[str, Any]:
        options, spelling = self.options, self.table.spelling
        flags, sigmas = options.of_answer("flags"), next(iter(options.of_answer("sigmas")), None)
        if options.label:
            threshold = getattr(options, "threshold", None)
            return {"label": Label(name=spelling(options.label), threshold=threshold, flags=flags)}
        if options.target:
            name, std = (
                spelling(options.target),
                options.target_error and spelling(options.target_error),
            )
            return {"target": Feature(name=name, mean=name, std=std, flags=flags, sigmas=sigmas)}
        return {}

    def _features(self) -> list[Feature]:
        options, chosen = self.options, self._chosen()
        names = [feature.name for feature in chosen]
        exact = by_feature("exact", dict.fromkeys(options.exact, True), names)
        absolute, relative, upper, lower = (
            by_feature(key, getattr(options, key), names)
            for key in ("absolute_error", "relative_error", "upper_limits", "lower_limits")
        )
        answer = options.target or options.label
        flags, sigmas = (
            by_feature(key, getattr(options, key), [*names, *filter(None, [answer])])
            for key in ("flags", "sigmas")
        )
        features = []
        for j, given in enumerate(chosen):
            stated = not exact[j] and (absolute[j], relative[j]) != (None, None)
            with under("features" if options.features else "columns"):
                columns = self._columns(given, bool(exact[j]), stated)
            feature = Feature(name=given.name, **columns, flags=as_list(flags[j]))
            if stated:
                feature.error = (absolute[j] or 0.0, relative[j] or 0.0)
            if stated or feature.knowledge(options.plus_minus):
                feature.sigmas = sigmas[j]
            if feature.limit:
                feature.upper_limits = list(map(str, as_list(upper[j])))
                feature.lower_limits = list(map(str, as_list(lower[j])))
            features.append(feature)
        return features

    def _correlations(self, names: list[str]) -> dict[str, tuple[str, str]]:
        index, pattern = NameIndex(names), self.options.columns.correlation
        pairs = {
            column: pair
            for j, column in enumerate(self.table.names)
            for pair in pairs_in(column, pattern)
            if pair[0] in index and pair[1] in index and j not in self.excluded
        }
        if pattern and not pairs:
            problem = f"No column of {self.table.origin} matches '{pattern}' for two features."
            raise InputError(f"{problem} Correct or remove it.", ("columns", "correlation"))
        pairs |= {self.table.spelling(c): pair for c, pair in self.options.correlations.items()}
        found: dict[frozenset[str], str] = {}
        for column, pair in pairs.items():
            marked = by_feature("correlations", dict.fromkeys(pair, True), names)
            both = frozenset(name for name, mark in zip(names, marked, strict=True) if mark)
            if len(both) != 2 or found.setdefault(both, column) != column:
                raise InputError(
                    f"'{column}' must be the only correlation of two different features. Leave it"
                    " out with `exclude`."
                )
        return {column: (min(both), max(both)) for both, column in found.items()}

    def _chosen(self) -> list[FeatureColumns]:
        """The features: those listed or found, then any more that are exact or have an error."""
        options = self.options
        chosen = options.features or [FeatureColumns(name=name) for name in self._found()]
        stated = [
            e for e in (options.absolute_error, options.relative_error) if isinstance(e, dict)
        ]
        known = NameIndex(feature.name for feature in chosen)
        further = dict.fromkeys(name for names in [options.exact, *stated] for name in names)
        chosen = chosen + [FeatureColumns(name=name) for name in further if name not in known]

        names = [feature.name for feature in chosen]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"'{twice}' is listed twice. Remove one.", ("features",))
        index, left_out = NameIndex(names), set[int]()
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
            if self._marks_or_correlates(column):
                continue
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

    def _marks_or_correlates(self, column: str) -> bool:
        index, marker = self.table.index, self.marker or ""
        if marker and "{}" not in marker and column == self.table.spelling(marker):
            return True
        marked = _name_in(column, marker) if "{}" in marker else None
        pairs = pairs_in(column, self.options.columns.correlation)
        return bool(marked and marked in index) or any(a in index and b in index for a, b in pairs)

    def _columns(self, feature: FeatureColumns, exact: bool, stated: bool) -> dict[str, Any]:
        """The feature's column in each role, as the header spells it."""
        name, index = feature.name, self.table.index
        columns = feature.by_role()
        marker = columns.pop("limit", None)
        if not marker and self.marker and self.marker.replace("{}", name) in index:
            marker = self.marker.replace("{}", name)  # Only some features may have limits.
        if exact and columns.keys() - {"mean"}:
            raise InputError(f"'{name}' is `exact`, but has columns of errors. Keep one of them.")
        if not columns:
            columns = {role: pattern.replace("{}", name) for role, pattern in self.patterns.items()}
            absent = [c for role, c in columns.items() if role != "mean" and c not in index]
            own = stated or (name in index and self.table.spelling(name) in self.inline)
            if exact or (own and len(absent) == len(columns.keys() - {"mean"})):
                columns = {"mean": columns["mean"] if columns.get("mean", "\0") in index else name}
            elif absent and (name in index or any(c in index for c in columns.values())):
                raise InputError(
                    f"The feature '{name}' needs the column '{absent[0]}', which"
                    f" {self.table.origin} lacks. Add it, list the feature under `exact` or"
                    " `exclude`, or state its `absolute_error` or `relative_error`."
                )
        if "plus" in columns or "percent" in columns or "lower" not in columns:
            columns.setdefault("mean", name)
        columns = {role: self.table.spelling(column) for role, column in columns.items()}
        for role, column in columns.items():
            if (key := self.reserved.get(column, "extras")) != "extras":
                raise InputError(f"'{column}' is the `{key}`, so it cannot be a feature too.")
            if self.table.position(column) in self.excluded:
                raise InputError(f"'{name}' needs the excluded '{column}'. Exclude '{name}' too.")
            sharing = {other for other in columns if columns[other] == column}
            if sharing - {role} and sharing not in _MAY_SHARE:
                raise InputError(f"'{column}' has two roles in '{name}'. Give each its own column.")
        if list(columns) == ["mean"] and columns["mean"] in self.inline and not exact:
            columns |= dict.fromkeys(["plus", "minus"], columns["mean"])
        return columns | {"limit": marker and self.table.spelling(marker)}


def _require_one_kind(roles: ColumnRoles) -> None:
    """Otherwise a model of bounds would take a feature with a std for exact, and the reverse."""
    kinds = roles.knowledge()
    if kinds and roles.replicates:
        raise InputError(
            "Replicates give each example's spread, so errors cannot be given too. Remove those,"
            " or use `group` to keep such rows together as examples of their own.",
            ("replicates",),
        )
    for feature in roles.features:
        errors = feature.spread_role() or feature.plus
        bounded = roles.plus_minus == "bounds" and (feature.plus or feature.error)
        if feature.sigmas and ((errors and feature.lower) or bounded):
            raise InputError(
                f"It would apply to '{feature.name}', which also has hard bounds. Give errors or"
                " `lower` and `upper` alone, and leave `plus_minus` at `std`.",
                ("sigmas",),
            )
        own = feature.knowledge(roles.plus_minus)
        if own and own != kinds:
            raise InputError(
                f"'{feature.name}' has no {(kinds - own).pop()}, but other features do. Give all"
                " uncertain features the same kind of error.",
                ("features",),
            )
        if feature.plus and (feature.spread_role() if roles.plus_minus == "std" else feature.lower):
            raise InputError(
                f"'{feature.name}' has its {roles.plus_minus} twice. Remove `plus` and `minus`, or"
                " change `plus_minus`.",
                ("columns",),
            )


def _require_use(roles: ColumnRoles, options: ColumnOptions) -> None:
    """Refuse an option that would have no effect."""
    marked = any(feature.limit for feature in roles.features)
    if options.columns.limit and not marked:
        problem = f"No feature has a column '{options.columns.limit}'. Correct or remove it."
        raise InputError(problem, ("columns", "limit"))
    for key in ("upper_limits", "lower_limits"):
        if getattr(options, key) != [] and not marked:
            raise InputError("Name the markers' column too, as `limit` under `columns`.", (key,))
    if options.sigmas and not (roles.knowledge() or options.target_error):
        raise InputError("No feature has errors for it to apply to. Remove it.", ("sigmas",))
    if roles.correlations and "std" not in roles.knowledge():
        raise InputError("Correlations need standard deviations. Give those too.", ("columns",))
