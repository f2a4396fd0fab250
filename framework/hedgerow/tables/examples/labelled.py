"""A training table and its options -> `Dataset`, and the `Layout` that reads later tables."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.arrays import Bools
from hedgerow.data.dataset import Dataset
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, suggest
from hedgerow.tables.cells.formats import frame_table, open_table
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.examples import labels, leaks, pairings, subjects
from hedgerow.tables.examples.features import InlineErrorsError
from hedgerow.tables.examples.layout import Layout
from hedgerow.tables.examples.missing import settle_missing
from hedgerow.tables.examples.rows import Rows, read_rows
from hedgerow.tables.examples.sentinels import Watch
from hedgerow.tables.names import NameIndex, counted, listed, plain
from hedgerow.tables.roles.matching import match_roles
from hedgerow.tables.roles.options import ColumnOptions, ReaderOptions
from hedgerow.tables.roles.pivot import pivoted, plan_pivot

_SENTINEL_CURE = "set `flags: {}`"


def read_first_frame(frame: Any, options: ColumnOptions) -> UncertainData:
    """The examples that the options describe, with the layout that reads more like them."""
    if options.missing == "drop":
        problem = "The labels would no longer match the rows. Use `frame.dropna()` first."
        raise InputError(problem, ("missing",))
    rows, layout, _ = _first_rows(frame_table(frame), options, None, answered=False)
    settle_missing(rows, options.missing, can_drop=False)
    data = rows.data(frame)
    data.layout = layout
    return data


def read_dataset(
    options: ReaderOptions,
    test_path: Path | None = None,
    split: str | None = None,
    test_values: Sequence[str] = (),
) -> Dataset:
    """The examples; with a test file, or the test values of the column `split`, also `is_test`."""
    table = open_table(options.path, options, options.expected())
    rows, layout, notes = _first_rows(table, options, split, answered=True)
    notes += _unused(rows, options)
    if test_path:
        table = pivoted(open_table(test_path, options, options.expected()), layout.pivot)
        [more] = read_rows(
            table, layout, watch := Watch(layout), **_others(rows.table, options, split)
        )
        notes += watch.warn(_SENTINEL_CURE)
        rows = rows.followed_by(more)

    answer, n_read, positive = layout.answer, len(rows), options.positive
    group, weight, split = (
        n and rows.table.spelling(n) for n in (options.group, options.weight, split)
    )
    if weight:
        problem = "{} is a negative weight. Correct it, or empty the cell."
        rows.refuse(rows.columns[weight] < 0, weight, problem)
    if options.threshold is not None:
        positive = labels.apply_threshold(rows, answer, options.threshold)
    elif options.label:
        notes += labels.choose_classes(rows, answer, options.classes)
    notes += settle_missing(rows, options.missing)
    leaks.warn_of_leaks(rows, answer, group)
    subjects.check_features(rows, answer, options)

    is_test = _is_test(rows, split, test_values) if test_path or split else None
    if is_test is not None:
        leaks.warn_of_overlap(rows, is_test, [layout.key, group])
    data = rows.data()
    if data.n_limits:
        notes.append(
            f"{counted(data.n_limits, 'cell')} of upper or lower limits. `auto`, `mixture` and"
            " `denoise` use them as such. A model that takes one for the value warns of it."
        )
    if weight and not rows.columns[weight].any():
        raise InputError(f"Every weight in '{weight}' is zero. Name another column.", ("weight",))
    positions = rows.origins[:, 2] if len(rows) < n_read else None
    return Dataset(
        data,
        groups=rows.per_example(group).astype(str) if group else None,
        layout=layout,
        notes=notes,
        weights=rows.per_example(weight) if weight else None,
        ids=rows.per_example(layout.key) if layout.key else positions,
        is_test=is_test,
        **(_targets(rows, answer) if options.target else labels.fields(rows, answer, positive)),
    )


def _first_rows(
    table: RawTable, options: ColumnOptions, split: str | None, answered: bool
) -> tuple[Rows, Layout, list[str]]:
    """The rows of a table that no layout describes yet, their layout, and notes for the user."""
    table = pivoted(table, pivot := plan_pivot(table, options))
    others = _others(table, options, split) if answered else {}
    roles = match_roles(table, options, split)
    try:
        [rows] = read_rows(table, roles, watch := Watch(roles), **others)
    except InlineErrorsError:  # Looked for only now, so that other tables are read once.
        roles = match_roles(table, options, split, inline_in=roles)
        [rows] = read_rows(table, roles, watch := Watch(roles), **others)
    leaks.refuse_ids(rows, options)
    pairings.warn_of_pairings(rows, options)
    notes = [*table.notes, *watch.warn(_SENTINEL_CURE)]
    return rows, replace(Layout(**vars(roles)), pivot=pivot, usual=watch.usual()), notes


def _others(table: RawTable, options: ColumnOptions, split: str | None) -> dict[str, Any]:
    """What `read_rows` must read of a training table beside the features."""
    texts = [table.spelling(name) for name in (options.group, split) if name]
    numbers = [table.spelling(options.weight)] if options.weight else []
    return {"answered": True, "texts": texts, "numbers": numbers}


def _targets(rows: Rows, column: str) -> dict[str, Any]:
    """The fields of `Dataset` that hold the number to predict, which must vary."""
    values, errors = rows.per_example(column), rows.fields.get("target_error")
    if not np.ptp(values):
        raise InputError(
            f"{rows.table.origin}, column '{column}': The target is constant, {values[0]:g} in"
            " every row, so there is nothing to predict. Name another column.",
            ("target",),
        )
    return {"target": values, "target_error": None if errors is None else errors[rows.firsts]}


def _is_test(rows: Rows, split: str | None, test_values: Sequence[str]) -> Bools:
    is_test = rows.in_test_table[rows.firsts]
    if split:
        codes, written = pd.factorize(rows.per_example(split))
        present = list(map(plain, written))
        for value in test_values:
            if not (chosen := NameIndex(present).alike(plain(str(value)))):
                raise InputError(f"No row has '{value}' in '{split}'. {suggest(value, present)}")
            is_test |= np.isin(codes, chosen)
    if is_test.all() or not is_test.any():
        side = "train" if is_test.all() else "test"
        raise InputError(f"No row is left to {side} on. Check the split, and `classes`.")
    return is_test


def _unused(rows: Rows, options: ColumnOptions) -> list[str]:
    """A note of the columns that nothing was said about."""
    table, patterns = rows.table, ["{}", *options.patterns().values()]
    excluded = [pattern.replace("{}", name) for name in options.exclude for pattern in patterns]
    said = [*rows.roles.wide_columns(), *rows.columns, *excluded, *options.reserved()]
    used = {j for name in said for j in table.index.positions(name)}
    unused = [name or f"number {j + 1}" for j, name in enumerate(table.names) if j not in used]
    return [f"{counted(len(unused), 'column')} not used: {listed(unused)}."] if unused else []
