"""A table and its options -> `Rows`, and the `Layout` by which later tables are read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from hedgerow.tables import leaks, pairings
from hedgerow.tables.cells import read_cells
from hedgerow.tables.features import InlineErrorsError
from hedgerow.tables.layout import Range
from hedgerow.tables.matching import match_layout
from hedgerow.tables.options import ColumnOptions
from hedgerow.tables.pivot import pivoted, plan_pivot
from hedgerow.tables.rows import Rows
from hedgerow.tables.sentinels import Watch, warn_of_sentinels
from hedgerow.tables.table import Table


class FirstReading:
    """Reads a training table, and says what in it may have been misread.

    Attributes
    ----------
    table : the table, after any pivot.
    notes : what the user should know about the reading.
    """

    def __init__(self, table: Table, options: ColumnOptions, split: str | None = None) -> None:
        self.options, self.pivot = options, plan_pivot(table, options)
        self.table = pivoted(table, self.pivot)
        self.split = split and self.table.spelling(split)
        self.layout = match_layout(self.table, options, self.split)
        self.notes = list(self.table.notes)

    def rows(
        self,
        texts: Sequence[str] = (),
        numbers: Mapping[str, Collection[float | str]] | None = None,
    ) -> Rows:
        """The rows, with these further columns: see `Rows.read`."""
        try:
            rows = Rows.read(self.table, self.layout, watch := Watch(), texts, numbers)
        except InlineErrorsError:  # Looked for only now, so that other tables are read once.
            self.layout = match_layout(self.table, self.options, self.split, self._inline())
            rows = Rows.read(self.table, self.layout, watch := Watch(), texts, numbers)
        leaks.refuse_ids(rows, self.options)
        pairings.warn_of_pairings(rows, self.options)
        self.layout = rows.layout = replace(self.layout, pivot=self.pivot, usual=self._judge(watch))
        return rows

    def rows_like_those(
        self,
        table: Table,
        texts: Sequence[str] = (),
        numbers: Mapping[str, Collection[float | str]] | None = None,
    ) -> Rows:
        """The rows of a second table."""
        watch = Watch(self.layout.usual)
        rows = Rows.read(pivoted(table, self.pivot), self.layout, watch, texts, numbers)
        self._judge(watch)
        return rows

    def _inline(self) -> set[str]:
        columns = [feature.mean for feature in self.layout.features if feature.mean]
        batches = read_cells(self.table, [], columns)
        return {name for cells in batches for name in columns if cells.has_errors(name)}

    def _judge(self, watch: Watch) -> dict[str, Range]:
        """Warn of sentinels, and return the usual range of the features' columns."""
        (sentinels, ranges), owners = watch.judged(), self.layout.owners()
        answer = self.options.target or self.options.label
        others = filter(None, [answer, self.options.target_error])
        flagged = owners | {self.table.spelling(name): answer or "" for name in others}
        self.notes += warn_of_sentinels(sentinels, flagged, "set `flags: {}`")
        return {column: usual for column, usual in ranges.items() if column in owners}
