"""Predicting each example in a table."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from hedgerow.models.explain import with_ids
from hedgerow.models.layouts import layout_of
from hedgerow.models.model import Model
from hedgerow.predicting.sinks import opened_sink
from hedgerow.tables import read_blocks

#: Columns that say how far to trust a prediction. Every model gives at least one of them.
_TRUST = re.compile(
    "(score|value)_(min|max)|score|holds|flip_risk|risk_kind|certified_radius|certificate"
    "|probability|p_.*|label_set|lower|upper|reach|unusual|warning"
)
_NO_UNUSUAL = (
    "There is no column `unusual`: this model file has no summary of its training data. Train it"
    " again to get one."
)


def predict_table(
    model: Model,
    table: Path,
    out: Path | None,
    settings: Mapping[str, Any],
    options: Mapping[str, Any],
    verbatim: bool,
) -> list[str]:
    """Write what `Model.explain` gives with these `options`, and return notes for the user."""
    notes, count, unusual = [], 0, 0
    with opened_sink(out, verbatim) as sink:
        for block in read_blocks(table, layout_of(model.inputs), settings, model.can_predict):
            frame = with_ids(model.explain(block.data, **options), block.ids)
            sink.write(frame)
            notes += block.notes
            count += len(frame)
            unusual += int(frame["unusual"].sum()) if "unusual" in frame else 0
    notes.append(_unusual_note(unusual, count) if "unusual" in frame else _NO_UNUSUAL)
    return [*notes, *sink.notes(), *([f"Wrote {out}."] if out else [])]


def is_predictions(path: Path) -> bool:
    """Whether a file has the columns of predictions, and no others but an id."""
    is_csv = path.suffix.lower() == ".csv"
    names = list(pd.read_csv(path, nrows=0)) if is_csv else pq.read_schema(path).names
    return any(
        names[start] in ("label", "value") and all(map(_TRUST.fullmatch, names[start + 1 :]))
        for start in (0, 1)
        if {"unusual", "score_min"} & set(names[start + 1 :])
    )


def _unusual_note(unusual: int, count: int) -> str:
    return (
        f"{unusual:,} of {count:,} rows ({unusual / count:.1%}) {'is' if unusual == 1 else 'are'}"
        " unusual: unlike the training data in values or error bars. About 1% is normal."
    )
