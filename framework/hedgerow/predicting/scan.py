"""One pass of a model over a table, on any workers: a file by blocks, a folder by files."""

import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from hedgerow.errors import DataWarning
from hedgerow.predicting.checkpoints import Checkpoints, job_key
from hedgerow.predicting.jobs import Job, Summary
from hedgerow.predicting.sinks import opened_sink
from hedgerow.predicting.table import NewTable
from hedgerow.progress_bars import progress_bar
from hedgerow.tables import listed
from hedgerow.workers import Workers

Write = Callable[[Any], object]


def scan(
    table: NewTable, job: Job, workers: Workers, write: Write | None = None, out: Path | None = None
) -> Summary:
    """Do the job on every block, `write` its frames in the table's order, and sum the rest.

    A folder's finished files are kept in a hidden folder until the end: beside the `out` that the
    frames are for, or else in the working folder.
    """
    if not table.is_folder:
        return _scan_file(table, job, workers, write)
    kept = (
        out.with_name(f".{out.name}.parts") if out else Path(f".{job_key(table, job)[:16]}.parts")
    )
    with _removed_after(kept):
        summary = scan_folder(table, job, workers, kept, writes=bool(write))
        if write:
            for file in table.files:
                _copy(kept / table.name_of(file), write)
    return summary


def scan_folder(
    table: NewTable, job: Job, workers: Workers, out: Path, writes: bool = True
) -> Summary:
    """Do the job on each file that `out` lacks the result of, into a file of the same name."""
    checkpoints = Checkpoints.of(out, table, job)
    summaries = checkpoints.resume()
    reused, pending = len(summaries), [file for file in table.files if file not in summaries]
    work = partial(_do_file, table, job, checkpoints, writes)
    with (
        progress_bar(f"{job.activity}, by file") as update,
        closing(workers.run(lambda: work, pending, job.plugins)) as finished,
    ):
        for position, summary in finished:
            summaries[pending[position]] = summary
            update(len(summaries), len(table.files))
    total = Summary.of_files({table.name_of(file): summaries[file] for file in table.files})
    if others := listed(path.name for path in checkpoints.strangers()):
        total.warnings.append(f"{out} also has {others}, which this job did not write.")
    if reused:
        total.notes.insert(0, f"Reused {reused:,} of {len(table.files):,} files, finished earlier.")
    return _with_warnings_issued(total)


def _scan_file(table: NewTable, job: Job, workers: Workers, write: Write | None) -> Summary:
    total, size = Summary(), table.known_size(table.path)
    blocks = table.blocks(table.path, job.model.can_predict, job.by)
    with (
        progress_bar(f"{job.activity}, by row") as update,
        closing(workers.run(lambda: job.on_block, blocks, job.plugins)) as finished,
    ):
        for frame, summary in _in_order(finished):
            if write:
                write(frame)
            total += summary
            update(total.rows, size)
    return _with_warnings_issued(total)


def _do_file(
    table: NewTable, job: Job, checkpoints: Checkpoints, writes: bool, file: Path
) -> Summary:
    """Runs on a worker, which records the file as finished, so that a kill loses no other."""
    total, version = Summary(), checkpoints.version_of(file)
    with (
        total.collecting_warnings(),
        opened_sink(checkpoints.part_of(file)) if writes else nullcontext() as sink,
    ):
        for block in table.blocks(file, job.model.can_predict, job.by):
            frame, summary = job.on_block(block)
            if sink and table.drops_rows:  # Rows are then known by their place in a file.
                frame.insert(0, "file", table.name_of(file), allow_duplicates=True)
            if sink:
                sink.write(frame)
            total += summary
    checkpoints.record(file, version, total)
    return total


def _copy(part: Path, write: Write) -> None:
    with pq.ParquetFile(part) as file:
        for group in range(file.num_row_groups):
            write(file.read_row_group(group).to_pandas())


def _in_order(finished: Iterator[tuple[int, Any]]) -> Iterator[Any]:
    early, following = {}, 0
    for position, result in finished:
        early[position] = result
        while following in early:
            yield early.pop(following)
            following += 1


def _with_warnings_issued(summary: Summary) -> Summary:
    for message in dict.fromkeys(summary.warnings):
        warnings.warn(message, DataWarning, stacklevel=1)
    return summary


@contextmanager
def _removed_after(folder: Path) -> Iterator[None]:
    """The folder goes when the block succeeds, or if nothing in it is finished."""
    try:
        yield
    except BaseException:
        with suppress(OSError):
            if not any(path.is_file() for path in folder.rglob("*")):
                shutil.rmtree(folder)
        raise
    shutil.rmtree(folder, ignore_errors=True)
