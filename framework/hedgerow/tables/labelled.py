"""A table and its options -> `Dataset`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hedgerow.arrays import Bools
from hedgerow.data.dataset import Dataset
from hedgerow.errors import InputError, suggest
from hedgerow.tables import labels, leaks, targets
from hedgerow.tables.cells import NotANumberError
from hedgerow.tables.features import unflagged
from hedgerow.tables.formats import open_table
from hedgerow.tables.matching import match_layout
from hedgerow.tables.missing import settle_missing
from hedgerow.tables.names import Names, counted, listed
from hedgerow.tables.rows import Rows
from hedgerow.tables.table import Table

if TYPE_CHECKING:
    from hedgerow.tables.reader import TableReader


class Reading:
    """One reading of a table, with the columns that the options name as its header spells them."""

    def __init__(self, options: "TableReader", split: str | None = None) -> None:
        self.options = options
        answer = options.label or options.target
        assert answer
        self.table = open_table(options.path, options, [answer])
        self.split = split and self.table.spelling(split)
        self.layout = match_layout(self.table, options, self.split)
        self.answer = self.table.spelling(answer)
        self.error, self.weight, self.group = (
            name and self.table.spelling(name)
            for name in (options.target_error, options.weight, options.group)
        )

    def dataset(self, test_path: Path | None = None, test_values: Sequence[str] = ()) -> Dataset:
        """The examples; with a test file, or the test values of `split`, also `is_test`."""
        options, rows = self.options, self._rows(self.table)
        leaks.refuse_ids(rows, options)
        notes = [*self.table.notes, *self._unused(rows)]
        if test_path:
            rows = rows.followed_by(self._rows(open_table(test_path, options, [self.answer])))
        n_read, positive = len(rows.places), options.positive
        if options.threshold is not None:
            positive = labels.apply_threshold(rows, self.answer, options.threshold)
        elif options.label:
            notes += labels.choose_classes(rows, self.answer, options.classes)
        notes += settle_missing(rows, options.missing)
        leaks.warn_of_leaks(rows, self.answer, self.group)

        key = self.layout.replicates or self.layout.id
        ids = (
            rows.per_example(key) if key else rows.positions if len(rows.places) < n_read else None
        )
        is_test = self._is_test(rows, test_values) if test_path or self.split else None
        if is_test is not None:
            leaks.warn_of_overlap(rows, is_test, [key, self.group])
        return Dataset(
            rows.data(),
            groups=rows.per_example(self.group).astype(str) if self.group else None,
            layout=self.layout,
            notes=notes,
            weights=targets.weight_values(rows, self.weight) if self.weight else None,
            ids=ids,
            is_test=is_test,
            **self._answers(rows, positive),
        )

    def _rows(self, table: Table) -> Rows:
        options = self.options
        numeric = options.target or options.threshold is not None
        texts = [None if numeric else self.answer, self.group, self.split]
        numbers = [self.answer if numeric else None, self.error, self.weight]
        try:
            rows = Rows.read(table, self.layout, [*filter(None, texts)], [*filter(None, numbers)])
        except NotANumberError as error:
            if not options.target or error.column != self.answer:
                raise
            cure = "Write a plain number. If the column holds classes, name it as `label` instead."
            raise InputError(f"{error.fault} {cure}", ("target",)) from None
        for column in filter(None, numbers[:2]):
            rows.columns[column] = unflagged(rows.columns[column], options.flags_of(self.answer))
        for name, noun in [(self.error, "standard deviation"), (self.weight, "weight")]:
            if name:
                targets.require_nonnegative(rows, name, noun)
        return rows

    def _answers(self, rows: Rows, positive: str | bool | None) -> dict[str, Any]:
        """The fields of `Dataset` that hold what is to be predicted."""
        if self.options.target:
            errors = rows.per_example(self.error) if self.error else None
            return {"target": targets.target_values(rows, self.answer), "target_error": errors}
        names = rows.per_example(self.answer)
        classes = None if positive is None else labels.positive_last(names, positive)
        return {"labels": labels.typed(names), "classes": classes}

    def _is_test(self, rows: Rows, test_values: Sequence[str]) -> Bools:
        if self.split:
            codes, written = pd.factorize(rows.per_example(self.split))
            present = [labels.plain(value) for value in written]
            chosen = []
            for value in test_values:
                if (name := labels.plain(str(value))) not in (index := Names(present)):
                    cure = suggest(value, present)
                    raise InputError(f"No row has '{value}' in '{self.split}'. {cure}")
                chosen += index.alike(name)
            is_test = np.isin(codes, chosen)
        else:
            is_test = rows.in_second[rows.firsts]
        if is_test.all() or not is_test.any():
            side = "train" if is_test.all() else "test"
            raise InputError(f"No row is left to {side} on. Check the split, and `classes`.")
        return is_test

    def _unused(self, rows: Rows) -> list[str]:
        """A note of the columns that nothing was said about."""
        table, options = rows.table, self.options
        patterns = options.columns.by_role().values()
        excluded = [p.replace("{}", name) for name in options.exclude for p in ["{}", *patterns]]
        said = [*rows.layout.columns(), *rows.columns, *excluded, *filter(None, [options.id])]
        used = {j for name in said for j in table.index.positions(name)}
        unused = [name or f"number {j + 1}" for j, name in enumerate(table.names) if j not in used]
        return [f"{counted(len(unused), 'column')} not used: {listed(unused)}."] if unused else []
