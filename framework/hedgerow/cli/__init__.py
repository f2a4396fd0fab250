"""The `hedgerow` command. Each subcommand is the module of its name, and imports late."""

import errno
import warnings
from functools import cache
from importlib import import_module
from typing import Any

import click

from hedgerow.errors import HedgerowError, InputError
from hedgerow.streams import any_text_printable

_COMMANDS = [
    "init",
    "check",
    "run",
    "ui",
    "predict",
    "sample",
    "estimate",
    "adapt",
    "plugins",
    "schema",
]
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = cmd_name in _COMMANDS
        return import_module(f"hedgerow.cli.{cmd_name}").command if known else None

    def invoke(self, ctx: click.Context) -> Any:
        """Run a subcommand, and turn what it raises or warns on purpose into plain messages."""
        with warnings.catch_warnings(), any_text_printable("utf-8"):
            say_once = cache(lambda text: click.echo(f"Warning: {text}", err=True))
            warnings.showwarning = lambda message, *_, **__: say_once(str(message))
            try:
                return super().invoke(ctx)
            except HedgerowError as error:
                click.echo(f"Error: {error}", err=True)
                ctx.exit(2 if isinstance(error, InputError) else 1)
            except (click.ClickException, click.Abort, click.exceptions.Exit):
                raise
            except (Exception, SystemExit) as error:
                from hedgerow.plugin.blame import blamed

                if bug := blamed(error):
                    raise click.ClickException(str(bug)) from None
                if isinstance(error, OSError) and error.errno in _DISK_FAULTS:
                    place = f"{error.filename}: " if error.filename else ""
                    raise click.ClickException(f"{place}{error.strerror}.") from None
                raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hedgerow")
def main() -> None:
    """Learn from data that comes with error bars, intervals or replicates."""
