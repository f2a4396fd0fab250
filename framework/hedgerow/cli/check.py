"""`hedgerow check`."""

from collections.abc import Sequence
from pathlib import Path

import click

config_argument = click.argument("config", type=click.Path(dir_okay=False, path_type=Path))
set_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a key of the config, such as models.svm.C=10. May be repeated.",
)


@click.command("check")
@config_argument
@set_option
def command(config: Path, assignments: Sequence[str]) -> None:
    """Validate a config and its data, and count the fits."""
    from hedgerow.running import checked_plan

    checked_plan(config, assignments)
    click.echo(f"{config} is ready to run.")
