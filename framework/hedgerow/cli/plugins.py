"""`hedgerow plugins`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hedgerow.errors import InputError, suggest

if TYPE_CHECKING:
    from hedgerow.plugin.registry import Entry


def _load(ctx: click.Context, option: click.Parameter, files: Sequence[Path]) -> None:
    if files:
        from hedgerow.plugin.registry import default_registry

        default_registry().add_files(files)


plugin_option = click.option(
    "--plugin",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_load,
    expose_value=False,
    help="A Python file of plugins to load. May be repeated.",
)


@click.command("plugins")
@click.argument("name", required=False)
@plugin_option
def command(name: str | None) -> None:
    """List the plugins, or show the parameters of one."""
    from hedgerow.plugin.registry import default_registry

    entries = sorted(default_registry().entries(), key=lambda entry: entry.plugin.name)
    named = [entry for entry in entries if entry.plugin.name == name]
    if name is None:
        _list(entries)
    elif not named:
        cure = suggest(name, (entry.plugin.name for entry in entries))
        raise InputError(f"There is no plugin named '{name}'. {cure}")
    for entry in named:
        _show(entry)


def _list(entries: Sequence["Entry"]) -> None:
    from hedgerow.config.kinds import KINDS
    from hedgerow.config.reference import CONFIG_KEYS, heading, summary

    for key, kind in KINDS.items():
        click.secho(f"{heading(kind)}, under `{CONFIG_KEYS[key]}`", bold=True)
        own = [entry for entry in entries if entry.plugin.kind == key]
        _columns((e.plugin.name, str(e.origin), summary(e.plugin)) for e in own)
    click.echo("`hedgerow plugins NAME` shows a plugin's parameters.")


def _show(entry: "Entry") -> None:
    from hedgerow.config.reference import documentation, parameters
    from hedgerow.data.uncertain import KNOWLEDGE

    plugin = entry.plugin
    click.secho(f"{plugin.name}: {plugin.noun} from {entry.origin}\n", bold=True)
    needs = [f"Needs {KNOWLEDGE[need]}." for need in plugin.needs]
    for paragraph in filter(None, [documentation(plugin), *needs]):
        click.echo(f"{paragraph}\n")
    if rows := list(parameters(plugin)):
        _columns([("Parameter", "Values", "Default", "Meaning"), *rows])
    else:
        click.echo("It has no parameters.\n")


def _columns(rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns; the last takes the width that is left."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for row in rows:
        table.add_row(*map(Text, row))
    for column in table.columns:
        column.overflow = "fold"
        column.max_width = None if column is table.columns[-1] else 26
    console = Console()
    for line in console.render_lines(table, pad=False):
        click.echo("".join(segment.text for segment in line).rstrip())
    click.echo()
