"""`ColumnRoles`: which columns make each feature. It is part of the format of saved models."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from hedgerow.errors import InputError
from hedgerow.plugin.declared import Declared, param
from hedgerow.tables.cells.grammar import Markers
from hedgerow.tables.names import NameIndex

PlusMinus = Literal["std", "bounds"]
Kind = Literal["number", "text"]
Flag = Annotated[float | str, Field(union_mode="left_to_right")]
#: The least value of a column, its median, its greatest, and its interquartile range.
Range = tuple[float, float, float, float]

#: The roles of which any one gives a standard deviation, and what their columns hold.
SPREAD_ROLES = {
    "std": "standard deviation",
    "variance": "variance",
    "inverse_variance": "inverse variance",
    "percent": "percent error",
}
#: The roles of columns that say what a value is, and that only some features may have.
COMPANION_ROLES = ("limit", "detection_limit", "unit")
ROLES = ("mean", *SPREAD_ROLES, "lower", "upper", "plus", "minus", *COMPANION_ROLES)


class RoleColumns(Declared):
    """A column for each role."""

    mean: str | None = param("The value.", default=None)
    std: str | None = param("Its standard deviation.", default=None)
    lower: str | None = param("Its lower bound.", default=None)
    upper: str | None = param("Its upper bound.", default=None)
    plus: str | None = param("Its error upwards.", default=None)
    minus: str | None = param("Its error downwards, with or without the sign.", default=None)
    variance: str | None = param("Its variance, in place of `std`.", default=None)
    inverse_variance: str | None = param("1 / variance, in place of `std`.", default=None)
    percent: str | None = param("Its `std` as a percentage of the value.", default=None)
    limit: str | None = param("Markers such as < or U that make the value a limit.", default=None)
    detection_limit: str | None = param(
        "The limit of a value that is blank, 0 or a word such as ND.", default=None
    )
    unit: str | None = param("The value's unit, if it changes from row to row.", default=None)

    def by_role(self) -> dict[str, str]:
        return {role: column for role in ROLES if (column := getattr(self, role))}

    def errors(self) -> dict[str, str]:
        """The columns of errors and bounds, by role."""
        return {r: c for r, c in self.by_role().items() if r not in ("mean", *COMPANION_ROLES)}

    def spread_role(self) -> str | None:
        """The role of the column that gives the standard deviation."""
        return next((role for role in SPREAD_ROLES if getattr(self, role)), None)

    def validate(self) -> None:
        for one, other in [("lower", "upper"), ("plus", "minus")]:
            if bool(getattr(self, one)) != bool(getattr(self, other)):
                raise InputError(f"Give `{one}` and `{other}` together.")
        if len(given := [role for role in SPREAD_ROLES if getattr(self, role)]) > 1:
            raise InputError(f"Give `{given[0]}` or `{given[1]}`, not both.")

    def spec(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in super().spec().items()
            if value is not False and value not in (None, [])
        }


class FeatureColumns(RoleColumns):
    """A feature, with its own columns if they follow no pattern."""

    name: str = param("The feature's name.")


class Feature(FeatureColumns):
    """All that turns a row's cells into one feature.

    With only a `mean`, it is exact. An error whose column is the mean's follows a ± in its cells.
    """

    error: tuple[float, float] | None = param(
        "(a, r): where the table gives no error, it is a + r |value|.", default=None
    )
    flags: list[Flag] = param("Numbers and words that stand for a missing cell.", default=[])
    sigmas: float | None = param(
        "Its errors or bounds are this many standard deviations.", default=None, gt=0
    )
    upper_limits: list[str] = param("The markers of upper limits, if not <.", default=[])
    lower_limits: list[str] = param("The markers of lower limits, if not >.", default=[])
    inverted: bool = param("Whether less signal is a higher number, as for a Ct.", default=False)
    stated_limits: tuple[float | None, float | None] | None = param(
        "The numbers for upper and for lower limits that have none.", default=None
    )
    blank_is_limit: bool = param("Whether a blank or a 0 is a non-detect.", default=False)
    common_unit: str | None = param("The unit that each row is converted to.", default=None)
    finds_markers: bool = param(
        "Whether a new table may add a column of markers: the training table had none.",
        default=False,
    )
    errors_per_unit: float | None = param(
        "How many of the errors' unit make one of the value's.", default=None
    )

    @property
    def markers(self) -> Markers:
        return Markers(self.upper_limits, self.lower_limits, self.inverted)

    @property
    def has_two_sides(self) -> bool:
        """Whether its columns give an error for each direction."""
        return self.plus != self.minus or bool(self.sigmas and self.mean and self.lower)

    def knowledge(self, plus_minus: PlusMinus) -> set[str]:
        """Which of "std" and "bounds" its columns give."""
        interval = "std" if self.sigmas else "bounds"
        given = [("std", self.spread_role()), (interval, self.lower), (plus_minus, self.plus)]
        return {kind for kind, column in given if column}


class Pivoted(Declared):
    """How a long table becomes the wide one whose columns the features name."""

    names: str = param("The column that says which feature a row measures.")
    key: str = param("The column that says of which example.")
    repeats: bool = param("Whether an example may have several measurements of a feature.")
    features: list[str] = param("The values of `names`.")
    columns: dict[str, str] = param("Each long column, and the pattern of its wide ones.")

    def wide_columns(self) -> dict[str, tuple[str, int]]:
        """Each new column's long one, and the position of its feature."""
        return {
            pattern.replace("{}", feature): (column, j)
            for j, feature in enumerate(self.features)
            for column, pattern in self.columns.items()
        }


