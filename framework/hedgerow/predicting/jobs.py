"""What a pass over a table does with each block, and what it keeps of them all."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import pandas as pd

from hedgerow.models.explain import with_ids
from hedgerow.models.model import Model
from hedgerow.plugin.base import Plugin, plugins_in
from hedgerow.shift.tally import Tally
from hedgerow.tables import Unlabelled

_MAX_FILE_NOTES = 5


@dataclass
class Summary:
    """What was found in some rows. The summaries of blocks and of files add up."""

    rows: int = 0
    unusual: int | None = None
    tally: Tally | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __iadd__(self, other: "Summary") -> Self:
        self.rows += other.rows
        self.unusual = None if other.unusual is None else other.unusual + (self.unusual or 0)
        self.tally = self.tally + other.tally if self.tally and other.tally else other.tally
        self.notes += other.notes
        self.warnings += [message for message in other.warnings if message not in self.warnings]
        return self

    @classmethod
    def of_files(cls, summaries: Mapping[str, "Summary"]) -> "Summary":
        """The sum, in which the first few notes say which file they are about."""
        total: Summary = cls()
        for summary in summaries.values():
            total += summary
        notes = [f"{name}: {note}" for name, own in summaries.items() for note in own.notes]
        total.notes = notes[:_MAX_FILE_NOTES]
        if others := notes[_MAX_FILE_NOTES:]:
            total.notes.append(f"The other files have {len(others):,} more such notes.")
        return total

    @contextmanager
    def collecting_warnings(self) -> Iterator[None]:
        """A worker's warnings would otherwise be shown where nobody looks."""
        with warnings.catch_warnings(record=True) as caught:
            yield
        self.warnings += [str(warning.message) for warning in caught]


@dataclass(frozen=True, eq=False, kw_only=True)
class Job(ABC):
    """`by` is the column whose values the job wants with each block."""

    activity: ClassVar[str]

    model: Model
    by: str | None = None

    @abstractmethod
    def run(self, block: Unlabelled, groups: Any) -> tuple[Any, Tally | None]:
        """A DataFrame with a row for each example, and the examples' tally. Either may be None."""

    def on_block(self, task: tuple[Unlabelled, Any]) -> tuple[Any, Summary]:
        block, groups = task
        summary = Summary(len(block.data), notes=list(block.notes))
        with summary.collecting_warnings():
            frame, summary.tally = self.run(block, groups)
        if frame is not None and "unusual" in frame:
            summary.unusual = int(frame["unusual"].sum())
        return frame, summary

    @property
    def plugins(self) -> list[type[Plugin]]:
        parts = [self.model.prepare, self.model.learner, vars(self)]
        return list(dict.fromkeys(map(type, plugins_in(parts))))


@dataclass(frozen=True, eq=False, kw_only=True)
class Predict(Job):
    """The columns of `Model.explain` with these `options`, and the tally to compare by."""

    activity = "Predicting"

    options: Mapping[str, Any] = field(default_factory=dict)
    remeasure: Mapping[str, float] | None = None

    def run(self, block: Unlabelled, groups: Any) -> tuple[Any, Tally | None]:
        frame, tally = self.model.explain_with_tally(block.data, **self.options)
        if self.remeasure is not None:
            gains = self.model.remeasure(block.data, std=self.remeasure).fillna(0)
            best = gains.max(axis=1).to_numpy()
            frame["remeasure"] = gains.idxmax(axis=1).where(best > 0, "").to_numpy()
            frame["remeasure_gain"] = best
        return with_ids(frame, block.ids), tally


@dataclass(frozen=True, eq=False, kw_only=True)
class Doubt(Job):
    """The column `doubt`, by which rows are drawn for labelling."""

    activity = "Weighing the rows"

    def run(self, block: Unlabelled, groups: Any) -> tuple[Any, None]:
        return pd.DataFrame({"doubt": self.model.doubt(block.data)}), None


@dataclass(frozen=True, eq=False, kw_only=True)
class Count(Job):
    """The tally to estimate from; and, if there is a `predictor`, that model's predictions."""

    activity = "Estimating"

    bins: Sequence[float] | None = None
    predictor: Predict | None = None

    def run(self, block: Unlabelled, groups: Any) -> tuple[Any, Tally]:
        frame = self.predictor.run(block, None)[0] if self.predictor else None
        return frame, self.model.tally(block.data, by=groups, bins=self.bins)
