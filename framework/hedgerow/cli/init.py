"""`hedgerow init`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hedgerow.errors import InputError


@click.command("init")
@click.argument("table", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--label", metavar="COLUMN", help="The table's column of classes.")
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="An option of the table source, such as threshold=2.2. May be repeated.",
)
def command(table: Path | None, label: str | None, assignments: Sequence[str]) -> None:
    """Print a commented config for a table, or an example one.

    Save it with `hedgerow init TABLE --label COLUMN > NAME.yaml`.
    """
    if (table is None) != (label is None) or (assignments and table is None):
        raise click.UsageError("Give TABLE and --label COLUMN together, or nothing for an example.")
    from hedgerow.starter.writing import example_config, table_config

    if table is None:
        text = example_config()
    else:
        text, dataset = table_config(table_settings(assignments) | {"path": table, "label": label})
        for note in dataset.notes:
            click.echo(note, err=True)
    click.echo(text.encode(), nl=False)


def table_settings(assignments: Sequence[str]) -> dict[str, Any]:
    """The options of a table that `--set` gives."""
    from hedgerow.config.overrides import override
    from hedgerow.config.reading import parse_value

    values = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: Write KEY=VALUE, as in encoding=cp1252.")
        values[key.strip()] = text if len(text) == 1 and not text.isalnum() else parse_value(text)
    return dict(override({}, values)[0])
