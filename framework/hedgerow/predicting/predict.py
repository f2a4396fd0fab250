"""Predicting each example in a table, into a file, a folder or stdout."""

import re
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from hedgerow.files import require_replaceable
from hedgerow.models.model import Model
from hedgerow.predicting.jobs import Job, Summary
from hedgerow.predicting.scan import scan, scan_folder
from hedgerow.predicting.sinks import names_a_file, opened_sink
from hedgerow.predicting.table import NewTable
from hedgerow.workers import Workers

#: The columns that may follow `label` or `value`, with one model or option or another.
_FURTHER_COLUMNS = re.compile(
    "(score|value)_(min|max)|score|holds|flip_risk|risk_kind|certified_radius|certificate"
    r"|probability|p_.*|label_set|lower|upper|median|mode|q_?[\d.e-]+|reach|unusual|warning"
    "|remeasure(_gain)?"
)
_TRIAL_ROWS = 8
_CANNOT_COMPARE = (
    "This model cannot say how the table compares with its training table: it is from an earlier"
    " release, or had too few rows. Train it again."
)


def predict_table(
    table: NewTable,
    job: Job,
    out: Path | None,
    workers: Workers,
    *,
    inputs: Sequence[Path] = (),
    verbatim: bool = False,
    force: bool = False,
) -> Summary:
    """Write the job's frames. `inputs` are the files, beside the table's, that must not be lost."""
    columns = cache(partial(_trial_columns, table, job))

    def is_own(path: Path) -> bool:
        return _is_predictions(path, ()) or _is_predictions(path, columns())

    guard = partial(require_replaceable, inputs=[*inputs, table.path], is_own=is_own, force=force)
    if out and table.is_folder:
        table.require_outside(out)
        if not names_a_file(out):
            columns()  # A job that cannot work stops here, and leaves the earlier results alone.
            for file in table.files:
                guard(out / table.name_of(file))
            return scan_folder(table, job, workers, out)
    if out:
        guard(out)
    with opened_sink(out, verbatim) as sink:
        summary = scan(table, job, workers, sink.write, out)
    summary.notes += sink.notes()
    return summary


def comparison_notes(model: Model, summary: Summary) -> list[str]:
    """How the predicted table compares with the training table."""
    notes = [str(model.compare(summary.tally)) if summary.tally else _CANNOT_COMPARE]
    if (count := summary.unusual) is not None:
        rows = f"{count:,} of {summary.rows:,} rows ({count / summary.rows:.1%})"
        notes.append(f"{rows} {'is' if count == 1 else 'are'} unusual. About 1% is normal.")
    return notes


def written_columns(path: Path) -> list[str]:
    """Those of a file that a sink could have written."""
    is_csv = path.suffix.lower() == ".csv"
    return list(pd.read_csv(path, nrows=0) if is_csv else pq.read_schema(path).names)


def _trial_columns(table: NewTable, job: Job) -> list[str]:
    """The columns of the job's frames, which a plugin may add to."""
    with closing(table.blocks(table.files[0], job.model.can_predict, job.by)) as blocks:
        block, groups = next(blocks)
    first = block._replace(data=block.data[:_TRIAL_ROWS], ids=None)
    return list(job.on_block((first, None if groups is None else groups[:_TRIAL_ROWS]))[0])


def _is_predictions(path: Path, further: Collection[str]) -> bool:
    """Whether a file has only a table of predictions: no column that a user has added."""
    names = written_columns(path)
    names = names[1:] if names[:1] == ["file"] else names
    return any(
        names[start] in ("label", "value")
        and all(name in further or _FURTHER_COLUMNS.fullmatch(name) for name in names[start + 1 :])
        for start in (0, 1)  # After an id, or not.
        if {"unusual", "score_min"} & set(names[start + 1 :])  # Every model gives one of them.
    )
