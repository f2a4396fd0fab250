"""A file of new examples, read as a model's training table was."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd

from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.plugin.declared import param
from hedgerow.plugin.validation import build
from hedgerow.tables.formats import open_table
from hedgerow.tables.layout import Layout
from hedgerow.tables.missing import Gaps, settle_missing
from hedgerow.tables.names import counted
from hedgerow.tables.options import FileOptions
from hedgerow.tables.rows import Rows


class _Options(FileOptions):
    missing: Literal["keep", "drop"] = param("What becomes of incomplete rows.", default="keep")


class Unlabelled(NamedTuple):
    data: UncertainData
    ids: Any
    notes: list[str]


def read_unlabelled(
    path: Path,
    layout: Layout,
    settings: Mapping[str, Any],
    fills_in: Callable[[UncertainData], bool],
) -> Unlabelled:
    """The examples. Missing values are refused unless the model `fills_in` all of them."""
    options = build(_Options, settings)
    table = open_table(path, options, [name for name in layout.columns() if name != layout.id])
    if layout.replicates and layout.replicates not in table.index:
        raise InputError(
            f"{table.origin} has no column '{layout.replicates}'. Add it: this model reads the rows"
            " that share its value as the replicates of one example."
        )
    rows = Rows.read(table, layout)
    gaps = Gaps.of(rows)
    if options.missing == "keep" and gaps and (gaps.others or not fills_in(rows.data())):
        bare = " A value with no error bar counts as missing." if rows.bare.any() else ""
        raise InputError(
            f"{gaps.report()}{bare} This model cannot fill them in. Complete them, pass `--set"
            " missing=drop` to label the other rows, or train with `denoise` or `impute`."
        )
    notes = settle_missing(rows, options.missing)
    ids = rows.ids()
    if ids is None and options.missing == "drop":  # The output could not be matched otherwise.
        ids = pd.Series(rows.places, name=table.unit)
    elif ids is None and (skipped := rows.places[-1] - rows.places[0] + 1 - len(rows.places)):
        notes.append(f"Skipped {counted(skipped, table.unit)} without data between the rows.")
    return Unlabelled(rows.data(), ids, notes)
