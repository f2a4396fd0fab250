"""A batch's cells -> what is to be predicted: the target or the label."""

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.data.target.classes import ROUNDING
from hedgerow.tables.cells.numbers import numbers, readings
from hedgerow.tables.cells.parsing import Cells
from hedgerow.tables.examples.values import Arrays, read_values
from hedgerow.tables.roles.columns import ColumnRoles, Feature, Label


def answer_columns(roles: ColumnRoles) -> tuple[list[str], list[str]]:
    """The columns of numbers and of text that `answer_fields` reads."""
    if label := roles.label:
        own, chances = [label.name] * bool(label.name), list(label.probabilities.values())
        return (chances, own) if label.threshold is None else (own, [])
    columns = roles.target.by_role() if roles.target else {}
    texts = [columns.pop(role) for role in ("limit", "unit") if role in columns]
    return list(columns.values()), texts


def answer_fields(cells: Cells, roles: ColumnRoles) -> Arrays:
    """The values or labels as "answer", and what else is known of them, as `Dataset` names it."""
    if roles.target:
        return _target(cells, roles.target)
    return _label(cells, roles.label) if roles.label else {}


def _target(cells: Cells, target: Feature) -> Arrays:
    values, errors, limits = read_values(cells, target)
    if limits is not None:
        infinite = np.isnan(values) & cells.matches(target.name, "(?i)^[-+]?inf")
        problem = "is infinite. Give a finite value or a limit, or list it under `flags`."
        cells.refuse(infinite & ("inf" not in target.flags), target.name, problem)
    fields: Arrays = {"answer": values} | ({} if limits is None else {"target_limits": limits})
    sides = {"minus": "minus", "plus": "plus"} if target.has_two_sides else {"error": "std"}
    for name, role in sides.items() if errors else ():
        error = errors[role] / (target.sigmas or 1)
        needs_none = np.isnan(error) & (limits is not None and limits != 0)
        fields[f"target_{name}"] = np.where(needs_none, 0, error)
    return fields


def _to_split(cells: Cells, label: Label, threshold: float) -> Floats:
    """The numbers of a label. A limit will do, if it shows on which side the true value is."""
    read = readings(cells, label.name, label.flags)
    values, limits = read.fractions(), 0 if read.limits is None else read.limits
    problem = f"is a limit that may lie on either side of {threshold:g}. Correct or empty the cell."
    cells.refuse((limits != 0) & ~(limits * (values - threshold) >= 0), label.name, problem)
    return np.where(limits > 0, np.nextafter(values, np.inf), values)


def _label(cells: Cells, label: Label) -> Arrays:
    if label.threshold is not None:
        return {"answer": _to_split(cells, label, label.threshold)}
    if not label.probabilities:
        return {"answer": cells.keys(label.name)}
    columns = list(label.probabilities.values())
    chances = np.column_stack([numbers(cells, column, label.flags) for column in columns])
    for column, own in zip(columns, chances.T, strict=True):
        cells.refuse((own < 0) | (own > 1), column, "is no probability. Give one from 0 to 1.")
    totals = chances.sum(axis=1)
    if (bad := np.abs(totals - 1) > ROUNDING * len(columns)).any():
        problem = f"and the row's other probabilities sum to {totals[bad][0]:.6g}. Make that 1."
        cells.refuse(bad, columns[0], problem)
    likeliest = np.array([*label.probabilities, ""], dtype=object)[
        np.where(np.isnan(totals), -1, chances.argmax(axis=1))
    ]
    names = cells.keys(label.name) if label.name else likeliest
    return {"answer": names, "label_probabilities": chances / totals[:, None]}
