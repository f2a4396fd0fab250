"""New examples with their true labels or targets, read as a model's training table was."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Signs
from hedgerow.data.annotated import column_names
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, suggest
from hedgerow.tables.cells.grammar import MISSING
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.examples.answers import answer_columns
from hedgerow.tables.examples.labels import threshold_classes
from hedgerow.tables.examples.rows import Rows, read_rows
from hedgerow.tables.examples.sentinels import Watch
from hedgerow.tables.examples.targets import target_fields
from hedgerow.tables.examples.unlabelled import SENTINEL_CURE, opened
from hedgerow.tables.examples.values import Arrays
from hedgerow.tables.names import NameIndex, plain
from hedgerow.tables.roles.columns import COMPANION_ROLES, ColumnRoles, Feature, Label

_ARGUMENTS = {
    "target": "y",
    "target_error": "y_std",
    "target_minus": "y_minus",
    "target_plus": "y_plus",
    "target_limits": "y_limits",
}


class Labelled(NamedTuple):
    """Examples, in the order in which `read_blocks` gives them, and what is known of each.

    Attributes
    ----------
    data : missing values stay as NaN.
    truth : one of the classes, or None where the cell is blank; or a number, or NaN.
    limits : for numbers, -1 or 1 where the true value is below or above `truth`. None if none is.
    """

    data: UncertainData
    truth: NDArray[Any]
    limits: Signs | None


def read_labelled(
    source: Path | Any,
    roles: ColumnRoles,
    settings: Mapping[str, Any],
    classes: Sequence[Any] | None,
    column: str | None = None,
) -> Labelled:
    """Read a file or a frame, for a model of these `classes`; None for a number.

    The truth is in `column`, by default the training table's own. A target's columns of markers,
    detection limits and units are optional.
    """
    table, roles, _ = opened(source, roles, settings)
    if not (column := column or roles.answer):
        raise InputError("The model does not know which column holds the truth. Name it.")
    name, label, target = table.spelling(column), roles.label, roles.target
    roles = roles.without_answer()
    if classes is None:
        roles.target = _target_in(table, target or Feature(name=name), name)
    else:
        roles.label = replace(label or Label(name=name), name=name, probabilities={})
    [rows] = read_rows(table, roles, watch := Watch(roles))
    watch.warn(SENTINEL_CURE)
    fields: Arrays = target_fields(rows) if classes is None else {"target": _classes(rows, classes)}
    return Labelled(rows.data(), fields["target"], fields.get("target_limits"))


def read_about_y(frame: Any, roles: ColumnRoles, y: Any) -> dict[str, Any]:
    """What a frame's columns say of the truth `y`, by the names that `fit` has for its arguments.

    That is the weights; and if `y` is the frame's own column or None, what else is known of it.
    """
    table, roles, _ = opened(frame, roles, {})
    roles = replace(roles, weight=roles.weight if (roles.weight or "\0") in table.index else None)
    roles.target_correlations = {}
    columns = [column for kind in answer_columns(roles) for column in kind]
    is_complete = all(column in table.index for column in columns)
    is_own = is_complete if y is None else _is_column(y, frame, roles.answer)
    if not is_own or (roles.label and not is_complete):
        roles.target = roles.label = None
    elif roles.target and not is_complete:
        roles.target = _target_in(table, roles.target, roles.answer)
    [rows] = read_rows(table, roles, Watch(roles))
    found: dict[str, Any] = (
        {"sample_weight": rows.per_example(roles.weight)} if roles.weight else {}
    )
    if roles.target:
        found |= {_ARGUMENTS[name]: values for name, values in target_fields(rows).items()}
    elif roles.label and roles.label.probabilities:
        chances = rows.fields["label_probabilities"]
        named = pd.DataFrame(chances, columns=list(roles.label.probabilities))
        found["y_proba"] = named.groupby(rows.owners).mean()
    return found


def _is_column(y: Any, frame: Any, name: str) -> bool:
    names = column_names(frame)
    own = (np.asarray(frame[names[j]]) for j in NameIndex(map(str, names)).positions(name))
    return np.ndim(y) == 1 and any(pd.Series(np.asarray(y)).equals(pd.Series(one)) for one in own)


def _target_in(table: RawTable, target: Feature, name: str) -> Feature:
    """The target in the column `name`, whose cells may hold an error, with its companions here."""
    absent = [r for r in COMPANION_ROLES if (getattr(target, r) or "\0") not in table.index]
    changes: dict[str, Any] = dict.fromkeys([*absent, *target.errors()])
    changes |= dict.fromkeys(["name", "mean", "std"], name)
    # A blank is a row that nobody has labelled yet, unless that row has a detection limit.
    return replace(target, **changes, blank_is_limit="detection_limit" not in absent)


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
            problem += (
                " If the label is not known, leave the cell blank."
                if text.lower() in MISSING
                else " If it is a new class, train a model on rows that include it."
            )
            rows.refuse(codes == code, label.name, problem)
    # It is enough to label one of an example's replicates.
    known = np.array([[*own, -1][0] for own in found])[codes]
    each = pd.Series(known).groupby(rows.owners).max().to_numpy()
    problem = "'{}' differs from the label of another of its replicates. Correct one."
    rows.refuse((known >= 0) & (known != each[rows.owners]), label.name, problem)
    return np.asarray(np.array([*classes, None], dtype=object)[each])
