"""`hedgerow predict`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hedgerow.cli.init import table_settings
from hedgerow.cli.plugins import plugin_option
from hedgerow.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("predict")
@click.argument("model", type=_FILE)
@click.argument("table", type=_FILE)
@click.option("--out", type=_FILE, help="Write this .csv or .parquet file, in place of stdout.")
@click.option(
    "--coverage",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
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
@plugin_option
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="How to read the table: format, header, delimiter, decimal, encoding, sheet, flags, or"
    " missing=drop.",
)
def command(
    model: Path,
    table: Path,
    out: Path | None,
    coverage: float | None,
    priors: str | None,
    uncertainty: str | None,
    verbatim: bool,
    assignments: Sequence[str],
) -> None:
    """Predict each example in a table, and say how far to trust it, as CSV on stdout.

    MODEL is a file from a run's `models` folder. TABLE has the columns that it was trained on, in
    any order.
    """
    from hedgerow.cli.sinks import opened_sink
    from hedgerow.interfaces.uncertainty import UncertaintyModel
    from hedgerow.models.explain import with_ids
    from hedgerow.models.layouts import layout_of
    from hedgerow.models.model import Model
    from hedgerow.tables.unlabelled import read_blocks

    if (
        out
        and out.exists()
        and any(path.exists() and out.samefile(path) for path in (model, table))
    ):
        raise InputError(f"--out: {out} is also an input, and would be lost. Name another file.")
    sets = _parsed("uncertainty", uncertainty, UncertaintyModel)
    options = {"priors": _parsed("priors", priors), "coverage": coverage}
    fitted, settings = Model.load(model), table_settings(assignments)
    notes, count, unusual = [], 0, 0
    with opened_sink(out, verbatim) as sink:
        for block in read_blocks(table, layout_of(fitted.inputs), settings, fitted.can_predict):
            frame = with_ids(fitted.explain(block.data, sets, **options), block.ids)
            sink.write(frame)
            notes += block.notes
            count += len(frame)
            unusual += int(frame["unusual"].sum()) if fitted.training.novelty else 0
    notes.append(_unusual_note(unusual, count) if fitted.training.novelty else _NO_UNUSUAL)
    notes += [*sink.notes(), *([f"Wrote {out}."] if out else [])]
    click.echo("\n".join(notes), err=True)


_NO_UNUSUAL = (
    "There is no column `unusual`: this model file has no summary of its training data. Train it"
    " again to get one."
)


def _parsed(option: str, text: str | None, kind: Any = None) -> Any:
    """An option's YAML, built as a plugin if it has a `kind`."""
    from hedgerow.config.reading import parse_value
    from hedgerow.plugin.validation import build

    if text is None:
        return None
    try:
        return build(kind, parse_value(text)) if kind else parse_value(text)
    except InputError as error:
        raise InputError(f"--{option}: {error}") from None


def _unusual_note(unusual: int, count: int) -> str:
    return (
        f"{unusual:,} of {count:,} rows ({unusual / count:.1%}) {'is' if unusual == 1 else 'are'}"
        " unusual: unlike the training data in values or error bars. About 1% is normal."
    )
