"""The keys of a config's `apply`."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from hedgerow.errors import InputError
from hedgerow.plugin.declared import Declared, param


class Apply(Declared):
    """A new table, which the recommended model compares, predicts and estimates."""

    path: Path = param("The table: a file, or a folder of Parquet files.")
    labels: Path | None = param(
        "The file from `hedgerow sample`, filled in. It corrects the estimates and the model.",
        default=None,
    )
    by: str | None = param("A column, for each value of which to estimate too.", default=None)
    bins: list[float] | None = param("For a number, the edges of a histogram.", default=None)
    coverage: float = param("How often an interval holds the truth.", default=0.9, gt=0, lt=1)
    read: dict[str, Any] = param(
        "How to read the table, with the keys of `hedgerow predict --set`.", default={}
    )

    def validate(self) -> None:
        edges = self.bins
        if edges is not None and (len(edges) < 2 or any(a >= b for a, b in pairwise(edges))):
            raise InputError("Give two or more rising edges, such as [0, 0.5, 1].", ("bins",))
