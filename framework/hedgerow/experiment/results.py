"""What an experiment found: the one input of the files, the reports and MLflow."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from hedgerow.config.grids import Point
from hedgerow.config.loading import Experiment, Search
from hedgerow.experiment.held_out import CVPredictions
from hedgerow.experiment.importance import Importance
from hedgerow.experiment.plan import Plan, Trial
from hedgerow.experiment.statistics import Estimate
from hedgerow.experiment.study import Study
from hedgerow.experiment.trials import STATUSES, TrialResult


@dataclass(frozen=True, eq=False)
class CVResult:
    """A model at one sweep point: its result on each split, and the refit that is saved.

    Only the config's own models are refitted, and have a `stem` that names their files.
    """

    study: Study
    search: Search
    splits: list[TrialResult]
    refit: TrialResult = field(default_factory=lambda: TrialResult(status="solved"))
    stem: str = ""
    _estimates: dict[str, Estimate] = field(default_factory=dict, init=False, repr=False)

    @property
    def model_file(self) -> str | None:
        return f"models/{self.stem}.json" if self.refit.model else None

    @property
    def swept(self) -> Point:
        return self.study.swept | self.search.swept

    @property
    def status(self) -> str:
        """The worst of its fits, the refit included."""
        return self.worst.status

    @cached_property
    def worst(self) -> TrialResult:
        """The first of its fits that has the worst status."""
        return max([*self.splits, self.refit], key=lambda fit: STATUSES.index(fit.status))

    @cached_property
    def held_out(self) -> CVPredictions | None:
        """None if every split failed."""
        return CVPredictions.of(self.study, [fit.held_out for fit in self.splits])

    @cached_property
    def effects(self) -> Any:
        """The refit's `Model.effects`, with `feature` as a column. Empty if it gives none."""
        return pd.DataFrame(self.refit.effects)

    def count(self, status: str) -> int:
        """How many of its splits ended so."""
        return sum(fit.status == status for fit in self.splits)

    def values(self, measure: str) -> list[float]:
        """NaN where the fit failed, or the measure is not available."""
        return [fit.measures.get(measure, math.nan) for fit in self.splits]

    def estimate(self, measure: str) -> Estimate:
        """With few splits, a fraction's error is at least one example, even if none was wrong."""
        if measure not in self._estimates:
            found, study = self._estimate(self._samples(measure)), self.study
            if study.has_few_splits and study.measures[measure].unit == "fraction":
                found = replace(found, se=max(found.se, 1 / study.n_tested))
            self._estimates[measure] = found
        return self._estimates[measure]

    def has(self, measure: str) -> bool:
        return not math.isnan(self.estimate(measure).mean)

    def loss(self, measure: str) -> float:
        """The measure's mean, restated so that lower is better."""
        return self.study.measures[measure].as_loss(self.estimate(measure).mean)

    def difference(self, other: Self, measure: str) -> Estimate:
        """This minus the other, paired by split and by example."""
        return self._paired(other, measure, float)

    def excess(self, other: Self, measure: str) -> Estimate:
        """Like `difference`, but of the losses: below 0 if this is the better."""
        paired = self._paired(other, measure, self.study.measures[measure].as_loss)
        return replace(paired, mean=self.loss(measure) - other.loss(measure))

    def _paired(self, other: Self, measure: str, restate: Callable[[float], float]) -> Estimate:
        """The error is never less than one test example makes it, even if all splits agree.

        One example is worth 1/n of a fraction, and 1/n of any other measure's own size.
        """
        splits = zip(self._samples(measure), other._samples(measure), strict=True)
        found = self._estimate(
            [[restate(a) - restate(b) for a, b in zip(*both, strict=False)] for both in splits]
        )
        study, count = self.study, len(self.splits)
        size = 1 if study.measures[measure].unit == "fraction" else abs(other.loss(measure))
        if study.has_few_splits:
            return replace(found, se=max(found.se, size / study.n_tested))
        least = size / len(study.folds[0].test) * math.sqrt(1 / count + study.overlap)
        return replace(found, se=max(found.se, least))

    def _samples(self, measure: str) -> list[list[float]]:
        """The value on each split, followed by its jackknife if the splits are few."""
        pairs = zip(self.values(measure), self.splits, strict=True)
        return [[value, *fit.jackknife.get(measure, [])] for value, fit in pairs]

    def _estimate(self, samples: list[list[float]]) -> Estimate:
        share = len(self.study.folds[0].test) / self.study.n_tested
        return Estimate.of_splits(samples, self.study.overlap, share)


@dataclass(frozen=True, eq=False)
class Results:
    """All that a run found.

    Attributes
    ----------
    rows : in the config's order.
    constants : the constant model of each study.
    twins : for each study's best row that uses the uncertainty, its twin. That may be another row.
    importances : for each study's best row.
    """

    experiment: Experiment
    plan: Plan
    rows: list[CVResult]
    constants: dict[Study, CVResult]
    twins: dict[CVResult, CVResult] = field(default_factory=dict)
    importances: dict[CVResult, Importance] = field(default_factory=dict)

    @classmethod
    def of(cls, experiment: Experiment, plan: Plan, fits: Mapping[Trial, TrialResult]) -> Self:
        """Without `twins` and `importances`, which `follow_up` adds."""
        stems = iter(_file_stems([s.name for study in plan.studies for s in study.models]))
        rows, constants = [], {}
        for index, study in enumerate(plan.studies):
            for number, search in enumerate(study.searches):
                splits = [fits[Trial(index, number, fold)] for fold in range(len(study.folds))]
                if search.role == "model":
                    refit = fits[Trial(index, number, None)]
                    rows.append(CVResult(study, search, splits, refit, next(stems)))
                else:
                    constants[study] = CVResult(study, search, splits)
        return cls(experiment, plan, rows, constants)

    @property
    def measures(self) -> list[str]:
        """The measures' labels."""
        return self.plan.studies[0].config.measure_labels

    def rows_by_study(self) -> dict[Study, list[CVResult]]:
        by_study: dict[Study, list[CVResult]] = {study: [] for study in self.plan.studies}
        for row in self.rows:
            by_study[row.study].append(row)
        return by_study


def file_name(name: str) -> str:
    """A user's name for something, made safe as one part of a path."""
    return re.sub(r"[^\w.=+-]+", "_", name).strip(".")[:100] or "_"


def _file_stems(names: list[str]) -> list[str]:
    """A name per row. Rows that would share one, even on a disk that ignores case, are numbered."""
    stems = [file_name(name) for name in names]
    counts = Counter(stem.casefold() for stem in stems)
    taken, numbers, files = set(counts), Counter[str](), []
    for stem in stems:
        unique, key = stem, stem.casefold()
        while counts[key] > 1 and unique.casefold() in taken:
            numbers[key] += 1
            unique = f"{stem}-{numbers[key]}"
        taken.add(unique.casefold())
        files.append(unique)
    return files
