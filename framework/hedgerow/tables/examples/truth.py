"""New examples with their true labels or targets, read as a model's training table was."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Signs
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, suggest
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.examples.labels import threshold_classes
from hedgerow.tables.examples.rows import Rows, read_rows
from hedgerow.tables.examples.sentinels import Watch
from hedgerow.tables.examples.targets import target_fields
from hedgerow.tables.examples.unlabelled import SENTINEL_CURE, opened
from hedgerow.tables.names import NameIndex, plain
from hedgerow.tables.roles.columns import COMPANION_ROLES, ColumnRoles, Feature, Label

_ARGUMENTS = {
    "weight": "sample_weight",
    "target_error": "y_std",
    **{f"target_{name}": f"y_{name}" for name in ("minus", "plus", "limits")},
}


class Labelled(NamedTuple):
    """Examples, in the order in which `read_blocks` gives them, and what is known of each.

    Attributes
    ----------
    data : missing values stay as NaN.
    truth : one of the classes, or None where the cell is blank; or a number, or NaN.
    limits : for numbers, -1 or 1 where the true value is below or above `truth`. None if none is.
    about : the weights and the numbers' errors, where the table has them all, and the limits. They
        are named as an estimator's `fit` takes them.
    """

    data: UncertainData
    ids: Any
    truth: NDArray[Any]
    limits: Signs | None
    about: dict[str, Any]
    carried: Any


def read_labelled(
    source: Path | Any,
    roles: ColumnRoles,
    settings: Mapping[str, Any],
    classes: Sequence[Any] | None,
    column: str | None = None,
    carry: Sequence[str] = (),
) -> Labelled:
    """Read a file or a frame, for a model of these `classes`; None for a number.

    The truth is in `column`, by default the training table's own. Its other columns, such as the
    target's error, are optional.
    """
    table, roles, _ = opened(source, roles, settings)
    if not (column := column or roles.answer):
        raise InputError("The model does not know which column holds the truth. Name it.")
    name, roles = table.spelling(column), replace(roles, target_correlations={})
    if classes is None:
        roles = replace(roles, target=_target_in(table, roles.target, name), label=None)
    else:
        label = replace(roles.label or Label(name=name), name=name, probabilities={})
        roles = replace(roles, target=None, label=label)
    roles.weight = roles.weight if roles.weight and roles.weight in table.index else None
    [rows] = read_rows(table, roles, watch := Watch(roles), carry=carry)
    watch.warn(SENTINEL_CURE)
    data, ids, carried = rows.data(), rows.ids(), rows.carried(carry)
    fields = target_fields(rows) if classes is None else {"target": _classes(rows, classes)}
    truth = fields.pop("target")
    fields |= {"weight": rows.columns[roles.weight][rows.firsts]} if roles.weight else {}
    about = {
        _ARGUMENTS[name]: values
        for name, values in fields.items()
        if not np.isnan(values[pd.notna(truth)]).any()
    }
    limits: Any = about.get("y_limits")
    return Labelled(data, ids, truth, limits, about, carried)


def read_truth(
    frame: Any, y: Any, roles: ColumnRoles, classes: Sequence[Any] | None
) -> tuple[Any, dict[str, Any]]:
    if not roles.answer or roles.pivot or np.shape(y) != (len(frame),):
        return y, {}
    table = nw.from_native(frame, eager_only=True).to_pandas()
    own = [name for name in table if roles.answer in NameIndex([str(name)])]
    table = table.drop(columns=own).assign(**{roles.answer: np.asarray(y)})
    if roles.label:  # y holds the classes themselves, even where a threshold made them.
        roles = replace(roles, label=replace(roles.label, threshold=None))
    labelled = read_labelled(table, roles, {}, classes)
    return labelled.truth, labelled.about


def _target_in(table: RawTable, target: Feature | None, name: str) -> Feature:
    """The target, with those of its columns that this table has."""
    target = target or Feature(name=name)
    errors = target.errors()
    absent = [
        role for role in COMPANION_ROLES if (getattr(target, role) or "\0") not in table.index
    ]
    if not all(column in table.index for column in errors.values()):
        absent += errors
    # A blank is a row that nobody has labelled yet, unless that row has a detection limit.
    changes: dict[str, Any] = dict.fromkeys(absent) | {"name": name, "mean": name}
    if "detection_limit" in absent:
        changes["blank_is_limit"] = False
    return replace(target, **changes)


def _classes(rows: Rows, classes: Sequence[Any]) -> NDArray[np.object_]:
    label, names = rows.roles.label, [plain(str(one)) for one in classes]
    assert label
    if label.threshold is not None:
        own = sorted(names, key=lambda name: " <= " not in name)
        rows.columns[label.name] = threshold_classes(rows.columns[label.name], label.threshold, own)
    codes, written = pd.factorize(rows.columns[label.name])
    found = [NameIndex(names).positions(plain(text)) for text in written]
    for code, text in enumerate(written):
        if text and len(found[code]) != 1:
            problem = f"'{{}}' is not one of the model's classes. {suggest(text, names)}"
            problem += " If it is a new class, train a model on rows that include it."
            rows.refuse(codes == code, label.name, problem)
    # It is enough to label one of an example's replicates.
    known = np.array([[*own, -1][0] for own in found])[codes]
    each = pd.Series(known).groupby(rows.owners).max().to_numpy()
    problem = "'{}' differs from the label of another of its replicates. Correct one."
    rows.refuse((known >= 0) & (known != each[rows.owners]), label.name, problem)
    return np.asarray(np.array([*classes, None], dtype=object)[each])
