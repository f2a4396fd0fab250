"""A training table and its options -> `Dataset`, and the `Layout` that reads later tables."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.arrays import Bools
from hedgerow.data.dataset import Dataset
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, suggest
from hedgerow.tables.cells.columnar import frame_table
from hedgerow.tables.cells.formats import open_table
from hedgerow.tables.cells.numbers import has_errors
from hedgerow.tables.cells.parsing import read_cells
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.cells.totals import without_totals
from hedgerow.tables.examples import labels, leaks, pairings, subjects, targets
from hedgerow.tables.examples.answers import answer_columns
from hedgerow.tables.examples.layout import Layout
from hedgerow.tables.examples.missing import settle_missing
from hedgerow.tables.examples.rows import Rows, read_rows
from hedgerow.tables.examples.sentinels import Watch
from hedgerow.tables.examples.values import InlineErrorsError
from hedgerow.tables.names import NameIndex, counted, listed, plain
from hedgerow.tables.roles.columns import ColumnRoles
from hedgerow.tables.roles.matching import match_roles
from hedgerow.tables.roles.options import ColumnOptions, ReaderOptions
from hedgerow.tables.roles.pivot import pivoted, plan_pivot

_SENTINEL_CURE = "set `flags: {}`"


def read_first_frame(frame: Any, options: ColumnOptions) -> UncertainData:
    """The examples that the options describe, with the layout that reads more like them."""
    if options.missing == "drop":
        problem = "The labels would no longer match the rows. Use `frame.dropna()` first."
        raise InputError(problem, ("missing",))
    rows, layout, _ = _first_rows(frame_table(frame), options, None)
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
    table = without_totals(open_table(options.path, options, options.expected()))
    rows, layout, notes = _first_rows(table, options, split)
    notes += [*_unused(rows, options), *leaks.drop_sum(rows)]
    group, split = (name and rows.table.spelling(name) for name in (options.group, split))
    if test_path:
        table = without_totals(open_table(test_path, options, options.expected()))
        texts = [name for name in (group, split) if name]
        [more] = read_rows(pivoted(table, layout.pivot), layout, watch := Watch(layout), texts)
        notes += [*table.notes, *watch.warn(_SENTINEL_CURE)]
        rows = rows.followed_by(more)

    answer, weight, n_read, positive = layout.answer, layout.weight, len(rows), options.positive
    if options.threshold is not None:
        positive = labels.apply_threshold(rows, answer, options.threshold)
    elif not options.target:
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
            f"{counted(data.n_limits, 'cell')} of upper or lower limits among the features."
        )
    if weight and not rows.columns[weight].any():
        raise InputError(f"Every weight in '{weight}' is zero. Name another column.", ("weight",))
    if options.target:
        answers = targets.training_targets(rows, options.target_range)
    else:
        answers = labels.fields(rows, positive, bool(options.classes))
    positions = rows.origins[:, 2] if len(rows) < n_read else None
    return Dataset(
        data,
        groups=rows.per_example(group).astype(str) if group else None,
        layout=layout,
        notes=notes,
        weights=rows.per_example(weight) if weight else None,
        ids=rows.per_example(layout.key) if layout.key else positions,
        is_test=is_test,
        **answers,
    )


def _first_rows(
    table: RawTable, options: ColumnOptions, split: str | None
) -> tuple[Rows, Layout, list[str]]:
    """The rows of a table that no layout describes yet, their layout, and notes for the user."""
    table = pivoted(table, pivot := plan_pivot(table, options))
    labelled = isinstance(options, ReaderOptions)
    texts = [name for name in (options.group, split) if name and labelled]

    def read(roles: ColumnRoles) -> tuple[ColumnRoles, Rows, Watch]:
        own = roles if labelled else replace(roles, target=None, label=None, weight=None)
        [rows] = read_rows(table, own, watch := Watch(roles), list(map(table.spelling, texts)))
        return roles, rows, watch

    roles = match_roles(table, options, split)
    try:
        roles, rows, watch = read(roles)
    except InlineErrorsError:  # Looked for only now, so that other tables are read once.
        means = [feature.mean for feature in roles.measured() if feature.mean]
        inline = {
            n for cells in read_cells(table, [], means) for n in means if has_errors(cells, n)
        }
        roles, rows, watch = read(match_roles(table, options, split, inline))
    leaks.refuse_ids(rows, options)
    pairings.warn_of_pairings(rows, options)
    notes = [*table.notes, *_conversions(roles), *watch.warn(_SENTINEL_CURE)]
    return rows, replace(Layout(**vars(roles)), pivot=pivot, usual=watch.usual()), notes


def _conversions(roles: ColumnRoles) -> list[str]:
    units = listed(f"'{f.name}' in {f.common_unit}" for f in roles.measured() if f.common_unit)
    errors = listed(
        f"'{f.name}' by {f.errors_per_unit:g}" for f in roles.measured() if f.errors_per_unit
    )
    notes = [f"Read every row of {units}."] * bool(units)
    return notes + [f"To be in their values' units, divided the errors of {errors}."] * bool(errors)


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
    said = [
        *rows.roles.wide_columns(),
        *rows.roles.target_correlations,
        *rows.columns,
        *chain(*answer_columns(rows.roles)),
        *excluded,
        *options.reserved(),
    ]
    used = {j for name in said for j in table.index.positions(name)}
    unused = [name or f"number {j + 1}" for j, name in enumerate(table.names) if j not in used]
    return [f"{counted(len(unused), 'column')} not used: {listed(unused)}."] if unused else []
