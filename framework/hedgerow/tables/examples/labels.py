"""The label column -> classes."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Floats
from hedgerow.errors import InputError, suggest
from hedgerow.tables.cells.grammar import DASHES, MISSING
from hedgerow.tables.examples.rows import Rows
from hedgerow.tables.names import NameIndex, counted, listed, plain, warn

MAX_CLASSES = 100
_MAX_FRACTIONAL_CLASSES = 10
# As labels, these are usual names of classes.
_NAMES = {"", "none", *DASHES}


def apply_threshold(rows: Rows, column: str, threshold: float) -> str:
    """Turn the column's numbers into two classes, and return the upper one."""
    values = rows.columns[column]
    names = [f"{column} {sign} {threshold:.15g}" for sign in ("<=", ">")]
    above, known = values > threshold, values[~np.isnan(values)]
    if len(known) and above.sum() in (0, len(known)):
        raise InputError(
            f"'{column}' runs from {known.min():g} to {known.max():g}, so {threshold:g} leaves one"
            " class only. Choose a value between.",
            ("threshold",),
        )
    rows.columns[column] = threshold_classes(values, threshold, names)
    return names[1]


def threshold_classes(values: Floats, threshold: float, names: list[str]) -> NDArray[np.object_]:
    """The first name up to the threshold, the second above it, and "" for a missing value."""
    return np.array([*names, ""], dtype=object)[np.where(np.isnan(values), 2, values > threshold)]


def choose_classes(rows: Rows, column: str, classes: Sequence[str | bool]) -> list[str]:
    """Keep the rows of these classes, or check that each label is one. Say what was left out."""
    codes, written = pd.factorize(rows.columns[column])
    labels = rows.columns[column] = np.array(list(map(plain, written)), dtype=object)[codes]
    present = [label for label in pd.unique(labels) if label]
    if not classes:
        _require_classes(rows, column, present)
        return []
    chosen = [_find_class(name, present, "classes") for name in classes]
    if len(set(chosen)) < 2:
        raise InputError("List two or more different classes.", ("classes",))
    if not (index := NameIndex(chosen)).twins():
        for label in present:
            if label in index and label not in chosen:
                _refuse_twin(rows, column, chosen[index.positions(label)[0]], label)
    wanted = pd.Series(labels).isin(chosen).to_numpy()
    others = pd.Series(labels[~wanted]).replace("", "no label").value_counts()
    rows.keep(wanted)
    each = listed(f"{label} {count:,}" for label, count in others.items())
    return [f"Left out {counted(others.sum(), 'row')} of other classes ({each})."] if each else []


def fields(rows: Rows, positive: str | bool | None, are_chosen: bool) -> dict[str, Any]:
    """The fields of `Dataset` for the labels, any order of the classes, and any probabilities.

    Unless the classes `are_chosen`, each column of probabilities is one, even if never the label.
    """
    label = rows.roles.label
    chances: Any = rows.fields.get("label_probabilities")
    assert label
    if chances is not None:
        chances = (
            pd.DataFrame(chances, columns=list(label.probabilities)).groupby(rows.owners).mean()
        )
    names = rows.per_example(label.name) if label.name else chances.idxmax(axis=1).to_numpy(object)
    present = np.unique(typed(pd.unique(names))).astype(str).tolist()
    found: dict[str, Any] = {"labels": typed(names)}
    if chances is not None and not are_chosen:
        labelled = NameIndex(present)
        rare = [name for name in chances if name not in labelled and chances[name].any()]
        present = np.unique(typed(np.array([*present, *rare], dtype=object))).astype(str).tolist()
    if positive is not None:
        present = _positive_last(present, positive)
    if positive is not None or chances is not None:
        found["classes"] = typed(np.array(present, dtype=object)).tolist()
    if chances is not None:
        found["label_probabilities"] = _of_classes(rows, chances, present)
    return found


def _of_classes(rows: Rows, chances: Any, classes: list[str]) -> Floats:
    """The probabilities of these classes, given that the example is of one of them."""
    columns = list(chances)
    for name in classes:
        if len(NameIndex(columns).positions(name)) != 1:
            problem = f"No column holds the probability of '{name}', only of {listed(columns)}."
            raise InputError(problem, ("label_probabilities",))
    order = [NameIndex(columns).positions(name)[0] for name in classes]
    if others := [name for j, name in enumerate(columns) if j not in order]:
        warn(
            f"No example is labelled {listed(others)}, so the other classes share that probability."
        )
    own: Floats = chances.to_numpy()[:, order]
    problem = (
        "The probabilities give '{}' and every other class that is used no chance. Correct them."
    )
    rows.refuse(own.sum(axis=1)[rows.owners] == 0, rows.roles.answer, problem)
    return np.asarray(own / own.sum(axis=1, keepdims=True))


def _positive_last(present: list[str], positive: str | bool) -> list[str]:
    if len(present) > 2:
        raise InputError(
            f"There are {len(present)} classes ({listed(present)}). Choose two with `classes`, or"
            " remove `positive` to fit each against the rest.",
            ("positive",),
        )
    last = _find_class(positive, present, "positive")
    return sorted(present, key=last.__eq__)


def _find_class(name: str | bool, present: Sequence[str], key: str) -> str:
    positions = NameIndex(present).positions(plain(str(name)))
    if len(positions) != 1:
        raise InputError(f"No example has the label '{name}'. {suggest(name, present)}", (key,))
    return present[positions[0]]


def typed(labels: NDArray[Any]) -> NDArray[Any]:
    """Integers if that loses nothing, as pandas would read them; else text."""
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in pd.unique(labels))
    return labels.astype(np.int64 if whole else str)


def _require_classes(rows: Rows, column: str, present: list[str]) -> None:
    fractional = any(re.fullmatch(r"-?\d*[.,]\d+", label) for label in present)
    if len(present) > (_MAX_FRACTIONAL_CLASSES if fractional else MAX_CLASSES):
        raise InputError(
            f"'{column}' has {len(present):,} different values, so it does not look like classes."
            " To predict a number, name it as `target` in place of `label`. Or set `threshold` to"
            " split it in two, or list the `classes`.",
            ("label",),
        )
    if twins := NameIndex(present).twins():
        _refuse_twin(rows, column, *twins[:2])
    for label in present:
        if label.lower() in MISSING and label.lower() not in _NAMES:
            problem = (
                "'{}' may be a class or a missing label. List the `classes`, with or without it;"
                " rows of any other label are left out."
            )
            rows.refuse(rows.columns[column] == label, column, problem)


def _refuse_twin(rows: Rows, column: str, one: str, other: str) -> None:
    problem = (
        f"'{{}}' differs from the label '{one}' only in how it is typed. Write them alike, or list"
        " both under `classes` if they are two."
    )
    rows.refuse(rows.columns[column] == other, column, problem)
