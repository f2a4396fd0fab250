"""Making up for two faults of MLflow's scoring server.

It guesses the types in a CSV request, so the id `0007` reaches a model as 7. And it writes NaN
bare, which is not JSON. MLflow tells a model nothing of the request, so this reads the call stack.

The public cure, a signature with the id as a string, still turns the id `NA` into a blank, refuses
every DataFrame whose ids are whole numbers, and does nothing for the models already stored.
"""

import io
import traceback
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.errors import InputError


def current_request() -> Mapping[str, Any] | None:
    """The variables of the server's call; or None if the model was called from Python."""
    frames = (frame for frame, _ in traceback.walk_stack(None))
    servers = (f for f in frames if f.f_globals.get("__name__") == "mlflow.pyfunc.scoring_server")
    return next((frame.f_locals for frame in servers), None)


def as_sent(request: Mapping[str, Any], table: Any, id_column: str | None) -> Any:
    """The table with its cells as the client wrote them; or a refusal, if ids may differ."""
    if not isinstance(table, pd.DataFrame):
        return table
    if "csv" not in str(request.get("content_type", "csv")):
        return table.apply(_unwrapped)
    # `mlflow models serve` has the request's text, and `mlflow models predict` a file's name.
    if isinstance(body := request.get("csv_input"), io.StringIO):
        body.seek(0)
    if source := body or request.get("input_path"):
        return pd.read_csv(source, dtype=str, keep_default_na=False)
    ids = table.get(id_column)
    if ids is not None and (pd.api.types.is_numeric_dtype(ids) or ids.hasnans):
        raise InputError(
            f"MLflow has read numbers or blanks in the column '{id_column}', which alters ids such"
            " as 0007 and NA. Send JSON with the ids in quotes, or use `hedgerow predict`."
        )
    return table


def _unwrapped(column: Any) -> Any:
    """Where a column of `instances` has a null, MLflow makes each of its cells an array."""
    if len(column) and all(isinstance(cell, np.ndarray) and not cell.ndim for cell in column):
        return pd.Series([cell.item() for cell in column], column.index, dtype=object)
    return column


def with_nulls(frame: Any) -> Any:
    """The DataFrame with None for NaN and the infinities, which JSON lacks."""
    absent = frame.isna() | frame.isin([np.inf, -np.inf])
    return frame.astype(object).mask(absent, None)
