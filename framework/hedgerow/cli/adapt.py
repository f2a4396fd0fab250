"""`hedgerow adapt`."""

from collections.abc import Sequence
from pathlib import Path

import click

from hedgerow.cli import options
from hedgerow.cli.plugins import plugin_option


@click.command("adapt")
@options.model_argument
@click.argument("labels", type=options.FILE)
@click.option("--out", type=options.FILE, required=True, help="The model file to write.")
@options.force_option
@plugin_option
@options.reading_option
def command(model: Path, labels: Path, out: Path, force: bool, assignments: Sequence[str]) -> None:
    """Correct a model with labelled rows of a new table, and save the result.

    LABELS is the file from `hedgerow sample`, filled in, or any table with the model's columns and
    its target.
    """
    from hedgerow.files import require_replaceable, writing
    from hedgerow.models.model import Model
    from hedgerow.predicting.adapt import adapt_to_file, is_adapted

    require_replaceable(out, [model, labels], is_adapted, force)
    adapted, count = adapt_to_file(Model.load(model), labels, options.table_settings(assignments))
    with writing(out):
        adapted.save(out)
    options.say([f"Wrote {out}, corrected by {count:,} labelled rows."])
