"""The two ways in: a labelled file, and a DataFrame."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hedgerow.data.dataset import Dataset
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.plugin.declared import param
from hedgerow.plugin.validation import as_list, build
from hedgerow.tables.matching import match_layout
from hedgerow.tables.names import counted, listed
from hedgerow.tables.options import ColumnOptions, FileOptions

if TYPE_CHECKING:
    from hedgerow.tables.rows import Rows


class TableReader(FileOptions, ColumnOptions):
    """The options of the `table` source. `read` gives the labelled examples that they describe."""

    path: Path = param("Delimited text (also .gz, .bz2, .xz or .zip), a workbook, or Parquet.")
    label: str = param("The column of classes.")
    classes: list[str | bool] = param("The classes to use; other rows are left out.", default=[])
    positive: str | bool | None = param(
        "Of two classes, the one with positive scores. Default: the last when sorted.", default=None
    )
    threshold: float | None = param(
        "Splits a numeric label into two classes. Values above it are positive.", default=None
    )

    def validate(self) -> None:
        super().validate()
        if self.threshold is not None and (self.classes or self.positive is not None):
            problem = "It makes the classes, so remove `classes` and `positive`."
            raise InputError(problem, ("threshold",))

    def read(self) -> Dataset:
        return build(type(self), self)._read()

    def _read(self) -> Dataset:
        from hedgerow.tables import labels, leaks
        from hedgerow.tables.formats import open_table
        from hedgerow.tables.missing import settle_missing
        from hedgerow.tables.rows import Rows

        table = open_table(self.path, self, [self.label])
        layout = match_layout(table, self)
        label, group = table.spelling(self.label), self.group and table.spelling(self.group)
        numbers = [] if self.threshold is None else [label]
        rows = Rows.read(table, layout, [label, *filter(None, [group])], numbers)
        leaks.refuse_ids(rows, self)

        notes, positive = [*table.notes, *self._unused(rows)], self.positive
        if self.threshold is None:
            notes += labels.choose_classes(rows, label, self.classes)
        else:
            flags = [] if isinstance(self.flags, dict) else as_list(self.flags)
            positive = labels.apply_threshold(rows, label, self.threshold, flags)
        notes += settle_missing(rows, self.missing)
        leaks.warn_of_leaks(rows, label, group)

        names = rows.per_example(label)
        return Dataset(
            rows.data(),
            labels.typed(names),
            groups=rows.per_example(group).astype(str) if group else None,
            classes=None if positive is None else labels.positive_last(names, positive),
            layout=layout,
            notes=notes,
        )

    def _unused(self, rows: "Rows") -> list[str]:
        """A note of the columns that nothing was said about."""
        table = rows.table
        patterns = self.columns.by_role().values()
        excluded = [p.replace("{}", name) for name in self.exclude for p in ["{}", *patterns]]
        said = [*rows.layout.columns(), *rows.columns, *excluded, *filter(None, [self.id])]
        used = {j for name in said for j in table.index.positions(name)}
        unused = [name or f"number {j + 1}" for j, name in enumerate(table.names) if j not in used]
        return [f"{counted(len(unused), 'column')} not used: {listed(unused)}."] if unused else []


def data_from_frame(frame: Any, options: Mapping[str, Any]) -> UncertainData:
    from hedgerow.tables.formats import frame_table
    from hedgerow.tables.leaks import refuse_ids
    from hedgerow.tables.missing import settle_missing
    from hedgerow.tables.rows import Rows

    meaning, table = build(ColumnOptions, options), frame_table(frame)
    if meaning.missing == "drop":
        problem = "The labels would no longer match the rows. Use `frame.dropna()` first."
        raise InputError(problem, ("missing",))
    rows = Rows.read(table, match_layout(table, meaning))
    refuse_ids(rows, meaning)
    settle_missing(rows, meaning.missing, can_drop=False)
    data = rows.data()
    data.layout = rows.layout
    return data
