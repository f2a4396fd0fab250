"""Making up for two faults of MLflow's scoring server.

It guesses the types in a CSV request, so the id `0007` reaches a model as 7. And it writes NaN
bare, which is not JSON. A signature would cure only the first, and refuse whole numbers. MLflow
tells a model nothing of the request, so this looks at the call stack.
"""

import io
import traceback
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from hedgerow.errors import InputError

_SERVER = "mlflow.pyfunc.scoring_server"


@dataclass(frozen=True)
class ScoringRequest:
    """What the server is answering. `text` is a CSV request as it was sent, where that is known."""

    is_csv: bool
    text: str | None

    @classmethod
    def current(cls) -> Self | None:
        """None if the model was called from Python, whose DataFrames need no mending."""
        for frame, _ in traceback.walk_stack(None):
            if frame.f_globals.get("__name__") == _SERVER:
                kind, body = frame.f_locals.get("content_type"), frame.f_locals.get("csv_input")
                text = body.getvalue() if isinstance(body, io.StringIO) else None
                return cls("csv" in str(kind or "csv"), text)
        return None

    def as_sent(self, table: Any, id_column: str | None) -> Any:
        """The table with its cells as the client wrote them; or a refusal, if ids may differ."""
        if self.text is not None:
            return pd.read_csv(io.StringIO(self.text), dtype=str, keep_default_na=False)
        ids = table.get(id_column) if self.is_csv and isinstance(table, pd.DataFrame) else None
        if ids is not None and pd.api.types.is_numeric_dtype(ids):
            raise InputError(
                f"MLflow has read the column '{id_column}' as numbers, which alters ids such as"
                " 0007. Send JSON with the ids in quotes, or use `hedgerow predict`."
            )
        return table


def with_nulls(frame: Any) -> Any:
    """The DataFrame with None for NaN and the infinities, which JSON lacks."""
    absent = frame.isna() | frame.isin([np.inf, -np.inf])
    return frame.astype(object).mask(absent, None)
