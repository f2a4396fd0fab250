"""A table and its options -> `Dataset`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hedgerow.arrays import Bools
from hedgerow.data.dataset import Dataset
from hedgerow.errors import InputError, suggest
from hedgerow.tables import labels, leaks, subjects, targets
from hedgerow.tables.cells import NotANumberError
from hedgerow.tables.first_reading import FirstReading
from hedgerow.tables.formats import open_table
from hedgerow.tables.missing import settle_missing
from hedgerow.tables.names import Names, counted, listed, plain
from hedgerow.tables.rows import Rows
from hedgerow.tables.table import Table

if TYPE_CHECKING:
    from hedgerow.tables.reader import TableReader


class Reading:
    """One reading of a table, with the columns that the options name as its header spells them."""

    def __init__(self, options: "TableReader", split: str | None = None) -> None:
        self.options, answer = options, options.label or options.target
        assert answer
        self.expected = [options.pivot.names if options.pivot else answer]
        self.first = FirstReading(open_table(options.path, options, self.expected), options, split)
        self.split, spelling = self.first.split, self.first.table.spelling
        self.answer = spelling(answer)
        self.error, self.weight, self.group = (
            name and spelling(name)
            for name in (options.target_error, options.weight, options.group)
        )

    def dataset(self, test_path: Path | None = None, test_values: Sequence[str] = ()) -> Dataset:
        """The examples; with a test file, or the test values of `split`, also `is_test`."""
        options, rows = self.options, self._rows()
        unused, layout = self._unused(rows), rows.layout
        if test_path:
            rows = rows.followed_by(self._rows(open_table(test_path, options, self.expected)))
        notes = [*self.first.notes, *unused]
        n_read, positive = len(rows.places), options.positive
        if options.threshold is not None:
            positive = labels.apply_threshold(rows, self.answer, options.threshold)
        elif options.label:
            notes += labels.choose_classes(rows, self.answer, options.classes)
        notes += settle_missing(rows, options.missing)
        leaks.warn_of_leaks(rows, self.answer, self.group)
        subjects.check_features(rows, self.answer, options)

        key = layout.replicates or layout.id
        ids = (
            rows.per_example(key) if key else rows.positions if len(rows.places) < n_read else None
        )
        is_test = self._is_test(rows, test_values) if test_path or self.split else None
        if is_test is not None:
            leaks.warn_of_overlap(rows, is_test, [key, self.group])
        data = rows.data()
        if data.n_limits:
            notes.append(
                f"{counted(data.n_limits, 'cell')} of upper or lower limits. `auto`, `mixture` and"
                " `denoise` use them as such. A model that takes one for the value warns of it."
            )
        return Dataset(
            data,
            groups=rows.per_example(self.group).astype(str) if self.group else None,
            layout=layout,
            notes=notes,
            weights=targets.weight_values(rows, self.weight) if self.weight else None,
            ids=ids,
            is_test=is_test,
            **self._answers(rows, positive),
        )

    def _rows(self, second: Table | None = None) -> Rows:
        """The rows of the training table, or of a second one."""
        options, flags = self.options, self.options.of_answer("flags")
        numeric = options.target or options.threshold is not None
        texts = [*filter(None, [None if numeric else self.answer, self.group, self.split])]
        numbers = dict.fromkeys(filter(None, [self.answer if numeric else None, self.error]), flags)
        numbers |= {self.weight: []} if self.weight else {}
        try:
            if second:
                rows = self.first.rows_like_those(second, texts, numbers)
            else:
                rows = self.first.rows(texts, numbers)
        except NotANumberError as error:
            if not options.target or error.column != self.answer:
                raise
            cure = "Write a plain number. If the column holds classes, name it as `label` instead."
            raise InputError(f"{error.fault} {cure}", ("target",)) from None
        for name, noun in [(self.error, "standard deviation"), (self.weight, "weight")]:
            if name:
                targets.require_nonnegative(rows, name, noun)
        return rows

    def _answers(self, rows: Rows, positive: str | bool | None) -> dict[str, Any]:
        """The fields of `Dataset` that hold what is to be predicted."""
        if self.options.target:
            [sigmas, *_] = self.options.of_answer("sigmas") or [1]
            errors = rows.per_example(self.error) / sigmas if self.error else None
            return {"target": targets.target_values(rows, self.answer), "target_error": errors}
        names = rows.per_example(self.answer)
        classes = None if positive is None else labels.positive_last(names, positive)
        return {"labels": labels.typed(names), "classes": classes}

    def _is_test(self, rows: Rows, test_values: Sequence[str]) -> Bools:
        if self.split:
            codes, written = pd.factorize(rows.per_example(self.split))
            present = [plain(value) for value in written]
            chosen = []
            for value in test_values:
                if (name := plain(str(value))) not in (index := Names(present)):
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
        patterns = options.patterns().values()
        excluded = [p.replace("{}", name) for name in options.exclude for p in ["{}", *patterns]]
        said = [*rows.layout.wide_columns(), *rows.columns, *excluded, *filter(None, [options.id])]
        used = {j for name in said for j in table.index.positions(name)}
        unused = [name or f"number {j + 1}" for j, name in enumerate(table.names) if j not in used]
        return [f"{counted(len(unused), 'column')} not used: {listed(unused)}."] if unused else []
