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
from hedgerow.tables.roles.columns import FeatureColumns, Flag, PlusMinus, RoleColumns

Missing = Literal["refuse", "drop", "keep"]
Flags = Flag | list[Flag] | dict[str, Flag | list[Flag]]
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
    target_error: str | None = param("The column of the target's errors.", default=None)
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
        "Columns of correlations that follow no pattern, each with its two features.", default={}
    )
    upper_limits: _Markers = param(
        "What marks a value in a `limit` column as one that the truth is below, beside <: for all"
        " features, or by feature. ? is any character.",
        default=[],
    )
    lower_limits: _Markers = param("The same for one that the truth is above.", default=[])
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

    def reserved(self) -> dict[str, str]:
        """The columns that are named for another use than a feature's, each with its key."""
        keys = ("correlations", "extras", "categories", "weight", "id", "group", "replicates")
        values = {
            key: getattr(self, key) or [] for key in (*keys, "target_error", "target", "label")
        }
        return {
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
        patterns = {pattern for role, pattern in self.patterns().items() if role != "limit"}
        return not (self.features or patterns - {"{}"})

    def validate(self) -> None:
        super().validate()
        texts = {folded(name) for name in (self.id, self.group, self.replicates) if name}
        if self.label and self.target:
            raise InputError("Give `label` for classes or `target` for a number.", ("target",))
        if self.target_error and not self.target:
            raise InputError("It needs a `target`.", ("target_error",))
        answer = folded(self.label or self.target or "")
        for key in ("label", "target", "target_error", "weight"):
            if (name := getattr(self, key)) and folded(name) in texts:
                raise InputError("It cannot also be the `id`, `group` or `replicates`.", (key,))
            if name and key not in ("label", "target") and folded(name) == answer:
                raise InputError("It cannot also be the `label` or `target`.", (key,))
        if answer in map(folded, self.categories):
            raise InputError("It cannot also be the `label` or `target`.", ("categories",))
        if not {*texts, answer}.isdisjoint(map(folded, self.extras)):
            raise InputError("These cannot be the label or name examples.", ("extras",))
        if self.pivot and not (self.id or self.replicates):
            problem = (
                "Name the column that says which example a row is of, as `id` or `replicates`."
            )
            raise InputError(problem, ("pivot",))
        if self.columns.correlation and self.columns.correlation.count("{}") != 2:
            problem = 'It must have "{}" twice, as in "{}_{}_corr". Or use `correlations`.'
            raise InputError(problem, ("columns", "correlation"))
        for role, pattern in self.patterns().items():
            if pattern.count("{}") != 1 and (role != "limit" or "{}" in pattern):
                raise InputError(
                    f"'{pattern}' must have \"{{}}\" once, for the feature's name, as in"
                    ' "{}_se". To name single columns, use `features`.',
                    ("columns", role),
                )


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
        if not (self.label or self.target):
            raise InputError("`label` is required: the column of classes. Or give a `target`.")
        for key in ("classes", "positive", "threshold"):
            if self.target and getattr(self, key) not in (None, []):
                raise InputError("It is for a `label`, and a `target` has no classes.", (key,))
        if self.threshold is not None and (self.classes or self.positive is not None):
            problem = "It makes the classes, so remove `classes` and `positive`."
            raise InputError(problem, ("threshold",))

    def expected(self) -> list[str]:
        """A column by which the header can be known."""
        return [self.pivot.names if self.pivot else self.label or self.target or ""]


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
