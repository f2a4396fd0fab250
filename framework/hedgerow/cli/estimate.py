"""`hedgerow estimate`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from hedgerow.cli import options
from hedgerow.cli.plugins import plugin_option
from hedgerow.cli.run import interruptible


@click.command("estimate")
@options.model_argument
@options.table_argument
@click.option(
    "--labels",
    type=options.FILE,
    help="The file from `hedgerow sample`, filled in. To say how it was saved: --set"
    " labels.encoding=cp1252.",
)
@click.option("--by", metavar="COLUMN", help="Estimate for each value of this column.")
@click.option(
    "--bins",
    callback=options.numbers,
    metavar="EDGES",
    help="For a number, add the shares of a histogram with these edges, such as 0,0.5,1.",
)
@click.option(
    "--coverage",
    default=0.9,
    type=options.SHARE,
    metavar="SHARE",
    help="How often an interval holds the truth. Default: 0.9.",
)
@click.option(
    "--out", type=options.FILE, help="Write this .csv or .parquet file, in place of stdout."
)
@options.jobs_option
@options.scheduler_option
@options.force_option
@plugin_option
@options.reading_option
def command(
    model: Path,
    table: Path,
    labels: Path | None,
    by: str | None,
    bins: list[float] | None,
    coverage: float,
    out: Path | None,
    jobs: int,
    scheduler: str | None,
    force: bool,
    assignments: Sequence[str],
) -> None:
    """Estimate a whole table's class shares, or its mean, with intervals.

    A terminal gets a table to read, and a pipe gets CSV. A table that is unlike the training table
    needs --labels for its intervals.
    """
    from hedgerow.files import require_replaceable
    from hedgerow.predicting.estimate import estimate_table, estimates_text, is_estimates
    from hedgerow.predicting.jobs import Count
    from hedgerow.predicting.sinks import opened_sink
    from hedgerow.workers import Workers

    with interruptible(options.STOPPED):
        fitted, new = options.opened(model, table, assignments)
        if out:
            new.require_outside(out)
            require_replaceable(out, filter(None, [model, table, labels]), is_estimates, force)
        with opened_sink(out) as sink:
            job = Count(model=fitted, by=by, bins=bins)
            found = estimate_table(new, job, labels, coverage, Workers(jobs, scheduler), out)
            frame = found.estimates if found.by_group is None else found.by_group
            options.say([str(found)])
            if out or not sys.stdout.isatty():
                sink.write(frame)
            if out or sys.stdout.isatty():
                click.echo(estimates_text(frame))
    options.say([*sink.notes(), *([f"Wrote {out}."] if out else [])])
