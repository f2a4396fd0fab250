"""A file of new examples, read as a model's training table was."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd

from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.plugin.declared import param
from hedgerow.plugin.validation import as_list, build
from hedgerow.tables.cells.formats import frame_table, open_table
from hedgerow.tables.cells.table import FileOptions, RawTable
from hedgerow.tables.examples.missing import Gaps, settle_missing, summary
from hedgerow.tables.examples.rows import Rows, read_rows
from hedgerow.tables.examples.sentinels import Watch
from hedgerow.tables.names import counted
from hedgerow.tables.roles.columns import ColumnRoles
from hedgerow.tables.roles.options import Flags, by_feature
from hedgerow.tables.roles.pivot import pivoted

#: A block ends with the first batch that takes it past this many values.
BLOCK_CELLS = 1 << 19


class _Options(FileOptions):
    missing: Literal["keep", "drop"] = param("What becomes of incomplete rows.", default="keep")
    flags: Flags = param("What stands for a missing cell, beside the model's flags.", default=[])


class Unlabelled(NamedTuple):
    data: UncertainData
    ids: Any
    notes: list[str]


def read_frame(frame: Any, roles: ColumnRoles) -> tuple[UncertainData, Any]:
    """A DataFrame's examples, and their ids."""
    [rows] = read_rows(pivoted(frame_table(frame), roles.pivot), roles, watch := Watch(roles))
    watch.warn("make those cells NaN, or train with `flags: {}`")
    settle_missing(rows, "keep", can_drop=False)
    return rows.data(frame), rows.ids()


def read_blocks(
    path: Path,
    roles: ColumnRoles,
    settings: Mapping[str, Any],
    fills_in: Callable[[UncertainData], bool],
    cells: int | None = BLOCK_CELLS,
) -> Iterator[Unlabelled]:
    """The examples in blocks of about that many values, none of them empty.

    Missing values are refused unless the model `fills_in` all of them. A mistake is raised when
    its block is reached, and the last block has the notes for the whole file. Replicates and long
    tables come as one block, since the rows of an example can be anywhere.
    """
    options = build(_Options, settings)
    roles = _with_flags(roles, options.flags)
    table, watch = _opened(path, roles, options), Watch(roles)
    blocks = read_rows(table, roles, watch, cells=None if roles.replicates else cells)
    tally, held = _Tally(table, options.missing == "drop"), None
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
    watch.warn("pass `--set 'flags={}'`")
    yield held._replace(notes=tally.notes(has_ids=held.ids is not None))


def _opened(path: Path, roles: ColumnRoles, options: FileOptions) -> RawTable:
    table = open_table(path, options, [name for name in roles.columns() if name != roles.id])
    if roles.replicates and roles.replicates not in table.index:
        raise InputError(
            f"{table.origin} has no column '{roles.replicates}'. Add it: this model reads the rows"
            " that share its value as the replicates of one example."
        )
    return pivoted(replace(table, notes=()), roles.pivot)


def _with_flags(roles: ColumnRoles, flags: Flags) -> ColumnRoles:
    further = by_feature("flags", flags, [feature.name for feature in roles.features])
    features = [
        replace(feature, flags=[*feature.flags, *as_list(own)])
        for feature, own in zip(roles.features, further, strict=True)
    ]
    return replace(roles, features=features)


class _Tally:
    """Settles each block's missing cells, and counts them for the whole file."""

    def __init__(self, table: RawTable, drops: bool) -> None:
        self.table, self.drops = table, drops
        self.rows = self.incomplete = self.first = self.last = 0
        self.missing = Counter[str]()

    def examples(
        self, rows: Rows, origin: str, fills_in: Callable[[UncertainData], bool], is_last: bool
    ) -> Unlabelled | None:
        self.first, self.last = self.first if self.rows else rows.places[0], rows.places[-1]
        self.rows += len(rows)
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
        ids = rows.ids()
        if ids is None and self.drops:  # The output could not be matched otherwise.
            ids = pd.Series(rows.places, name=self.table.unit)
        return Unlabelled(rows.data(), ids, [])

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
