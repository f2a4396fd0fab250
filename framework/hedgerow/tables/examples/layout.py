"""`Layout`: what a model remembers of its training table, so that it can read more like it."""

from collections.abc import Collection, Sequence
from typing import Any, Self

from hedgerow.data.uncertain import UncertainData
from hedgerow.tables.names import NameIndex
from hedgerow.tables.roles.columns import ColumnRoles, Feature


class Layout(ColumnRoles):
    """How a table's columns become `UncertainData`."""

    @classmethod
    def standard(
        cls, names: Sequence[str], knowledge: Collection[str], extras: Sequence[str]
    ) -> Self:
        """For data that came from no table: x, x_std, x_lower and x_upper, with an optional `id`.

        Replicates are rows that share their `id`.
        """
        taken = NameIndex([*names, *extras])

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

    def examples(self, frame: Any) -> tuple[UncertainData, Any]:
        """A DataFrame's examples, and their ids as a named Series of text if it has any.

        Missing values stay as NaN, for the model to fill in or refuse.
        """
        from hedgerow.tables.examples.unlabelled import read_frame

        return read_frame(frame, self)
