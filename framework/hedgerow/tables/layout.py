"""`Layout`: which columns make each feature. It is part of the format of saved models."""

from collections.abc import Collection, Sequence
from typing import Any, Literal, Self

from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.plugin.declared import Declared, param
from hedgerow.tables.names import Names

PlusMinus = Literal["std", "bounds"]
ROLES = ("mean", "std", "lower", "upper", "plus", "minus")


class Columns(Declared):
    """A column for each role."""

    mean: str | None = param("The value.", default=None)
    std: str | None = param("Its standard deviation.", default=None)
    lower: str | None = param("Its lower bound.", default=None)
    upper: str | None = param("Its upper bound.", default=None)
    plus: str | None = param("Its error upwards.", default=None)
    minus: str | None = param("Its error downwards, with or without the sign.", default=None)

    def by_role(self) -> dict[str, str]:
        return {role: column for role in ROLES if (column := getattr(self, role))}

    def validate(self) -> None:
        for one, other in [("lower", "upper"), ("plus", "minus")]:
            if bool(getattr(self, one)) != bool(getattr(self, other)):
                raise InputError(f"Give `{one}` and `{other}` together.")

    def spec(self) -> dict[str, Any]:
        return {key: value for key, value in super().spec().items() if value not in (None, [])}


class FeatureColumns(Columns):
    """A feature, with its own columns if they follow no pattern."""

    name: str = param("The feature's name.")


class Feature(FeatureColumns):
    """All that turns a row's cells into one feature. With only a `mean`, it is exact."""

    error: tuple[float, float] | None = param(
        "(a, r): where the table gives no error, it is a + r |value|.", default=None
    )
    flags: list[float] = param("Numbers that stand for a missing cell.", default=[])

    def knowledge(self, plus_minus: PlusMinus) -> set[str]:
        """Which of "std" and "bounds" its columns give."""
        given = [("std", self.std), ("bounds", self.lower), (plus_minus, self.plus)]
        return {kind for kind, column in given if column}


class Layout(Declared):
    """How a table's columns become `UncertainData`."""

    features: list[Feature] = param("In the data's order.")
    plus_minus: PlusMinus = param("What plus, minus and stated errors are.", default="std")
    replicates: str | None = param("Rows that share this column are one example.", default=None)
    id: str | None = param("Names each example, if a table has it.", default=None)
    extras: list[str] = param("Numbers that travel with the rows.", default=[])

    @classmethod
    def standard(
        cls, names: Sequence[str], knowledge: Collection[str], extras: Sequence[str]
    ) -> Self:
        """For data that came from no table: x, x_std, x_lower and x_upper, with an optional `id`.

        Replicates are rows that share their `id`.
        """
        taken = Names([*names, *extras])

        def free(column: str) -> str:
            return free(f"{column}2") if column in taken else column

        if "replicates" in knowledge:
            features = [Feature(name=name, mean=name) for name in names]
            return cls(features=features, replicates=free("id"), extras=list(extras))
        features = [
            Feature(
                name=name,
                mean=name,
                std=free(f"{name}_std") if "spread" in knowledge else None,
                lower=free(f"{name}_lower") if "bounds" in knowledge else None,
                upper=free(f"{name}_upper") if "bounds" in knowledge else None,
            )
            for name in names
        ]
        return cls(features=features, id=free("id"), extras=list(extras))

    def columns(self) -> dict[str, Literal["number", "text"]]:
        """The columns that a prediction reads. All are required but the one named by `id`."""
        numbers = [column for feature in self.features for column in feature.by_role().values()]
        key = self.replicates or self.id
        columns: dict[str, Literal["number", "text"]] = {key: "text"} if key else {}
        return columns | dict.fromkeys([*numbers, *self.extras], "number")

    def knowledge(self) -> set[str]:
        """Which of "std" and "bounds" the data gets. A stated error serves as each of them."""
        kinds = set().union(*(feature.knowledge(self.plus_minus) for feature in self.features))
        return kinds or {self.plus_minus for feature in self.features if feature.error}

    def examples(self, frame: Any) -> tuple[UncertainData, Any]:
        """A DataFrame's examples, and their ids as a named Series of text if it has any.

        Missing values stay as NaN, for the model to fill in or refuse.
        """
        from hedgerow.tables.formats import frame_table
        from hedgerow.tables.missing import settle_missing
        from hedgerow.tables.rows import Rows

        rows = Rows.read(frame_table(frame), self)
        settle_missing(rows, "keep", can_drop=False)
        return rows.data(frame), rows.ids()
