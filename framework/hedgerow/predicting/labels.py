"""A sample's file as it comes back with its labels, perhaps sorted and saved by a spreadsheet."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.errors import DataWarning, InputError
from hedgerow.files import undefused
from hedgerow.predicting import spreadsheets, tickets
from hedgerow.predicting.table import NewTable
from hedgerow.tables import Layout, read_labelled, read_records
from hedgerow.tables.names import NameIndex

#: So many of a row's numbers are enough to know it by.
_COMPARED_COLUMNS = 20
_FILE_KEYS = ("format", "header", "delimiter", "decimal", "encoding", "sheet")


def truth_column(layout: Layout) -> str:
    """A model that was fitted on arrays knows no name for its target."""
    return layout.answer or "truth"


def own_column(name: str, others: Any) -> str:
    """What a sample's `row` or `chance` is called. The table may have a column of that name."""
    return f"sample_{name}" if name in NameIndex(others) else name


@dataclass(frozen=True, eq=False)
class LabelsFile:
    """The labelled examples, in the order of their first lines.

    Attributes
    ----------
    cells : the file's cells as text, indexed by `row`.
    labels : `row`, `chance`, `truth` and `limit`, as `Model.estimate` takes them.
    tickets : one for each line; none in a file that `hedgerow sample` did not write.
    """

    path: Path
    cells: Any
    labels: Any
    tickets: list[tickets.Ticket]

    @classmethod
    def read(
        cls, path: Path, layout: Layout, classes: NDArray[Any] | None, settings: Mapping[str, Any]
    ) -> Self:
        cells = read_cells(path, layout, settings)
        row, chance = (_own_cells(path, cells, name) for name in ("row", "chance"))
        with _naming(path):
            rows, chances = _numbers(row), _numbers(chance)
            issued = [tickets.Ticket.parse(text) for text in _column(cells, tickets.COLUMN, [])]
            for ticket, own_row, own_chance in zip(issued, rows, chance, strict=False):
                _require_unchanged(ticket, own_row, own_chance)
            if not (layout.replicates or layout.pivot) and (twice := rows.duplicated()).any():
                raise InputError(f"It has the row {row[twice].iloc[0]} twice. Keep one.")
        chances = [ticket.chance for ticket in issued] or chances
        labels = pd.DataFrame({"row": rows.astype(int), "chance": chances}).drop_duplicates("row")
        column = truth_column(layout)
        if column not in NameIndex(cells) and "truth" in cells:
            column = "truth"
        labels["truth"], labels["limit"] = _truth(path, layout, settings, classes, row.name, column)
        return cls(path, cells.set_axis(rows.astype(int)), labels, issued)

    def matched(self, table: NewTable) -> Any:
        """The table's own records of these rows, which no spreadsheet has rounded."""
        sizes, rows = table.sizes(), self.labels["row"].to_numpy()
        with _naming(self.path):
            if self.tickets:
                tickets.require_whole_sample(self.tickets, sum(sizes))
            if outside := [row for row in rows if not 0 <= row < sum(sizes)]:
                raise InputError(
                    f"It has the row {outside[0]}, and those of {table.path} are 0 to"
                    f" {sum(sizes) - 1}. Give the table that was sampled."
                )
        records = table.records(rows, sizes).loc[rows]
        with _naming(self.path):
            self._require_same_cells(records, table)
        return records

    def _require_same_cells(self, records: Any, table: NewTable) -> None:
        layout = table.layout
        numbers = [name for name, kind in layout.columns().items() if kind == "number"]
        tests = {layout.key: spreadsheets.is_same_id} if layout.key else {}
        tests |= dict.fromkeys(numbers[:_COMPARED_COLUMNS], spreadsheets.is_same_value)
        for name, is_same in tests.items():
            saved, originals = _column(self.cells, name, None), _column(records, name, None)
            if saved is None or originals is None:
                continue
            by_row = originals.groupby(level=0).agg(list)
            for row, cell in saved.items():
                if not any(is_same(cell, original) for original in by_row[row]):
                    raise InputError(
                        f"Its row {row} is not that row of {table.path}: '{name}' is '{cell}' here"
                        f" and '{by_row[row][0]}' there. Give the table that was sampled, in the"
                        " same order, and change nothing in the sample but the labels."
                    )


def read_cells(path: Path, layout: Layout, settings: Mapping[str, Any]) -> Any:
    """Every cell of a sample's file, as the text that the table had."""
    in_header = dict.fromkeys(["row", "chance", "sample_row", *layout.columns()])
    cells = read_records(path, Layout.standard(list(in_header), [], []), _of_file(settings))
    return cells.map(undefused).rename(columns=undefused).reset_index(drop=True)


def _truth(
    path: Path, layout: Layout, settings: Mapping[str, Any], classes: Any, row: str, column: str
) -> tuple[Any, Any]:
    """Each example's truth and limit, which are read as the training table's were."""
    rows_alone = Layout.standard([row], ["replicates"], [])
    alone = replace(rows_alone, replicates=row, label=layout.label, target=layout.target)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*single replicate", DataWarning)
        known = None if classes is None else list(classes)
        read = read_labelled(path, alone, _of_file(settings), known, column)
    return read.truth, 0 if read.limits is None else read.limits


def _of_file(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that say how a file was saved, without those about its features."""
    return {key: value for key, value in settings.items() if key in _FILE_KEYS}


def _column(cells: Any, name: str, default: Any) -> Any:
    positions = NameIndex(cells).positions(name)
    return cells.iloc[:, positions[0]] if positions else default


def _own_cells(path: Path, cells: Any, name: str) -> Any:
    if (found := _column(cells, f"sample_{name}", _column(cells, name, None))) is None:
        raise InputError(
            f"{path} has no column '{name}'. Label the file that `hedgerow sample` writes, and keep"
            " its columns: only rows drawn with a known chance can stand for the table."
        )
    return found


def _numbers(cells: Any) -> Any:
    numbers = cells.map(lambda cell: next(map(float, spreadsheets.numbers_in(cell)), np.nan))
    if numbers.isna().any():
        raise InputError(
            f"A row's '{cells.name}' is '{cells[numbers.isna()].iloc[0]}', where the sample had a"
            " number. Restore it. If you added that row, remove it: it would bias the estimates."
        )
    return numbers


def _require_unchanged(ticket: tickets.Ticket, row: float, chance: str) -> None:
    if row != ticket.row or not spreadsheets.is_same_value(chance, repr(ticket.chance)):
        raise InputError(
            f"Its row {row:.0f} with the chance {chance} was sampled as the row {ticket.row} with"
            f" the chance {ticket.chance:.3g}. Change nothing in the sample but the labels, and"
            " sort all of its columns together."
        )


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot use the labels in {path}. {error}") from None
