"""`hedgerow predict`."""

from collections.abc import Sequence
from pathlib import Path

import click

from hedgerow.cli.init import table_settings
from hedgerow.cli.plugins import plugin_option
from hedgerow.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("predict")
@click.argument("model", type=_FILE)
@click.argument("table", type=_FILE)
@click.option(
    "--uncertainty",
    metavar="SPEC",
    help="The sets that guarantees are over, such as '{name: gaussian, confidence: 0.99}'."
    " Default: the data's own.",
)
@plugin_option
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="How to read the table: header, delimiter, decimal, encoding, sheet, or missing=drop.",
)
def command(model: Path, table: Path, uncertainty: str | None, assignments: Sequence[str]) -> None:
    """Label the examples in a table, and say how far to trust each, as CSV on stdout.

    MODEL is a file from a run's `models` folder. TABLE has the columns that it was trained on, in
    any order.
    """
    from hedgerow.config.reading import parse_value
    from hedgerow.files import csv_text
    from hedgerow.interfaces.uncertainty import UncertaintyModel
    from hedgerow.models.explain import with_ids
    from hedgerow.models.layouts import layout_of
    from hedgerow.models.model import Model
    from hedgerow.plugin.validation import build
    from hedgerow.tables.unlabelled import read_unlabelled

    try:
        sets = None if uncertainty is None else build(UncertaintyModel, parse_value(uncertainty))
    except InputError as error:
        raise InputError(f"--uncertainty: {error}") from None
    fitted, settings = Model.load(model), table_settings(assignments)
    new = read_unlabelled(table, layout_of(fitted.inputs), settings, fitted.can_predict)
    frame = with_ids(fitted.explain(new.data, sets), new.ids)
    for note in new.notes:
        click.echo(note, err=True)
    click.echo(csv_text(frame).encode(), nl=False)
