"""Options and a header -> `ColumnRoles`."""

import re
from collections.abc import Collection, Iterator

from hedgerow.errors import InputError, suggest, under
from hedgerow.tables.cells.parsing import distinct_texts
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.names import NameIndex, folded, listed, plain
from hedgerow.tables.roles.columns import (
    COMPANION_ROLES,
    ColumnRoles,
    Feature,
    FeatureColumns,
    Label,
)
from hedgerow.tables.roles.consistency import require_one_kind, require_use
from hedgerow.tables.roles.options import ColumnOptions, by_feature
from hedgerow.tables.roles.settings import FeatureSettings
from hedgerow.tables.roles.spellings import is_own_quantity

MAX_CATEGORIES = 100
#: The roles that can have one column: an error for both sides, or cells such as 1.2 ± 0.3.
_MAY_SHARE = ({"plus", "minus"}, {"mean", "std"}, {"mean", "plus", "minus"})


def match_roles(
    table: RawTable, options: ColumnOptions, split: str | None = None, inline: Collection[str] = ()
) -> ColumnRoles:
    """The roles of the table's columns.

    `split` is the column that marks the test rows, and `inline` are those with cells like 1 ± 0.1.
    """
    return _Matcher(table, options, split, inline).roles()


def name_in(column: str, pattern: str) -> str | None:
    """What "{}" stands for, if the column matches the pattern."""
    expression = "(.+)".join(map(re.escape, pattern.replace("_", " ").split("{}")))
    match = re.fullmatch(expression, column.replace("_", " "), re.IGNORECASE)
    return column[match.start(1) : match.end(1)] if match else None


def pairs_in(column: str, pattern: str | None) -> Iterator[tuple[str, str]]:
    """What the two "{}" can stand for, if the column matches the pattern."""
    if pattern:
        before, between, after = pattern.split("{}")
        both = name_in(column, f"{before}{{}}{after}") or ""
        for start in range(1, len(both)):
            if second := name_in(both[start:], f"{between}{{}}"):
                yield both[:start], second


def probability_columns(table: RawTable, options: ColumnOptions) -> dict[str, str]:
    """The column of each class's probability."""
    given, taken = options.label_probabilities, NameIndex([*options.reserved(), *options.exclude])
    with under("label_probabilities"):
        if isinstance(given, str):
            found = {n: c for c in table.names if c not in taken and (n := name_in(c, given))}
        else:
            found = {name: table.spelling(column) for name, column in (given or {}).items()}
        if given and len(found) < 2:
            raise InputError(f"Name a column of {table.origin} for each of two or more classes.")
    return {plain(name): column for name, column in found.items()}


