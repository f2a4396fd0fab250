"""Arrays that carry more than numbers: masks, units, and the labels of rows and columns.

Hedgerow depends on no library of units, and knows their arrays by their attributes.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from hedgerow.arrays import Bools
from hedgerow.errors import InputError


def mask_of(values: Any) -> Bools | None:
    """Which cells are masked, in NumPy's or astropy's masked array or a list of them, if any is."""
    if isinstance(values, list | tuple) and len(values) and isinstance(values[0], np.ndarray):
        masks = list(map(mask_of, values))
        if all(mask is None for mask in masks):
            return None
        parts = zip(values, masks, strict=True)
        return np.array([np.zeros(np.shape(part), bool) if m is None else m for part, m in parts])
    mask = getattr(values, "mask", None) if isinstance(values, np.ndarray) else None
    return np.broadcast_to(mask, values.shape) if mask is not None and np.any(mask) else None


def require_unmasked(values: Any, name: str) -> None:
    """Refuse masked cells in an array that cannot have gaps, such as the labels."""
    if (mask := mask_of(values)) is not None:
        row = np.argwhere(mask)[0, 0]
        raise InputError(f"`{name}` is masked at row {row}. Fill it in, or leave out the row.")


def in_unit_of(first: Any, values: Any, name: str, power: int = 1) -> Any:
    """The values in the unit of `first`, to that power. Without both units, they stay as given."""
    wanted, own = _unit_of(first), _unit_of(values)
    if not hasattr(own, "function_unit"):  # A logarithm's error is in plain dex or mag.
        wanted = getattr(wanted, "function_unit", wanted)
    if wanted is None or own is None or own == wanted**power:
        return values
    try:
        converted = own.to(wanted**power, np.asarray(values))
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"`{name}` is in '{own}', but the values are in '{wanted}'. Convert it first."
        ) from None
    mask = mask_of(values)
    return np.ma.array(converted, mask=False if mask is None else mask)


def column_names(table: Any) -> list[Any]:
    """The column names of a pandas or Polars frame or an Arrow table; none for an array."""
    is_arrow = hasattr(type(table), "column_names")  # Its `columns` are the arrays themselves.
    return list(table.column_names if is_arrow else getattr(table, "columns", ()))


def require_aligned(first: Any, **others: Any) -> None:
    """DataFrames and Series are paired by position, which is a mistake if their labels disagree."""
    for key, other in others.items():
        require_same_columns(first, other, key)
        if not (hasattr(first, "iloc") and first.ndim == 2 and hasattr(other, "iloc")):
            continue
        if other.ndim == 1 and len(other) == first.shape[1] != len(first):
            _require_columns(key, list(other.index), list(first.columns))
        elif len(other) == len(first) and not _same_rows(other.index, first.index):
            raise InputError(
                f"`{key}` has other rows than the values, or the same in another order. Use"
                f" `{key}.loc[mean.index]`, or `{key}.to_numpy()` to pair them by position."
            )


def require_rows_of_y(y: Any, **others: Any) -> None:
    """What is known of y is paired with it by position too."""
    for key, other in others.items():
        are_indexed = hasattr(y, "iloc") and hasattr(other, "iloc")
        if are_indexed and len(other) == len(y) and not _same_rows(other.index, y.index):
            raise InputError(
                f"`{key}` has other rows than y, or the same in another order. Use"
                f" `{key}.loc[y.index]`, or `{key}.to_numpy()` to pair them by position."
            )


def require_same_columns(first: Any, other: Any, key: str) -> None:
    """Refuse two DataFrames whose columns are for the same features in different orders."""
    if hasattr(first, "columns") and hasattr(other, "columns"):
        _require_columns(key, column_names(other), column_names(first))


def _unit_of(values: Any) -> Any:
    """The unit of an astropy or pint array. A DataFrame's `unit` would be a column."""
    if hasattr(values, "iloc"):
        return None
    return getattr(values, "unit", getattr(values, "units", None))


def _require_columns(key: str, own: list[Any], names: list[Any]) -> None:
    for ours, theirs in [(own, names), (_stems(own), names), (_stems(own), _stems(names))]:
        places = {name: j for j, name in enumerate(ours)}
        if ours != theirs and set(ours) == set(theirs):
            ordered = [own[places[name]] for name in theirs]
            raise InputError(f"`{key}` has its columns in another order. Use `{key}[{ordered}]`.")


def _stems(names: Sequence[Any]) -> list[str]:
    """The names without the start and the end that they share, as u and g in u_err and g_err."""
    texts = list(map(str, names))
    for _ in ("start", "end"):
        shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
        start = len(list(shared))
        texts = [text[start:][::-1] for text in texts]
    return texts


def _same_rows(own: Any, other: Any) -> bool:
    """Whether two indexes agree. A default index agrees with any but a shuffle of itself."""
    if own.equals(other):
        return True
    counts = any(np.array_equal(index, np.arange(len(index))) for index in (own, other))
    return counts and set(own) != set(other)
