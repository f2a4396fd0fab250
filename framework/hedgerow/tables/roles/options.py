"""What a user can say about a table's columns."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from hedgerow.errors import InputError, suggest
from hedgerow.plugin.declared import Declared, param
from hedgerow.plugin.validation import as_list
from hedgerow.tables.cells.table import FileOptions
from hedgerow.tables.names import NameIndex, folded
from hedgerow.tables.roles.columns import (
    COMPANION_ROLES,
    FeatureColumns,
    Flag,
    PlusMinus,
    RoleColumns,
)

Missing = Literal["refuse", "drop", "keep"]
Flags = Flag | list[Flag] | dict[str, Flag | list[Flag]]
_Limits = float | tuple[float | None, float | None]
DetectionLimits = _Limits | dict[str, _Limits] | None
_Size = Annotated[float, Field(ge=0)]
_Positive = Annotated[float, Field(gt=0)]
_Marker = str | bool
_Markers = _Marker | list[_Marker] | dict[str, _Marker | list[_Marker]]


class Patterns(RoleColumns):
    """A pattern of columns for each role."""

    correlation: str | None = param(
        'Of two features\' errors, with "{}" for each name.', default=None
    )


class Pivot(Declared):
    """A long table, which has a row for each measurement."""

    names: str = param("The column that says which feature a row measures.")
    values: str = param("The column of the measurements.")


class ColumnOptions(Declared):
    """What a table's columns mean."""

    label: str | None = param("The column of classes.", default=None)
    target: str | None = param("The column of numbers to predict, if not classes.", default=None)
    target_error: str | RoleColumns | None = param(
        "The column of the target's standard deviations, or columns by role, such as"
        " {minus: lo, plus: hi}.",
        default=None,
    )
    target_limit: str | None = param("Markers that make the target a limit.", default=None)
    target_detection_limit: str | None = param(
        "The column with the limit of a target that is blank, 0 or a word such as ND.", default=None
    )
    target_unit: str | None = param("The column of the target's units.", default=None)
    target_range: tuple[float | None, float | None] | None = param(
        "The least and the greatest value that the target can have; null for none.", default=None
    )
    label_probabilities: str | dict[str, str] | None = param(
        'For uncertain labels: a pattern in which "{}" is the class, or each class\'s column.',
        default=None,
    )
    weight: str | None = param("The column of each example's weight in training.", default=None)
    columns: Patterns = param(
        'Patterns for the columns of every feature, in which "{}" is its name.', default={}
    )
    features: list[FeatureColumns] = param(
        'Default: those that match a pattern other than "{}"; without one, every other column.',
        default=[],
    )
    exact: list[str] = param("Further features, which have no error.", default=[])
    exclude: list[str] = param("Features or columns to leave out.", default=[])
    absolute_error: _Size | dict[str, _Size] | None = param(
        "The error where the table gives none: for all features, or by feature.", default=None
    )
    relative_error: _Size | dict[str, _Size] | None = param(
        "The same as a fraction of the value, added to `absolute_error`.", default=None
    )
    plus_minus: PlusMinus = param(
        "Whether plus, minus and stated errors are standard deviations or bounds.", default="std"
    )
    replicates: str | None = param("Rows that share this column are one example.", default=None)
    average_replicates: bool = param(
        "Keep only their mean and its standard error. Then a replicate can be a limit.",
        default=False,
    )
    group: str | None = param(
        "Examples that share this column stay on one side of each split.", default=None
    )
    id: str | None = param("The column that names each example in predictions.", default=None)
    extras: list[str] = param(
        "Columns of numbers that travel with the rows, such as a radius for each.", default=[]
    )
    flags: Flags = param(
        "Numbers and words that stand for a missing cell: for all features, or by feature.",
        default=[],
    )
    missing: Missing = param(
        "Refuse missing values, drop their rows, or keep them for `denoise`.", default="refuse"
    )
    sigmas: _Positive | dict[str, _Positive] | None = param(
        "The errors, or `lower` and `upper`, are this many standard deviations: for all features,"
        " or by feature.",
        default=None,
    )
    correlations: dict[str, tuple[str, str]] = param(
        "Columns of correlations that follow no pattern, each with its two features, or a feature"
        " and the target.",
        default={},
    )
    upper_limits: _Markers = param(
        "What marks a value as one that the truth is below, beside the usual markers: for all"
        " features, or by feature. ? is any character.",
        default=[],
    )
    lower_limits: _Markers = param("The same for one that the truth is above.", default=[])
    detection_limits: DetectionLimits = param(
        "The limit of a non-detect that has no number: for all features, or by feature. A pair is"
        " for cells below and above the measurable range.",
        default=None,
    )
    categories: list[str] = param(
        "Columns of text. Each of their values becomes an exact feature, 0 or 1.", default=[]
    )
    pivot: Pivot | None = param(
        "For a long table: `names`, the column that says what a row measures, and `values`.",
        default=None,
    )

    def of_answer(self, key: str) -> list[Any]:
        """What an option that can be given by feature says of the label or the target."""
        value, answer = getattr(self, key), folded(self.label or self.target or "")
        if not isinstance(value, dict):
            return as_list(value)
        return [item for name in value if folded(name) == answer for item in as_list(value[name])]

    def target_columns(self) -> dict[str, tuple[str, str]]:
        """The target's column in each role, and the key that names it."""
        error = self.target_error
        errors = error.by_role() if isinstance(error, RoleColumns) else {"std": error}
        columns = {role: (name, "target_error") for role, name in errors.items()}
        columns |= {r: (getattr(self, f"target_{r}"), f"target_{r}") for r in COMPANION_ROLES}
        columns["mean"] = self.target, "target"
        return {role: (name, key) for role, (name, key) in columns.items() if name}

    def reserved(self) -> dict[str, str]:
        """The columns that are named for another use than a feature's, each with its key."""
        keys = ("correlations", "extras", "categories", "weight", "id", "group", "replicates")
        values = {key: getattr(self, key) or [] for key in (*keys, "label")}
        return dict(self.target_columns().values()) | {
            name: key
            for key, names in values.items()
            for name in ([names] if isinstance(names, str) else names)
        }

    def patterns(self) -> dict[str, str]:
        """The pattern of each role. After a pivot, a long table's SD is "{} SD"."""
        return {
            role: pattern if "{}" in pattern or not self.pivot else f"{{}} {pattern}"
            for role, pattern in self.columns.by_role().items()
        }

    def takes_every_column(self) -> bool:
        """Whether each column that has no other use is a feature."""
        patterns = {own for role, own in self.patterns().items() if role not in COMPANION_ROLES}
        return not (self.features or patterns - {"{}"})

    def validate(self) -> None:
        super().validate()
        texts = {folded(name) for name in (self.id, self.group, self.replicates) if name}
        if self.label and self.target:
            raise InputError("Give `label` for classes or `target` for a number.", ("target",))
        self._validate_answer()
        answer = folded(self.label or self.target or "")
        for name, key in [
            *self.target_columns().values(),
            (self.label, "label"),
            (self.weight, "weight"),
        ]:
            if name and folded(name) in texts:
                raise InputError("It cannot also be the `id`, `group` or `replicates`.", (key,))
            if name and key not in ("label", "target") and folded(name) == answer:
                raise InputError("It cannot also be the `label` or `target`.", (key,))
        if answer in map(folded, self.categories):
            raise InputError("It cannot also be the `label` or `target`.", ("categories",))
        if not {*texts, answer}.isdisjoint(map(folded, self.extras)):
            raise InputError("These cannot be the label or name examples.", ("extras",))
        if self.average_replicates and not self.replicates:
            raise InputError("It needs `replicates`.", ("average_replicates",))
        if self.pivot and not (self.id or self.replicates):
            problem = (
                "Name the column that says which example a row is of, as `id` or `replicates`."
            )
            raise InputError(problem, ("pivot",))
        if self.columns.correlation and self.columns.correlation.count("{}") != 2:
            problem = 'It must have "{}" twice, as in "{}_{}_corr". Or use `correlations`.'
            raise InputError(problem, ("columns", "correlation"))
        for role, pattern in self.patterns().items():
            if pattern.count("{}") != 1 and (role not in COMPANION_ROLES or "{}" in pattern):
                raise InputError(
                    f"'{pattern}' must have \"{{}}\" once, for the feature's name, as in"
                    ' "{}_se". To name single columns, use `features`.',
                    ("columns", role),
                )

    def _validate_answer(self) -> None:
        for key in ("error", "range", *COMPANION_ROLES):
            if getattr(self, f"target_{key}") and not self.target:
                raise InputError("It needs a `target`.", (f"target_{key}",))
        error = self.target_error
        if isinstance(error, RoleColumns) and not 0 < len(error.errors()) == len(error.by_role()):
            raise InputError("Give only errors, such as {minus: lo, plus: hi}.", ("target_error",))
        low, high = self.target_range or (None, None)
        if low is not None and high is not None and low >= high:
            raise InputError("Give the least value first, as in [0, null].", ("target_range",))
        if (chances := self.label_probabilities) and self.target:
            raise InputError("A `target` has no classes.", ("label_probabilities",))
        if isinstance(chances, str) and chances.count("{}") != 1:
            problem = 'It must have "{}" once, for the class, as in "p_{}".'
            raise InputError(problem, ("label_probabilities",))


