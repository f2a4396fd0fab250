"""What a user can say about a table."""

import io
from typing import Annotated, Literal

from pydantic import Field

from hedgerow.errors import InputError
from hedgerow.plugin.declared import Declared, param
from hedgerow.plugin.validation import as_list
from hedgerow.tables.layout import Columns, FeatureColumns, PlusMinus
from hedgerow.tables.names import folded

Missing = Literal["refuse", "drop", "keep"]
_Size = Annotated[float, Field(ge=0)]


class FileOptions(Declared):
    """How a file holds its cells."""

    header: list[str] = param("The columns' names, for a file that has no header.", default=[])
    delimiter: str | None = param(
        "The character between cells, if not a comma, tab, semicolon, bar or space.", default=None
    )
    decimal: Literal[".", ","] | None = param(
        "The decimal mark, where the numbers leave it in doubt.", default=None
    )
    encoding: str = param("Of a text file, such as cp1252 or utf-16.", default="utf-8")
    sheet: str | None = param("The sheet of a workbook that has several tables.", default=None)

    def validate(self) -> None:
        super().validate()
        mark = self.delimiter
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n\0'):
            raise InputError(r'Give one ASCII character, such as ";" or "\t".', ("delimiter",))
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except (LookupError, ValueError):
            cure = "Give one such as utf-8, cp1252 or utf-16."
            raise InputError(f"Unknown encoding '{self.encoding}'. {cure}", ("encoding",)) from None


class ColumnOptions(Declared):
    """What a table's columns mean."""

    label: str | None = param("The column of classes.", default=None)
    target: str | None = param("The column of numbers to predict, if not classes.", default=None)
    target_error: str | None = param("The column of the target's errors.", default=None)
    weight: str | None = param("The column of each example's weight in training.", default=None)
    columns: Columns = param(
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
    flags: float | list[float] | dict[str, float | list[float]] = param(
        "Numbers that stand for a missing cell: for all features, or by feature.", default=[]
    )
    missing: Missing = param(
        "Refuse missing values, drop their rows, or keep them for `denoise`.", default="refuse"
    )

    def flags_of(self, name: str) -> list[float]:
        """The flags for all columns, or those listed for this one."""
        if not isinstance(self.flags, dict):
            return as_list(self.flags)
        own = [flags for key, flags in self.flags.items() if folded(key) == folded(name)]
        return [flag for flags in own for flag in as_list(flags)]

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
        if not {*texts, answer}.isdisjoint(map(folded, self.extras)):
            raise InputError("These cannot be the label or name examples.", ("extras",))
        for role, pattern in self.columns.by_role().items():
            if pattern.count("{}") != 1:
                raise InputError(
                    f"'{pattern}' must have \"{{}}\" once, for the feature's name, as in"
                    ' "{}_se". To name single columns, use `features`.',
                    ("columns", role),
                )