class _Matcher:
    def __init__(
        self, table: RawTable, options: ColumnOptions, split: str | None, inline: Collection[str]
    ) -> None:
        self.table, self.options, self.inline = table, options, inline
        self.patterns = options.patterns()
        self.companions = {r: self.patterns.pop(r) for r in COMPANION_ROLES if r in self.patterns}
        if not options.columns.lower:
            self.patterns.setdefault("mean", "{}")
        self.excluded = {j for name in options.exclude for j in table.index.positions(name)}
        #: The key that has claimed each column that is no feature.
        self.reserved: dict[str, str] = {table.spelling(split): "split"} if split else {}
        for name, key in options.reserved().items():
            with under(key):
                self.reserved[table.spelling(name)] = key
        self.probabilities = probability_columns(table, options)
        self.reserved |= dict.fromkeys(self.probabilities.values(), "label_probabilities")

    def roles(self) -> ColumnRoles:
        options, spelling, chosen = self.options, self.table.spelling, self._chosen()
        settings = FeatureSettings(self.table, options, [feature.name for feature in chosen])
        with under("features" if options.features else "columns"):
            columns = [self._columns(given, settings) for given in chosen]
        features = [settings.feature(f.name, own) for f, own in zip(chosen, columns, strict=True)]
        target = self._target(settings)
        settings.look_at_cells([*features, *filter(None, [target])])
        pairs = self._correlations([feature.name for feature in features], target)
        with_target = {
            column: next(name for name in pair if name != target.name)
            for column, pair in pairs.items()
            if target and target.name in pair
        }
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
            correlations={name: pair for name, pair in pairs.items() if name not in with_target},
            categories=categories,
            target=target,
            weight=options.weight and spelling(options.weight),
            label=self._label(),
            target_correlations=with_target,
            average_replicates=options.average_replicates,
            two_sided=options.plus_minus == "std" and any(f.has_two_sides for f in features),
        )
        require_one_kind(roles)
        require_use(roles, options)
        return roles

    def _label(self) -> Label | None:
        options = self.options
        if not (options.label or self.probabilities):
            return None
        return Label(
            name=self.table.spelling(options.label) if options.label else "",
            threshold=getattr(options, "threshold", None),
            flags=options.of_answer("flags"),
            probabilities=self.probabilities,
        )

    def _target(self, settings: FeatureSettings) -> Feature | None:
        given = {role: name for role, (name, _) in self.options.target_columns().items()}
        if not given:
            return None
        shared = {
            r: c for r, c in self._companions(given["mean"]).items() if "{}" in self.companions[r]
        }
        columns = {role: self.table.spelling(name) for role, name in (shared | given).items()}
        if columns["mean"] in self.inline and not self.options.target_error:
            columns["std"] = columns["mean"]
        return settings.feature(columns["mean"], columns)

    def _companions(self, name: str) -> dict[str, str]:
        """Only some features may have these columns."""
        columns = {role: pattern.replace("{}", name) for role, pattern in self.companions.items()}
        positions = self.table.index.positions
        return {role: c for role, c in columns.items() if set(positions(c)) - self.excluded}

    def _correlations(self, names: list[str], target: Feature | None) -> dict[str, tuple[str, str]]:
        index = NameIndex([*names, target.name] if target and target.errors() else names)
        names = [*names, target.name] if target else names
        pattern = self.options.columns.correlation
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
            if not any(name_in(column, pattern) for column in table.names):
                raise InputError(
                    f"No column of {table.origin} matches '{pattern}'. Its columns are:"
                    f" {listed(table.names, 20)}.",
                    ("columns",),
                )
        for j, column in enumerate(table.names):
            if self._is_companion(column) or (patterns != ["{}"] and is_own_quantity(column)):
                continue
            name = next(filter(None, (name_in(column, pattern) for pattern in patterns)), None)
            if name and j not in self.excluded and self.reserved.keys().isdisjoint([name, column]):
                found[name] = None
        # X_lo and x_hi are one feature, but B_err and b_err are two.
        by_columns: dict[tuple[int, ...] | str, str] = {}
        for name in found:
            columns = [pattern.replace("{}", name) for pattern in patterns]
            positions = tuple(j for column in columns for j in table.index.positions(column))
            by_columns.setdefault(positions, name)
        return list(by_columns.values())

    def _is_companion(self, column: str) -> bool:
        """Whether a column holds markers, detection limits, units or correlations."""
        index = self.table.index
        for pattern in self.companions.values():
            owner = name_in(column, pattern) if "{}" in pattern else None
            if (owner and owner in index) or folded(column) == folded(pattern):
                return True
        pairs = pairs_in(column, self.options.columns.correlation)
        return any(a in index and b in index for a, b in pairs)

    def _columns(self, feature: FeatureColumns, settings: FeatureSettings) -> dict[str, str]:
        """The feature's column in each role, as the header spells it."""
        name, index = feature.name, self.table.index
        exact, stated = settings.is_exact(name), settings.stated_error(name)
        columns = feature.by_role()
        companions = self._companions(name) | {
            r: columns.pop(r) for r in COMPANION_ROLES if r in columns
        }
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
        return columns | {role: self.table.spelling(name) for role, name in companions.items()}
