"""What an experiment found: the one input of the files, the reports and MLflow."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from hedgerow.config.grids import Point
from hedgerow.config.loading import Experiment, Search
from hedgerow.experiment.plan import Plan, Trial
from hedgerow.experiment.statistics import Estimate
from hedgerow.experiment.study import Study
from hedgerow.experiment.trials import STATUSES, TrialResult


@dataclass(frozen=True, eq=False)
class CVResult:
    """A model at one sweep point: its result on each split, and its refit on all the data."""

    study: Study
    search: Search
    splits: list[TrialResult]
    refit: TrialResult
    model_file: str | None

    @property
    def swept(self) -> Point:
        return self.study.swept | self.search.swept

    @property
    def status(self) -> str:
        """The worst of its fits, the refit included."""
        return self.worst.status

    @property
    def worst(self) -> TrialResult:
        """The first of its fits that has the worst status."""
        return max([*self.splits, self.refit], key=lambda fit: STATUSES.index(fit.status))

    def count(self, status: str) -> int:
        """How many of its splits ended so."""
        return sum(fit.status == status for fit in self.splits)

    def values(self, measure: str) -> list[float]:
        """NaN where the fit failed, or the measure is not available."""
        return [fit.measures.get(measure, math.nan) for fit in self.splits]

    def estimate(self, measure: str) -> Estimate:
        return Estimate.of(self.values(measure), self.study.overlap)

    def difference(self, other: Self, measure: str) -> Estimate:
        """This minus the other, paired by fold."""
        pairs = zip(self.values(measure), other.values(measure), strict=True)
        return Estimate.of([mine - theirs for mine, theirs in pairs], self.study.overlap)

    def sign(self, measure: str) -> int:
        """What to multiply the measure by, so that lower is better."""
        return -1 if self.study.config.labelled_measures[measure].greater_is_better else 1


@dataclass(frozen=True, eq=False)
class Results:
    """`rows` are in the config's order. `constants` has the constant model of each study."""

    experiment: Experiment
    plan: Plan
    rows: list[CVResult]
    constants: dict[Study, CVResult]

    @classmethod
    def of(cls, experiment: Experiment, plan: Plan, fits: Mapping[Trial, TrialResult]) -> Self:
        files = iter(_model_files([s.name for study in plan.studies for s in study.models]))
        every = []
        for index, study in enumerate(plan.studies):
            for number, search in enumerate(study.searches):
                splits = [fits[Trial(index, number, fold)] for fold in range(len(study.folds))]
                refit = fits[Trial(index, number, None)]
                file = next(files) if search.role == "model" else None
                every.append(CVResult(study, search, splits, refit, file if refit.model else None))
        rows = [result for result in every if result.search.role == "model"]
        constants = {result.study: result for result in every if result.search.role == "constant"}
        return cls(experiment, plan, rows, constants)

    @property
    def measures(self) -> list[str]:
        """The measures' labels. The first ranks the rows."""
        return self.plan.studies[0].config.measure_labels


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
