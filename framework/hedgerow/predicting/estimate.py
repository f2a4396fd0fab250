"""A whole table's shares, mean and histogram, from one pass over it and perhaps some labels."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.models.model import Model
from hedgerow.predicting.jobs import Count, Summary
from hedgerow.predicting.labels import LabelsFile
from hedgerow.predicting.predict import written_columns
from hedgerow.predicting.scan import scan
from hedgerow.predicting.table import NewTable, examples_in
from hedgerow.shift.comparison import TableComparison
from hedgerow.shift.estimating import COLUMNS
from hedgerow.workers import Workers


@dataclass(frozen=True, eq=False)
class MatchedSample:
    """A file's labels, with the table's own examples and groups for their rows."""

    file: LabelsFile
    examples: UncertainData
    groups: Any

    @classmethod
    def of(cls, path: Path, table: NewTable, classes: Any, by: str | None) -> Self:
        try:
            file = LabelsFile.read(path, table.layout, classes, table.label_settings)
        except InputError as error:
            if not (key := re.search(r"[Ss]et `(\w+)", str(error))):
                raise
            raise InputError(f"{error} For the labels, that key is `labels.{key[1]}`.") from None
        return cls(file, *examples_in(file.matched(table), table.layout, table.settings, by))


@dataclass(frozen=True, eq=False)
class TableEstimates:
    """`estimates` are for the whole table, and `by_group` for each value of a column, if any.

    `labelled` is how many rows have a label.
    """

    comparison: TableComparison
    estimates: Any
    by_group: Any
    labelled: int
    notes: list[str]

    def __str__(self) -> str:
        """The notes, and how the table compares. Who has labels needs no advice to get some."""
        found = self.comparison
        compared = " ".join([found.finding, *found.notes]) if self.labelled else str(found)
        return "\n".join([*self.notes, compared])

    @classmethod
    def of(
        cls, model: Model, summary: Summary, sample: MatchedSample | None, coverage: float
    ) -> Self:
        def estimated(tally: Any, groups: Any) -> Any:
            if sample is None:
                return model.estimate_from(tally, coverage=coverage)
            # Tickets vouch for the chances, even if another model drew the sample.
            labels, checks = sample.file.labels, not sample.file.tickets
            return model.estimate_from(
                tally, labels, sample.examples, by=groups, coverage=coverage, check_chances=checks
            )

        tally = summary.tally
        assert tally
        by_group = estimated(tally, sample and sample.groups) if tally.by else None
        whole = estimated(tally.ungrouped(), None)
        labelled = int(sample.file.labels["truth"].count()) if sample else 0
        return cls(model.compare(tally), whole, by_group, labelled, summary.notes)


def estimate_table(
    table: NewTable,
    job: Count,
    labels: Path | None,
    coverage: float,
    workers: Workers,
    out: Path | None = None,
) -> TableEstimates:
    """The labels are matched first, so that a mistake in them is found before the long pass."""
    sample = MatchedSample.of(labels, table, job.model.classes_, job.by) if labels else None
    return TableEstimates.of(job.model, scan(table, job, workers, out=out), sample, coverage)


def is_estimates(path: Path) -> bool:
    names = written_columns(path)
    return COLUMNS in (names, names[1:])


def estimates_text(frame: Any) -> str:
    """Aligned columns, with each number as precise as its interval warrants."""
    shown = frame.astype(object)
    for index, (estimate, lower, upper) in frame[COLUMNS[1:4]].iterrows():
        width = upper - lower if upper > lower else abs(estimate) / 10
        digits = max(0, 1 - math.floor(math.log10(width))) if 0 < width < math.inf else 0
        numbers = ["" if pd.isna(x) else f"{x:.{digits}f}" for x in (estimate, lower, upper)]
        shown.loc[index, COLUMNS[1:4]] = numbers
    columns = []
    for name, cells in shown.items():
        texts = ["".join(filter(str.isprintable, str(cell))) for cell in [name, *cells]]
        align = str.rjust if name in COLUMNS[1:4] else str.ljust
        columns.append([align(text, max(map(len, texts))) for text in texts])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))
