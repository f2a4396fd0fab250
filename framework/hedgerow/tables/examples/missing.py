"""Missing cells: counting them, and doing what the user chose."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Bools
from hedgerow.errors import InputError
from hedgerow.tables.examples.rows import Rows
from hedgerow.tables.examples.targets import TARGET_ERRORS
from hedgerow.tables.names import counted, listed, warn
from hedgerow.tables.roles.options import Missing


@dataclass(frozen=True, eq=False)
class Gaps:
    """Which rows lack each feature, and which lack a label, group or other column."""

    rows: Rows
    features: dict[str, Bools]
    others: dict[str, Bools]

    @classmethod
    def of(cls, rows: Rows) -> Self:
        gaps = np.isnan(rows.fields["mean"])
        roles = rows.roles
        names = [feature.name for feature in roles.features]
        names += [column for column, categories in roles.categories.items() for _ in categories]
        features = {names[j]: gaps[:, j] for j in np.flatnonzero(gaps.any(axis=0))}
        columns = {name: own for name, own in rows.columns.items() if name != roles.id}
        for field in (*TARGET_ERRORS, "label_probabilities"):
            if field in rows.fields:
                own = roles.target.errors() if roles.target else {"": "label_probabilities"}
                column = own.get(field.removeprefix("target_")) or next(iter(own.values()))
                values = rows.fields[field].reshape(len(rows), -1).sum(axis=1)
                columns[column] = values + columns.get(column, 0)
        others = {
            n: np.isnan(own) if own.dtype.kind == "f" else own == "" for n, own in columns.items()
        }
        return cls(rows, features, {name: mask for name, mask in others.items() if mask.any()})

    def __bool__(self) -> bool:
        return bool(self.features or self.others)

    def incomplete(self) -> Bools:
        return np.asarray(np.any([*self.features.values(), *self.others.values()], axis=0))

    def lost_classes(self) -> list[str]:
        """The classes that have no complete row."""
        if not self.rows.roles.label:
            return []
        labels = self.rows.columns[self.rows.roles.answer]
        return sorted(set(labels) - set(labels[~self.incomplete()]) - {""})

    def counts(self) -> dict[str, int]:
        return {name: int(mask.sum()) for name, mask in (self.features | self.others).items()}

    def report(self, origin: str | None = None) -> str:
        """How many cells are missing, and where the first is."""
        incomplete = self.incomplete()
        row = incomplete.argmax()
        table = self.rows.table_of(row)
        both = table is self.rows.table and incomplete[self.rows.in_test_table].any()
        origin = origin or (f"{table.origin}, with the test file," if both else table.origin)
        first = next(name for name, mask in (self.features | self.others).items() if mask[row])
        return (
            f"{origin} has {summary(self.counts())}, in {incomplete.sum():,} of {len(incomplete):,}"
            f" rows. The first is at {table.unit} {self.rows.places[row]}, in '{first}'."
        )

    def refusal(self, can_drop: bool) -> "MissingCellsError":
        """The report, with the choices that would work."""
        choices = ["fill them in" + ", or remove rows of units or totals" * bool(self.others)]
        if can_drop and not self.incomplete().all():
            choices.append("set `missing: drop`, to leave those rows out")
        if not self.others:
            choices.append(
                "set `missing: keep`, for models with `denoise` or `impute` in `prepare`"
            )
        if self.features:
            empty = listed(name for name, mask in self.features.items() if mask.all())
            choices.append(
                "`exclude` features" + (f" (missing in every row: {empty})" * bool(empty))
            )
            if bare := int(self.rows.fields["bare"].sum()):
                choices.append(
                    "state an `absolute_error` or `relative_error`, or list features under `exact`:"
                    f" {bare:,} of the cells have a value, but no error bar"
                )
        error = MissingCellsError("\n  - ".join([f"{self.report()} You can:", *choices]))
        error.gaps = self
        return error


def summary(counts: Mapping[str, int]) -> str:
    """How many cells are missing, from the count for each feature."""
    each = listed(f"{name} {counts[name]:,}" for name in sorted(counts, key=lambda n: -counts[n]))
    return f"{counted(sum(counts.values()), 'missing cell')} ({each})"


class MissingCellsError(InputError):
    gaps: Gaps


def settle_missing(rows: Rows, choice: Missing, can_drop: bool = True) -> list[str]:
    """Refuse, drop or keep the rows that have missing cells, and say what was done."""
    if not (gaps := Gaps.of(rows)):
        return []
    if choice == "keep":
        if gaps.others:  # No model can fill these in.
            raise Gaps(rows, {}, gaps.others).refusal(can_drop)
        if bare := int(rows.fields["bare"].sum()):
            warn(f"{counted(bare, 'value')} with no error bar will count as missing.")
        return [f"Kept {summary(gaps.counts())}."]
    incomplete = gaps.incomplete()
    if choice == "refuse" or incomplete.all():
        raise gaps.refusal(can_drop)
    if lost := gaps.lost_classes():
        warn(
            f"`missing: drop` leaves out every row of the class {listed(map(repr, lost))}, which no"
            " model can then predict. Set `missing: keep`, or `exclude` the features that it lacks."
        )
    rows.keep(~incomplete)
    return [
        f"Left out {incomplete.sum():,} of {len(incomplete):,} rows, for {summary(gaps.counts())}."
    ]
