"""`Tally`: all that comparing and estimating need of a table, in sums that add up over blocks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, Ints
from hedgerow.data.state import State
from hedgerow.errors import InputError
from hedgerow.interfaces.predictions import Predictions
from hedgerow.shift.assessment import Assessment
from hedgerow.shift.marginals import Additive, Marginals, Positions

MAX_GROUPS, MAX_BINS = 1000, 1000


class Sums(Additive):
    """Over one group's rows. `own` and `shown` are (Q,), and are empty if only comparing."""

    marginals: Marginals
    own: Floats
    shown: Floats
    doubt: float


class Tally(State):
    """The sums of a table, or of a block of it. `a + b` gives those of both.

    Attributes
    ----------
    groups : the sums for each value of `by`, as text.
    by : the name of the column that forms the groups. If None, there is one group.
    bins : the edges of a number's histogram.
    """

    groups: dict[str, Sums]
    by: str | None = None
    bins: Floats | None = None
    greatest_doubt: float = 0.0

    @classmethod
    def for_comparing(cls, at: Positions) -> Self:
        return cls({"": Sums(Marginals.of(at), np.zeros(0), np.zeros(0), 0.0)})

    @classmethod
    def of(cls, rows: Assessment, by: Any, bins: Any) -> Self:
        """`by` is None, or has each row's group."""
        edges = None if bins is None else _edges(bins, rows.own)
        own, doubt = rows.expected(rows.own, edges), rows.doubt
        shown = own if rows.measured is rows.own else rows.expected(rows.measured, edges)
        groups = {
            key: Sums(Marginals.of(rows.at[i]), own[i].sum(0), shown[i].sum(0), doubt[i].sum())
            for key, i in members(group_keys(by, len(doubt)))
        }
        name = None if by is None else str(getattr(by, "name", None) or "group")
        return cls(groups, name, edges, doubt.max(initial=0))

    @property
    def total(self) -> Sums:
        if not any(sums.marginals.rows for sums in self.groups.values()):
            raise InputError("The table has no rows.")
        return reduce(add, self.groups.values())

    @property
    def rows(self) -> int:
        return sum(sums.marginals.rows for sums in self.groups.values())

    def ungrouped(self) -> Self:
        return replace(self, groups={"": self.total}, by=None)

    def __add__(self, other: Self) -> Self:
        both = {
            key: sums + other.groups[key]
            for key, sums in self.groups.items()
            if key in other.groups
        }
        groups = self.groups | other.groups | both
        _require_few(len(groups))
        greatest = max(self.greatest_doubt, other.greatest_doubt)
        return replace(self, groups=groups, greatest_doubt=greatest)


def group_keys(by: Any, count: int) -> NDArray[Any]:
    """Each row's group as text, (N,). A gap is "", and 1.0 is "1", whatever a block's type is."""
    import pandas as pd

    if by is None:
        return np.full(count, "", object)
    if np.ndim(by) != 1 or len(by) != count:
        message = f"Name a column of the table, or give a group for each of its {count:,} examples."
        raise InputError(message, ("by",))
    codes, values = pd.factorize(pd.Series(by))
    _require_few(len(values))
    whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in values.tolist())
    keys: NDArray[Any] = np.array([*map(str, whole), ""], object)[codes]
    return keys


def members(keys: NDArray[Any]) -> Iterator[tuple[str, Ints]]:
    """Each group, with its rows."""
    import pandas as pd

    yield from pd.Series(keys).groupby(keys, sort=False).indices.items()


def _edges(bins: Any, given: Predictions) -> Floats:
    if not given.has("values"):
        raise InputError("The model predicts classes, and bins are for a number.", ("bins",))
    try:
        edges = np.asarray(bins, dtype=float)
    except (TypeError, ValueError):
        edges = np.zeros(0)
    if edges.ndim != 1 or not 2 <= len(edges) <= MAX_BINS + 1 or not (edges[1:] > edges[:-1]).all():
        message = f"Give the rising edges of 1 to {MAX_BINS:,} bins, such as [0, 0.5, 1]."
        raise InputError(message, ("bins",))
    return edges


def _require_few(n_groups: int) -> None:
    if n_groups > MAX_GROUPS:
        message = f"It has more than {MAX_GROUPS:,} values. Group by a coarser column."
        raise InputError(message, ("by",))
