"""Carrying out one task, wherever it runs."""

import functools
import math
import time
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from hedgerow.errors import HedgerowError
from hedgerow.experiment.plan import Plan, Task
from hedgerow.experiment.trial import Trial
from hedgerow.experiment.tuning import fit_best
from hedgerow.plugin.blame import blamed
from hedgerow.prediction.storage import dump_predictor

#: From best to worst.
STATUSES = ("solved", "collapsed", "unconverged", "failed")


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What came of a task, as plain data.

    Attributes
    ----------
    measures : by label; NaN where not available. Empty for a refit or a failure.
    seconds : spent on fitting, its tuning and the model's own transforms included.
    note : why the fit failed, stopped early or changed solver.
    model : the saved model's text, for a refit.
    """

    status: Literal["solved", "collapsed", "unconverged", "failed"]
    measures: dict[str, float] = field(default_factory=dict)
    tuned: dict[str, Any] = field(default_factory=dict)
    solver: str = ""
    objective: float = math.nan
    gap: float = math.nan
    seconds: float = 0.0
    note: str = ""
    model: str | None = None

    @classmethod
    def of_failure(cls, error: BaseException) -> "Outcome":
        error = blamed(error) or error
        known = isinstance(error, HedgerowError)
        return cls(
            status="failed", note=str(error) if known else f"{type(error).__name__}: {error}"
        )


class Performer:
    """Performs a plan's tasks. A failure becomes that task's outcome, and stops nothing else."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._trial = functools.lru_cache(maxsize=1)(self._make_trial)

    def __call__(self, task: Task) -> Outcome:
        try:
            return self._perform(task)
        except Exception as error:
            return Outcome.of_failure(error)

    def _make_trial(self, index: int, fold: int | None) -> Trial:
        setting = self._plan.settings[index]
        if fold is None:
            rows = np.arange(len(setting.examples.labels))
            return Trial(setting, rows, rows[:0])
        return Trial(setting, setting.folds[fold].train, setting.folds[fold].test)

    def _perform(self, task: Task) -> Outcome:
        trial = self._trial(task.setting, task.fold)
        variant = trial.setting.variant
        labels = variant.config.measure_labels
        if task.case is None:
            return Outcome(status="solved", measures=trial.measure(None, labels))

        start = time.perf_counter()
        choice = fit_best(variant.cases[task.case], trial)
        seconds, training = time.perf_counter() - start, choice.training
        return Outcome(
            status=training.status,
            measures={} if task.fold is None else trial.measure(choice.predictor, labels),
            tuned=choice.candidate.tuned,
            solver=training.solver,
            objective=training.objective,
            gap=training.gap,
            seconds=seconds,
            note="; ".join(filter(None, [training.note, *choice.notes])),
            model=dump_predictor(choice.predictor) if task.fold is None else None,
        )
