"""`hedgerow sample`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from hedgerow.cli import options
from hedgerow.cli.plugins import plugin_option
from hedgerow.cli.run import interruptible


@click.command("sample")
@options.model_argument
@options.table_argument
@click.option(
    "--size", default=100, type=click.IntRange(1), metavar="N", help="How many rows. Default: 100."
)
@click.option("--out", type=options.FILE, help="Write this .csv file, in place of stdout.")
@click.option(
    "--seed", default=0, type=click.IntRange(0), metavar="N", help="Fixes the draw. Default: 0."
)
@options.jobs_option
@options.scheduler_option
@options.force_option
@plugin_option
@options.reading_option
def command(
    model: Path,
    table: Path,
    size: int,
    out: Path | None,
    seed: int,
    jobs: int,
    scheduler: str | None,
    force: bool,
    assignments: Sequence[str],
) -> None:
    """Draw the rows of a table to label, for `estimate` and `adapt`.

    Any row can be drawn, and those that the model doubts are likelier.
    """
    from hedgerow.predicting.labels import truth_column
    from hedgerow.predicting.sample import sample_table
    from hedgerow.workers import Workers

    with interruptible(options.STOPPED):
        fitted, new = options.opened(model, table, assignments)
        workers = Workers(jobs, scheduler)
        options.say(
            sample_table(new, fitted, size, seed, out, workers, inputs=[model], force=force)
        )
    if out:
        reading = [word for assignment in assignments for word in ("--set", assignment)]
        then = shlex.join(
            map(str, ["hedgerow", "estimate", model, table, *reading, "--labels", out])
        )
        options.say([f"Wrote {out}. Fill in its column '{truth_column(new.layout)}', then: {then}"])
