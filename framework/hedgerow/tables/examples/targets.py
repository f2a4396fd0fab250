"""The rows' targets -> one for each example, as `Dataset` takes them."""

from typing import Any

import numpy as np
import pandas as pd

from hedgerow.data.target.numbers import UNBOUNDED, out_of_range
from hedgerow.errors import InputError
from hedgerow.tables.examples.rows import Rows
from hedgerow.tables.examples.values import Arrays

TARGET_ERRORS = ("target_error", "target_minus", "target_plus")


def training_targets(
    rows: Rows, bounds: tuple[float | None, float | None] | None
) -> dict[str, Any]:
    """The fields of `Dataset` for a target that can be learned."""
    column = rows.roles.answer
    fields = target_fields(rows)
    if bounds:
        _require_within(rows, fields, bounds)
    values, n_limits = fields["target"], np.count_nonzero(fields.get("target_limits", 0))
    if n_limits == len(values):
        problem = "This target and every other is a limit, so none is measured. Add some that are."
        rows.refuse(np.ones(len(rows), dtype=bool), column, problem)
    if not (n_limits or np.ptp(values)):
        raise InputError(
            f"{rows.table.origin}, column '{column}': The target is constant, {values[0]:g} in"
            " every row, so there is nothing to predict. Name another column.",
            ("target",),
        )
    return fields | ({"target_range": bounds} if bounds else {})


def _require_within(rows: Rows, fields: Arrays, bounds: tuple[float | None, float | None]) -> None:
    zeros = np.zeros(len(fields["target"]))
    errors = np.max([fields.get(name, zeros) for name in TARGET_ERRORS], axis=0)
    low, high = (o if end is None else end for end, o in zip(bounds, UNBOUNDED, strict=True))
    outside = out_of_range(
        fields["target"], fields.get("target_limits", zeros), errors, (low, high)
    )
    problem = f"{{}} lies outside `target_range`, from {low:g} to {high:g}. Correct one of them."
    rows.refuse(outside[rows.owners], rows.roles.answer, problem)


def target_fields(rows: Rows) -> Arrays:
    """Each example's target, with its errors and any limit. Missing ones are NaN."""
    fields = {name: rows.fields[name] for name in TARGET_ERRORS if name in rows.fields}
    fields["target"] = rows.columns[rows.roles.answer]
    if np.any(limits := rows.fields.get("target_limits", 0)):
        fields["target_limits"] = np.asarray(limits)
    return _of_replicates(rows, fields) if rows.roles.replicates else fields


def _of_replicates(rows: Rows, fields: Arrays) -> Arrays:
    """The mean of each example's targets, and the standard error of that mean.

    If every example's rows agree, each holds one measurement, which is only repeated.
    """
    grouped = pd.DataFrame(fields).groupby(rows.owners)
    least, most, counts = (grouped["target"].agg(how).to_numpy() for how in ("min", "max", "count"))
    joined = {name: grouped[name].mean().to_numpy() for name in fields}
    if "target_limits" in fields:
        joined["target_limits"] = rows.limits_of_means(fields["target_limits"], rows.roles.answer)
    if not (least < most).any():
        return joined | {"target": least}

    variances = grouped["target"].var().to_numpy()
    pooled = np.nansum(variances * (counts - 1)) / (counts - 1).clip(0).sum()
    stated = [name for name in TARGET_ERRORS if name in fields]
    # A single replicate has no scatter of its own, and takes the usual one.
    scatter = np.where(counts > 1, variances, 0 if stated else pooled)
    for name in stated or ["target_error"]:
        own = pd.Series(fields[name] ** 2).groupby(rows.owners).mean().to_numpy() if stated else 0
        joined[name] = np.sqrt(np.maximum(own, scatter) / counts.clip(1))
    return joined
