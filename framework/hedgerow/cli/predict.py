"""`hedgerow predict`."""

from collections.abc import Sequence
from pathlib import Path

import click

from hedgerow.cli import options
from hedgerow.cli.plugins import plugin_option
from hedgerow.cli.run import interruptible


@click.command("predict")
@options.model_argument
@options.table_argument
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Write this .csv or .parquet file, in place of stdout; or, if TABLE is a folder, this"
    " folder.",
)
@click.option(
    "--coverage",
    type=options.SHARE,
    metavar="SHARE",
    help="Add `label_set`, which holds the true class this often, such as 0.9. For a number, set"
    " how often it is between `lower` and `upper`.",
)
@click.option(
    "--quantiles",
    callback=options.numbers,
    metavar="LEVELS",
    help="Add these quantiles of a number, such as 0.16,0.5,0.84.",
)
@click.option(
    "--priors",
    metavar="SHARES",
    help="The classes' shares among the new examples, such as '{star: 0.9, quasar: 0.1}'.",
)
@click.option(
    "--uncertainty",
    metavar="SPEC",
    help="The sets that guarantees are over, such as '{name: gaussian, confidence: 0.99}'."
    " Default: the data's own.",
)
@click.option(
    "--remeasure",
    metavar="ERRORS",
    help="Add the feature that is most worth measuring again, given the error bars that a new"
    " measurement would have, such as '{u: 0.02, g: 0.01}'.",
)
@click.option(
    "--verbatim",
    is_flag=True,
    help="In CSV, put no apostrophe before text that a spreadsheet would take for a formula.",
)
@options.jobs_option
@options.scheduler_option
@options.force_option
@plugin_option
@options.reading_option
def command(
    model: Path,
    table: Path,
    out: Path | None,
    coverage: float | None,
    quantiles: list[float] | None,
    priors: str | None,
    uncertainty: str | None,
    remeasure: str | None,
    verbatim: bool,
    jobs: int,
    scheduler: str | None,
    force: bool,
    assignments: Sequence[str],
) -> None:
    """Predict each example in a table, and say how far to trust it, as CSV on stdout.

    MODEL is a file from a run's `models` folder. TABLE is a file, or a folder of Parquet files,
    with the columns that the model was trained on, in any order.
    """
    from hedgerow.interfaces.uncertainty import UncertaintyModel
    from hedgerow.predicting.jobs import Predict
    from hedgerow.predicting.predict import comparison_notes, predict_table
    from hedgerow.workers import Workers

    explaining = {
        "uncertainty": options.parsed("uncertainty", uncertainty, UncertaintyModel),
        "priors": options.parsed("priors", priors),
        "coverage": coverage,
        "quantiles": quantiles,
    }
    with interruptible(options.STOPPED):
        fitted, new = options.opened(model, table, assignments)
        errors = options.parsed("remeasure", remeasure)
        job = Predict(model=fitted, options=explaining, remeasure=errors)
        summary = predict_table(
            new, job, out, Workers(jobs, scheduler), inputs=[model], verbatim=verbatim, force=force
        )
    options.say([*summary.notes, *comparison_notes(fitted, summary)])
    options.say([f"Wrote {out}."] if out else [])
