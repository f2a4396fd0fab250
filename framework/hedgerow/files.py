"""Writing files safely: whole or not at all, and with users' text kept as text."""

import os
import re
import uuid
from pathlib import Path
from typing import Any

# What a spreadsheet would evaluate: a leading operator, unless the cell is just a number or signs.
_FORMULA = re.compile(r"(?![+-]+\Z|[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)[=+\-@\t\r]")


def write_atomically(path: Path, content: str | bytes) -> None:
    """A crash leaves the old version of the file or the new one, never half of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def csv_text(frame: Any) -> str:
    """A DataFrame as CSV, with an apostrophe before text that looks like a formula."""
    import pandas as pd

    def defused(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    safe = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        safe[name] = pd.Series(map(defused, frame[name]), index=frame.index, dtype=object)
    return str(safe.rename(columns=defused).to_csv(index=False, lineterminator="\n"))
