"""`hedgerow predict`."""

from collections.abc import Sequence
from pathlib import Path

import click

from hedgerow.cli.options import (
    FILE,
    SHARE,
    force_option,
    model_argument,
    parsed,
    reading_option,
    table_argument,
    table_settings,
)
from hedgerow.cli.plugins import plugin_option
from hedgerow.files import require_replaceable


@click.command("predict")
@model_argument
@table_argument
@click.option("--out", type=FILE, help="Write this .csv or .parquet file, in place of stdout.")
@click.option(
    "--coverage",
    type=SHARE,
    metavar="SHARE",
    help="Add `label_set`, which holds the true class this often, such as 0.9. For a number, set"
    " how often it is between `lower` and `upper`.",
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
    "--verbatim",
    is_flag=True,
    help="In CSV, put no apostrophe before text that a spreadsheet would take for a formula.",
)
@force_option
@plugin_option
@reading_option
def command(
    model: Path,
    table: Path,
    out: Path | None,
    coverage: float | None,
    priors: str | None,
    uncertainty: str | None,
    verbatim: bool,
    force: bool,
    assignments: Sequence[str],
) -> None:
    """Predict each example in a table, and say how far to trust it, as CSV on stdout.

    MODEL is a file from a run's `models` folder. TABLE has the columns that it was trained on, in
    any order.
    """
    from hedgerow.interfaces.uncertainty import UncertaintyModel
    from hedgerow.models.model import Model
    from hedgerow.predicting.table import is_predictions, predict_table

    if out:
        require_replaceable(out, [model, table], is_predictions, force)
    options = {
        "uncertainty": parsed("uncertainty", uncertainty, UncertaintyModel),
        "priors": parsed("priors", priors),
        "coverage": coverage,
    }
    settings = table_settings(assignments)
    for note in predict_table(Model.load(model), table, out, settings, options, verbatim):
        click.echo(note, err=True)
