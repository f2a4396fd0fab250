"""Running one trial, in whichever process."""

import functools
import math
import time
import warnings
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from hedgerow.errors import DataWarning, HedgerowError
from hedgerow.experiment.plan import Plan, Trial
from hedgerow.experiment.prepared import PreparedSplit
from hedgerow.experiment.tuning import fit_best
from hedgerow.plugin.blame import blamed
from hedgerow.plugin.declared import plain

#: From best to worst.
STATUSES = ("solved", "collapsed", "unconverged", "failed")


@dataclass(frozen=True, kw_only=True)
class TrialResult:
    """What came of a trial, as plain data. It has every field of the fit's `FitSummary`.

    Attributes
    ----------
    measures : by label; NaN where not available. Empty for a refit or a failure.
    unavailable : for each measure that is not available, the reason.
    seconds : spent on fitting, its tuning and the model's own transforms included.
    note : why the fit failed, stopped early or changed solver.
    model : the saved model's text, for the refit of a learner that can be saved.
    """

    status: Literal["solved", "collapsed", "unconverged", "failed"]
    measures: dict[str, float] = field(default_factory=dict)
    unavailable: dict[str, str] = field(default_factory=dict)
    tuned: dict[str, Any] = field(default_factory=dict)
    solver: str = ""
    objective: float = math.nan
    gap: float = math.nan
    seconds: float = 0.0
    note: str = ""
    advice: str = ""
    tables: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    model: str | None = None

    @classmethod
    def of_failure(cls, error: BaseException) -> "TrialResult":
        error = blamed(error) or error
        known = isinstance(error, HedgerowError)
        return cls(
            status="failed", note=str(error) if known else f"{type(error).__name__}: {error}"
        )


class TrialRunner:
    """Runs a plan's trials. A failure becomes that trial's result, and stops nothing else."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._split = functools.lru_cache(maxsize=1)(self._prepare)

    def __call__(self, trial: Trial) -> TrialResult:
        try:
            # The preflight has given the warnings about the data, once.
            with warnings.catch_warnings(action="ignore", category=DataWarning):
                return self._run(trial)
        except (Exception, SystemExit) as error:
            return TrialResult.of_failure(error)

    def _prepare(self, index: int, fold: int | None) -> PreparedSplit:
        study = self._plan.studies[index]
        if fold is None:
            rows = np.arange(len(study.target))
            return PreparedSplit(study, rows, rows[:0])
        return PreparedSplit(study, study.folds[fold].train, study.folds[fold].test)

    def _run(self, trial: Trial) -> TrialResult:
        split, search = self._split(trial.study, trial.fold), self._plan.search_of(trial)
        start, notes = time.perf_counter(), list[str]()
        candidate, fitted = fit_best(search, split, notes)
        seconds, summary = time.perf_counter() - start, fitted.summary_

        is_refit = trial.fold is None
        labels = [] if is_refit else split.study.config.measure_labels
        measures, unavailable = split.measure(fitted, labels)
        is_saved = is_refit and search.role == "model" and fitted.saves
        return TrialResult(
            **plain(asdict(summary)) | {"note": "; ".join(filter(None, [summary.note, *notes]))},
            measures=measures,
            unavailable=unavailable,
            tuned=candidate.tuned,
            seconds=seconds,
            model=split.model(fitted).to_json() if is_saved else None,
        )
