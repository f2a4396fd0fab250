"""Drawing the rows of a table to label, into a file for a spreadsheet."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hedgerow.errors import InputError
from hedgerow.files import require_replaceable
from hedgerow.models.model import Model
from hedgerow.predicting import tickets
from hedgerow.predicting.jobs import Doubt
from hedgerow.predicting.labels import own_column, read_cells, truth_column
from hedgerow.predicting.scan import scan
from hedgerow.predicting.sinks import opened_sink
from hedgerow.predicting.table import NewTable
from hedgerow.shift.sampling import draw_sample
from hedgerow.tables.names import NameIndex
from hedgerow.workers import Workers


def sample_table(
    table: NewTable,
    model: Model,
    size: int,
    seed: int,
    out: Path | None,
    workers: Workers,
    *,
    inputs: Sequence[Path] = (),
    force: bool = False,
) -> list[str]:
    """Write the rows that `Model.sample` would draw, and return notes for the user."""
    if out:
        if out.suffix.lower() != ".csv":
            raise InputError(f"--out: The sample is written as CSV. End {out} in .csv.")
        require_replaceable(out, [*inputs, table.path], partial(is_unlabelled, table), force)
    doubts: list[Any] = []
    summary = scan(table, Doubt(model=model), workers, lambda f: doubts.append(f["doubt"]), out)
    drawn = draw_sample(np.concatenate(doubts), size, seed)
    issued = tickets.issue(drawn["row"].tolist(), drawn["chance"].tolist(), summary.rows)
    with opened_sink(out) as sink:
        sink.write(_to_label(table, table.records(drawn["row"].to_numpy(), table.sizes()), issued))
    return summary.notes


def _to_label(table: NewTable, records: Any, issued: Sequence[tickets.Ticket]) -> Any:
    """The records, after their row, their chance and an empty cell for the truth."""
    truth, names = truth_column(table.layout), NameIndex(records)
    replaced = [*names.positions(truth), *names.positions(tickets.COLUMN)]
    frame = records.drop(columns=records.columns[replaced])
    by_row = {ticket.row: ticket for ticket in issued}
    own = [by_row[row] for row in frame.index]
    first = {
        own_column("row", frame): [ticket.row for ticket in own],
        own_column("chance", frame): [ticket.chance for ticket in own],
        truth: "",
    }
    last = {tickets.COLUMN: list(map(str, own))}
    return frame.assign(**first, **last)[[*first, *frame, *last]].reset_index(drop=True)


def is_unlabelled(table: NewTable, path: Path) -> bool:
    """Whether a file is a sample to which nobody has added a label or a column."""
    cells, truth = read_cells(path, table.layout, {}), truth_column(table.layout)
    if list(cells.columns[2:3]) != [truth] or cells.columns[-1] != tickets.COLUMN:
        return False
    known = table.records(np.array([0]), [1] * len(table.files)).columns
    return set(cells.columns[3:-1]) <= set(known) and not "".join(cells[truth])
