"""A table of new examples, read as a model's training table was."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from hedgerow.arrays import Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.plugin.declared import param
from hedgerow.plugin.validation import as_list, build
from hedgerow.tables.cells.columnar import frame_table
from hedgerow.tables.cells.formats import open_table
from hedgerow.tables.cells.parsing import read_cells
from hedgerow.tables.cells.table import FileOptions, RawTable
from hedgerow.tables.examples.missing import Gaps, settle_missing, summary
from hedgerow.tables.examples.rows import Rows, read_rows
from hedgerow.tables.examples.sentinels import Watch
from hedgerow.tables.names import counted
from hedgerow.tables.roles.columns import ColumnRoles
from hedgerow.tables.roles.companions import with_new_companions
from hedgerow.tables.roles.options import DetectionLimits, Flags, by_feature
from hedgerow.tables.roles.pivot import pivoted
from hedgerow.tables.roles.settings import stated_limits

#: A block ends with the first batch that takes it past this many values.
BLOCK_CELLS = 1 << 19
SENTINEL_CURE = "pass `--set 'flags={}'`"


class NewTableOptions(FileOptions):
    missing: Literal["keep", "drop"] = param("What becomes of incomplete rows.", default="keep")
    flags: Flags = param("What stands for a missing cell, beside the model's flags.", default=[])
    detection_limits: DetectionLimits = param(
        "The limit of a non-detect that has no number, in place of the model's.", default=None
    )


class Unlabelled(NamedTuple):
    """A block of examples. `positions` count those of the whole table, dropped ones too, from 0."""

    data: UncertainData
    ids: Any
    notes: list[str]
    carried: Any
    positions: Ints


def read_frame(frame: Any, roles: ColumnRoles) -> tuple[UncertainData, Any]:
    """A DataFrame's examples, and their ids."""
    table = pivoted(frame_table(frame), roles.pivot)
    roles = with_new_companions(table, roles.without_answer())
    [rows] = read_rows(table, roles, watch := Watch(roles))
    watch.warn("make those cells NaN, or train with `flags: {}`")
    settle_missing(rows, "keep", can_drop=False)
    return rows.data(frame), rows.ids()


def read_blocks(
    source: Path | Any,
    roles: ColumnRoles,
    settings: Mapping[str, Any],
    fills_in: Callable[[UncertainData], bool],
    cells: int | None = BLOCK_CELLS,
    carry: Sequence[str] = (),
) -> Iterator[Unlabelled]:
    """The examples of a file or a frame in blocks of about that many values, none of them empty.

    Missing values are refused unless the model `fills_in` all of them. A mistake is raised when
    its block is reached, and the last block has the notes for the whole file. Replicates and long
    tables come as one block, since the rows of an example can be anywhere. The columns to
    `carry` come with them as a DataFrame of text.
    """
    table, roles, options = opened(source, roles.without_answer(), settings)
    watch, size = Watch(roles), None if roles.replicates else cells
    blocks = read_rows(table, roles, watch, carry=carry, cells=size)
    tally, held = _Tally(table, options.missing == "drop", carry), None
    for rows, following in pairwise(chain(blocks, [None])):
        assert rows
        if following or tally.rows:  # So that a message's counts are not taken for the file's.
            span = f"{table.origin}, in {table.unit}s {rows.places[0]} to {rows.places[-1]},"
        else:
            span = table.origin
        if examples := tally.examples(rows, span, fills_in, is_last=not following):
            if held:
                yield held
            held = examples
    assert held
    watch.warn(SENTINEL_CURE)
    yield held._replace(notes=tally.notes(has_ids=held.ids is not None))


