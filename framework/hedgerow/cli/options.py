"""The arguments and options that several subcommands share, and their parsing."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hedgerow.errors import InputError

if TYPE_CHECKING:
    from hedgerow.models.model import Model
    from hedgerow.predicting.table import NewTable

STOPPED = "Stopped. A folder's finished files are kept: the same command goes on from them."

FILE = click.Path(dir_okay=False, path_type=Path)
SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)

model_argument = click.argument("model", type=FILE)
table_argument = click.argument("table", type=click.Path(path_type=Path))
force_option = click.option(
    "--force", is_flag=True, help="Write --out even over a file that may hold your own work."
)
jobs_option = click.option(
    "--jobs", default=1, metavar="N", help="Worker processes; -1 for one per core."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)
reading_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="How to read the table: format, header, delimiter, decimal, encoding, sheet, flags, or"
    " missing=drop.",
)


def parsed(option: str, text: str | None, kind: Any = None) -> Any:
    """An option's YAML, built as a `kind` if it has one."""
    from hedgerow.config.reading import parse_value
    from hedgerow.plugin.validation import build

    if text is None:
        return None
    try:
        return build(kind, parse_value(text)) if kind else parse_value(text)
    except InputError as error:
        raise InputError(f"--{option}: {error}") from None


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


def numbers(ctx: click.Context, option: click.Parameter, text: str | None) -> list[float] | None:
    """The callback of an option that takes numbers with commas between them."""
    try:
        return None if text is None else [float(part) for part in text.strip("[]").split(",")]
    except ValueError:
        raise click.BadParameter("Give numbers with commas between them, as in 0.1,0.5.") from None


def opened(model: Path, table: Path, assignments: Sequence[str]) -> tuple["Model", "NewTable"]:
    """The saved model, and the table as that model reads it."""
    from hedgerow.models.layouts import layout_of
    from hedgerow.models.model import Model
    from hedgerow.predicting.table import NewTable

    fitted = Model.load(model)
    return fitted, NewTable.at(table, layout_of(fitted.inputs), table_settings(assignments))


def say(notes: Iterable[str]) -> None:
    """Print on stderr, which leaves stdout to the table."""
    for note in notes:
        click.echo(note, err=True)
