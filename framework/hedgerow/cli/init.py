"""`hedgerow init`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from hedgerow.cli.options import force_option, table_settings
from hedgerow.files import require_replaceable, write_atomically, writing


@click.command("init")
@click.argument("table", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--label", metavar="COLUMN", help="The table's column of classes.")
@click.option("--target", metavar="COLUMN", help="In place of --label, a column of numbers.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write, with the table's path relative to it. Default: stdout.",
)
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="An option of the table source, such as threshold=2.2. May be repeated.",
)
@force_option
def command(
    table: Path | None,
    label: str | None,
    target: str | None,
    out: Path | None,
    assignments: Sequence[str],
    force: bool,
) -> None:
    """Write a commented config for a table, or an example one.

    For example: hedgerow init TABLE --label COLUMN --out NAME.yaml
    """
    answers = {key: name for key, name in [("label", label), ("target", target)] if name}
    uncertain = not answers and any(a.startswith("label_probabilities") for a in assignments)
    if len(answers) + uncertain != bool(table) or (assignments and not table):
        raise click.UsageError(
            "Give TABLE with either --label COLUMN or --target COLUMN, or nothing for an example."
        )
    from hedgerow.starter.writing import example_config, table_config

    if table is None:
        text = example_config()
    else:
        settings = table_settings(assignments) | answers | {"path": table}
        text, notes = table_config(settings, out and out.parent)
        for note in notes:
            click.echo(note, err=True)
    if out is None:
        click.echo(text.encode(), nl=False)
        return
    inputs = [table] if table else []
    require_replaceable(out, inputs, lambda old: old.read_bytes() == text.encode(), force)
    with writing(out, "Choose another --out."):
        write_atomically(out, text)
    click.echo(f"Wrote {out}. Read it over, then: hedgerow run {shlex.quote(str(out))}", err=True)