class ReaderOptions(FileOptions, ColumnOptions):
    """All that can be said of a labelled file."""

    path: Path = param(
        "Delimited text (also .gz, .bz2, .xz or .zip), a workbook, Parquet, FITS, VOTable, ECSV,"
        " IPAC or MRT."
    )
    classes: list[str | bool] = param("The classes to use; other rows are left out.", default=[])
    positive: str | bool | None = param(
        "Of two classes, the one with positive scores. Default: the last when sorted.", default=None
    )
    threshold: float | None = param(
        "Splits a numeric label into two classes. Values above it are positive.", default=None
    )

    def validate(self) -> None:
        super().validate()
        if not (self.label or self.target or self.label_probabilities):
            raise InputError("`label` is required: the column of classes. Or give a `target`.")
        for key in ("classes", "positive", "threshold"):
            if self.target and getattr(self, key) not in (None, []):
                raise InputError("It is for a `label`, and a `target` has no classes.", (key,))
        if self.threshold is not None and (
            self.classes or self.positive is not None or self.label_probabilities
        ):
            problem = (
                "It makes the classes, so remove `classes`, `positive` and `label_probabilities`."
            )
            raise InputError(problem, ("threshold",))

    def expected(self) -> list[str]:
        """A column by which the header can be known."""
        chances = self.label_probabilities or ""
        chances = chances if isinstance(chances, str) else next(iter(chances.values()))
        return [self.pivot.names if self.pivot else self.label or self.target or chances]


def by_feature(key: str, value: Any, names: list[str]) -> list[Any]:
    """An option's value for each feature, whether it was given once or by name."""
    if not isinstance(value, Mapping):
        return [value] * len(names)
    values, index = [None] * len(names), NameIndex(names)
    for name, item in value.items():
        if name not in index:
            raise InputError(f"'{name}' is not a feature. {suggest(name, names)}", (key,))
        for j in index.positions(name):
            values[j] = item
    return values
