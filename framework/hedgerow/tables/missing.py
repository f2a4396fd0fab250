"""Missing cells: counting them, and doing what the user chose."""

import warnings

import numpy as np

from hedgerow.arrays import Bools
from hedgerow.errors import DataWarning, InputError
from hedgerow.tables.names import counted, listed
from hedgerow.tables.options import Missing
from hedgerow.tables.rows import Rows


def settle_missing(rows: Rows, choice: Missing, can_drop: bool = True) -> list[str]:
    """Refuse, drop or keep the rows that have missing cells, and say what was done."""
    gaps = np.isnan(rows.fields["mean"])
    others = _other_gaps(rows)
    if not gaps.any() and not others:
        return []
    if choice == "refuse" or (choice == "keep" and others):
        raise refusal(rows, can_drop, only_others=choice == "keep")
    names = [feature.name for feature in rows.layout.features]
    summary = _summary(dict(zip(names, gaps.T, strict=True)) | others)
    if choice == "keep":
        if bare := int(rows.bare.sum()):
            message = f"{counted(bare, 'value')} with no error bar will count as missing."
            warnings.warn(message, DataWarning, stacklevel=2)
        return [f"Kept {summary}."]
    incomplete = np.any([gaps.any(axis=1), *others.values()], axis=0)
    if incomplete.all():
        raise refusal(rows, can_drop)
    rows.keep(~incomplete)
    return [f"Left out {incomplete.sum():,} of {len(incomplete):,} rows, for {summary}."]


def refusal(rows: Rows, can_drop: bool = True, only_others: bool = False) -> InputError:
    """The count of missing cells, the place of the first, and the choices that would work."""
    table, gaps, others = rows.table, np.isnan(rows.fields["mean"]), _other_gaps(rows)
    names = [feature.name for feature in rows.layout.features]
    masks = others if only_others else dict(zip(names, gaps.T, strict=True)) | others
    incomplete = np.any(list(masks.values()), axis=0)
    row = incomplete.argmax()
    first = next(name for name, mask in masks.items() if mask[row])
    lines = [
        f"{table.origin} has {_summary(masks)}, in {incomplete.sum():,} of {len(incomplete):,}"
        f" rows. The first is at {table.unit} {rows.places[row]}, in '{first}'. You can:",
        "fill them in",
    ]
    if can_drop and not incomplete.all():
        lines.append("set `missing: drop`, to leave those rows out")
    if not others:
        lines.append("set `missing: keep`, for a model that has `denoise` in its `prepare`")
    if gaps.any() and not only_others:
        empty = [name for name, mask in zip(names, gaps.T, strict=True) if mask.all()]
        always = f" ({listed(empty)}: missing in every row)" if empty else ""
        lines.append(f"leave features out with `exclude`{always}")
        if bare := int(rows.bare.sum()):
            lines.append(
                f"state an `absolute_error` or `relative_error`, or list features under `exact`:"
                f" {bare:,} of the cells have a value, but no error bar"
            )
    return InputError("\n  - ".join(lines))


def _other_gaps(rows: Rows) -> dict[str, Bools]:
    """Where the label, group, replicate's name or an extra is missing. None can be filled in."""
    masks = {
        name: np.isnan(values) if values.dtype.kind == "f" else values == ""
        for name, values in rows.columns.items()
        if name != rows.layout.id
    }
    return {name: mask for name, mask in masks.items() if mask.any()}


def _summary(masks: dict[str, Bools]) -> str:
    counts = {name: int(mask.sum()) for name, mask in masks.items() if mask.any()}
    worst = sorted(counts, key=lambda name: -counts[name])
    each = listed(f"{name} {counts[name]:,}" for name in worst)
    return f"{counted(sum(counts.values()), 'missing cell')} ({each})"