def read_records(
    source: Path | Any,
    roles: ColumnRoles,
    settings: Mapping[str, Any],
    examples: Sequence[int] | None = None,
) -> Any:
    """The cells as text, in a DataFrame whose index says which example each row is of.

    Examples count from 0, and those that `read_blocks` would drop count too. Give `examples` for
    only their rows.
    """
    expected = [name for name in roles.columns() if name != roles.id]
    table = open_table(
        source, build(NewTableOptions, settings), [*expected, *filter(None, [roles.answer])]
    )
    key = roles.pivot.key if roles.pivot else roles.replicates
    key = table.spelling(key) if key and key in table.index else None
    names = [name for name in table.names if name and table.names.count(name) == 1]
    parts, owners, count = [], dict[str, int](), 0
    for cells in read_cells(table, [], names):
        index = np.arange(count, count := count + len(cells.places))
        if key:
            index = np.array([owners.setdefault(name, len(owners)) for name in cells.keys(key)])
        rows = (
            np.arange(len(index)) if examples is None else np.flatnonzero(np.isin(index, examples))
        )
        chosen = replace(cells, arrays={n: own.take(rows) for n, own in cells.arrays.items()})
        texts = {name: chosen.texts(name) for name in names if cells.is_flat(name)}
        parts.append(pd.DataFrame(texts, index=index[rows], dtype=object))
    return pd.concat(parts)


def opened(
    source: Path | Any, roles: ColumnRoles, settings: Mapping[str, Any]
) -> tuple[RawTable, ColumnRoles, NewTableOptions]:
    """The table after any pivot, and the roles with what the settings add to them."""
    options = build(NewTableOptions, settings)
    table = open_table(source, options, [name for name in roles.columns() if name != roles.id])
    if roles.replicates and roles.replicates not in table.index:
        raise InputError(
            f"{table.origin} has no column '{roles.replicates}'. Add it: this model reads the rows"
            " that share its value as the replicates of one example."
        )
    names, measured = [feature.name for feature in roles.measured()], []
    flags, limits = (
        by_feature(k, getattr(options, k), names) for k in ("flags", "detection_limits")
    )
    for feature, own, limit in zip(roles.measured(), flags, limits, strict=True):
        stated = feature.stated_limits if limit is None else stated_limits(feature, limit)
        measured.append(
            replace(feature, flags=[*feature.flags, *as_list(own)], stated_limits=stated)
        )
    target = measured.pop() if roles.target else None
    roles = replace(roles, features=measured, target=target)
    table = pivoted(replace(table, notes=()), roles.pivot)
    return table, with_new_companions(table, roles), options


class _Tally:
    """Settles each block's missing cells, and counts them for the whole file."""

    def __init__(self, table: RawTable, drops: bool, carry: Sequence[str]) -> None:
        self.table, self.drops, self.carry = table, drops, carry
        self.rows = self.incomplete = self.first = self.last = 0
        self.missing = Counter[str]()

    def examples(
        self, rows: Rows, origin: str, fills_in: Callable[[UncertainData], bool], is_last: bool
    ) -> Unlabelled | None:
        self.first, self.last = self.first if self.rows else rows.places[0], rows.places[-1]
        self.rows += len(rows)
        rows.fields["example"] = rows.owners if rows.roles.replicates else rows.origins[:, 2]
        if gaps := Gaps.of(rows):
            self.missing.update(gaps.counts())
            self.incomplete += int(gaps.incomplete().sum())
            if not self.drops and (gaps.others or not fills_in(rows.data())):
                bare = (
                    " A value with no error bar counts as missing."
                    if rows.fields["bare"].any()
                    else ""
                )
                raise InputError(
                    f"{gaps.report(origin)}{bare} This model cannot fill them in. Complete them,"
                    " pass `--set missing=drop` to label the other rows, or train with `denoise`"
                    " or `impute`."
                )
            others_remain = not is_last or self.incomplete < self.rows
            if self.drops and gaps.incomplete().all() and others_remain:
                return None
            settle_missing(rows, "drop" if self.drops else "keep")
        ids, positions = rows.ids(), rows.fields["example"][rows.firsts]
        if ids is None and self.drops:  # The output could not be matched otherwise.
            ids = pd.Series(rows.places, name=self.table.unit)
        return Unlabelled(rows.data(), ids, [], rows.carried(self.carry), positions)

    def notes(self, has_ids: bool) -> list[str]:
        notes = list(self.table.notes)
        if self.missing and self.drops:
            share = f"{self.incomplete:,} of {self.rows:,} rows"
            notes.append(f"Left out {share}, for {summary(self.missing)}.")
        elif self.missing:
            notes.append(f"Kept {summary(self.missing)}.")
        if not has_ids and (skipped := self.last - self.first + 1 - self.rows):
            notes.append(
                f"Skipped {counted(skipped, self.table.unit)} without data between the rows."
            )
        return notes
