"""What an experiment found: the one input of the files, the reports and MLflow."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from hedgerow.config.grids import Point
from hedgerow.config.loading import Case, Experiment
from hedgerow.experiment.plan import Plan, Setting, Task
from hedgerow.experiment.statistics import Estimate
from hedgerow.experiment.tasks import STATUSES, Outcome


@dataclass(frozen=True, eq=False)
class Scores:
    """The outcomes on each of a setting's folds."""

    setting: Setting
    splits: list[Outcome]

    def values(self, measure: str) -> list[float]:
        """NaN where the fit failed, or the measure is not available."""
        return [outcome.measures.get(measure, math.nan) for outcome in self.splits]

    def estimate(self, measure: str) -> Estimate:
        return Estimate.of(self.values(measure), self.setting.overlap)

    def difference(self, other: "Scores", measure: str) -> Estimate:
        """This minus the other, paired by fold."""
        pairs = zip(self.values(measure), other.values(measure), strict=True)
        return Estimate.of([mine - theirs for mine, theirs in pairs], self.setting.overlap)


@dataclass(frozen=True, eq=False)
class Row(Scores):
    """A model at one sweep point."""

    case: Case
    refit: Outcome
    model_file: str | None

    @property
    def swept(self) -> Point:
        return self.setting.variant.swept | self.case.swept

    @property
    def status(self) -> str:
        """The worst of its fits, the refit included."""
        return max((o.status for o in [*self.splits, self.refit]), key=STATUSES.index)

    def count(self, status: str) -> int:
        """How many of its splits ended so."""
        return sum(outcome.status == status for outcome in self.splits)

    @property
    def note(self) -> str:
        """The cause of its status, if it has one."""
        return next(o.note for o in [*self.splits, self.refit] if o.status == self.status)


@dataclass(frozen=True, eq=False)
class Results:
    """`rows` are in the config's order. `floors` has the constant classifier of each setting."""

    experiment: Experiment
    plan: Plan
    rows: list[Row]
    floors: dict[Setting, Scores]

    @classmethod
    def of(cls, experiment: Experiment, plan: Plan, outcomes: Mapping[Task, Outcome]) -> Self:
        names = [case.name for setting in plan.settings for case in setting.variant.cases]
        files, rows, floors = iter(_model_files(names)), [], {}
        for index, setting in enumerate(plan.settings):
            folds = range(len(setting.folds))
            floors[setting] = Scores(setting, [outcomes[Task(index, None, f)] for f in folds])
            for number, case in enumerate(setting.variant.cases):
                splits = [outcomes[Task(index, number, fold)] for fold in folds]
                refit, file = outcomes[Task(index, number, None)], next(files)
                rows.append(Row(setting, splits, case, refit, file if refit.model else None))
        return cls(experiment, plan, rows, floors)

    @property
    def measures(self) -> list[str]:
        """The measures' labels. The first ranks the rows."""
        return self.plan.settings[0].variant.config.measure_labels


def file_name(name: str) -> str:
    """A user's name for something, made safe as one part of a path."""
    return re.sub(r"[^\w.=+-]+", "_", name).strip(".")[:100] or "_"


def _model_files(names: list[str]) -> list[str]:
    """A file per row. Rows that would share one, even on a disk that ignores case, are numbered."""
    stems = [file_name(name) for name in names]
    counts = Counter(stem.casefold() for stem in stems)
    taken, numbers, files = set(counts), Counter[str](), []
    for stem in stems:
        unique, key = stem, stem.casefold()
        while counts[key] > 1 and unique.casefold() in taken:
            numbers[key] += 1
            unique = f"{stem}-{numbers[key]}"
        taken.add(unique.casefold())
        files.append(f"models/{unique}.json")
    return files