class Label(Declared):
    """How the column of classes is read."""

    name: str = param('The column; "" if there are only `probabilities`.')
    threshold: float | None = param("Splits a column of numbers in two classes.", default=None)
    flags: list[Flag] = param("What stands for a missing number.", default=[])
    probabilities: dict[str, str] = param("The column of each class's probability.", default={})


class ColumnRoles(Declared):
    """What each of a table's columns is for."""

    features: list[Feature] = param("In the data's order.")
    plus_minus: PlusMinus = param("What plus, minus and stated errors are.", default="std")
    replicates: str | None = param("Rows that share this column are one example.", default=None)
    id: str | None = param("Names each example, if a table has it.", default=None)
    extras: list[str] = param("Numbers that travel with the rows.", default=[])
    correlations: dict[str, tuple[str, str]] = param(
        "Each column of correlations between errors, and its two features.", default={}
    )
    categories: dict[str, list[str]] = param(
        "Each column of text, and its values. These follow the features, as 0 or 1.", default={}
    )
    pivot: Pivoted | None = param("For a long table.", default=None)
    usual: dict[str, Range] = param("The range of each column in training.", default={})
    target: Feature | None = param("The number to predict, read as a feature is.", default=None)
    label: Label | None = param("In place of `target`, the classes.", default=None)
    weight: str | None = param("The column of each example's weight.", default=None)
    target_correlations: dict[str, str] = param(
        "Each column of correlations with the target's error, and its feature.", default={}
    )
    average_replicates: bool = param("Whether only their mean is kept.", default=False)
    two_sided: bool = param("Whether `plus` and `minus` are kept, not averaged.", default=False)

    @property
    def answer(self) -> str:
        """The column of the target or of the label; "" if the layout has neither."""
        if self.label:
            return self.label.name or "label"
        return self.target.name if self.target else ""

    @property
    def key(self) -> str | None:
        """The column that names each example."""
        return self.replicates or self.id

    def for_columns(self, present: NameIndex) -> Self:
        """The roles for a table that may lack the id, or give x_std as x_minus and x_plus."""
        roles = replace(self, id=self.id if self.id and self.id in present else None, features=[])
        for feature in self.features:
            minus, plus = f"{feature.name}_minus", f"{feature.name}_plus"
            lacks_std = feature.std == f"{feature.name}_std" and feature.std not in present
            if lacks_std and minus in present and plus in present and self.plus_minus == "std":
                feature, roles.two_sided = replace(feature, std=None, minus=minus, plus=plus), True
            roles.features.append(feature)
        return roles

    def without_answer(self) -> Self:
        """The roles for a table whose label or target is not to be read."""
        return replace(self, target=None, label=None, weight=None, target_correlations={})

    def spec(self) -> dict[str, Any]:
        always = ("features", "plus_minus", "replicates", "id", "extras")
        return {key: value for key, value in super().spec().items() if value or key in always}

    def names(self) -> list[str]:
        """The names of the data's features."""
        indicators = [f"{name}={one}" for name, values in self.categories.items() for one in values]
        return [*(feature.name for feature in self.features), *indicators]

    def measured(self) -> list[Feature]:
        """The features, and the target if there is one."""
        return [*self.features, *filter(None, [self.target])]

    def owners(self) -> dict[str, str]:
        """The feature, target or label that each column belongs to."""
        owners = {column: f.name for f in self.measured() for column in f.by_role().values()}
        return owners | ({self.answer: self.answer} if self.label else {})

    def columns(self) -> dict[str, Kind]:
        """The columns that a prediction reads. All are required but the one named by `id`."""
        if not self.pivot:
            return self.wide_columns()
        made = self.pivot.wide_columns()
        long = {made.get(name, [name])[0]: kind for name, kind in self.wide_columns().items()}
        return long | {self.pivot.names: "text"}

    def wide_columns(self) -> dict[str, Kind]:
        """The same columns, after any pivot."""
        columns: dict[str, Kind] = {self.key: "text"} if self.key else {}
        for feature in self.features:
            for role, column in feature.by_role().items():
                columns[column] = "text" if role in ("limit", "unit") else "number"
        columns |= dict.fromkeys([*self.correlations, *self.extras], "number")
        return columns | dict.fromkeys(self.categories, "text")

    def knowledge(self) -> set[str]:
        """Which of "std" and "bounds" the data gets. A stated error serves as each of them."""
        kinds = set().union(*(feature.knowledge(self.plus_minus) for feature in self.features))
        return kinds or {self.plus_minus for feature in self.features if feature.error}
