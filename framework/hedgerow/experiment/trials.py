"""Running one trial, in whichever process."""

import functools
import math
import time
import warnings
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from hedgerow.config.loading import Search
from hedgerow.errors import DataWarning, HedgerowError, NotAvailableError
from hedgerow.experiment.held_out import pack
from hedgerow.experiment.importance import MAX_SPLITS, measure_importance, rows_predicted
from hedgerow.experiment.plan import Plan, Trial
from hedgerow.experiment.prepared import PreparedSplit
from hedgerow.experiment.tuning import fit_best
from hedgerow.models.effects import has_effects
from hedgerow.models.model import Model
from hedgerow.plugin.blame import blamed
from hedgerow.plugin.declared import plain

#: From best to worst.
STATUSES = ("solved", "collapsed", "unconverged", "failed")

#: The jackknife's blocks in each split, by the number of splits; half as many for many rows.
_BLOCKS, _MANY_ROWS = {1: 50, 2: 12, 3: 8}, 5000
_QUICK_SECONDS = 0.2


@dataclass(frozen=True, kw_only=True)
class TrialResult:
    """What came of a trial, as plain data. It has every field of the fit's `FitSummary`.

    Attributes
    ----------
    measures : by label; NaN where not available. Empty for a refit or a failure.
    unavailable : for each measure that is not available, and for a refit's `effects`, the reason.
    seconds : spent on fitting, its tuning and the model's own transforms included.
    note : why the fit failed, stopped early or changed solver.
    jackknife : in a study of few splits, each test measure without each block of examples in turn.
    held_out : the predictions for the test side, from `held_out.pack`.
    importance : from `measure_importance`; None if that was not called.
    effects : the columns of `Model.effects`, for the refit of a learner that gives them.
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
    jackknife: dict[str, list[float]] = field(default_factory=dict)
    held_out: str = ""
    importance: dict[str, Any] | None = None
    effects: dict[str, list[Any]] = field(default_factory=dict)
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
            return PreparedSplit(study, study.final_rows, study.final_rows[:0])
        return PreparedSplit(study, study.folds[fold].train, study.folds[fold].test)

    def _run(self, trial: Trial) -> TrialResult:
        split, search = self._split(trial.study, trial.fold), self._plan.search_of(trial)
        start, notes = time.perf_counter(), list[str]()
        candidate, model = fit_best(search, split, notes)
        seconds, summary = time.perf_counter() - start, model.learner.summary_

        if trial.fold is not None:
            found = _tested(model, split, search, trial.fold, seconds)
        else:
            found = _refitted(model)
        return TrialResult(
            **plain(asdict(summary)) | {"note": "; ".join(filter(None, [summary.note, *notes]))},
            **found,
            tuned=candidate.tuned,
            seconds=seconds,
        )


def _refitted(model: Model) -> dict[str, Any]:
    """The fields of a result that only the final model has."""
    found: dict[str, Any] = {"model": model.to_json() if model.learner.saves else None}
    try:
        if has_effects(model):
            table = model.effects().reset_index()
            found["effects"] = {name: plain(column.tolist()) for name, column in table.items()}
    except NotAvailableError as error:
        found["unavailable"] = {"effects": str(error)}
    return found


def _tested(
    model: Model, split: PreparedSplit, search: Search, fold: int, fit_seconds: float
) -> dict[str, Any]:
    """The fields of a result that come from the test side."""
    study, start = split.study, time.perf_counter()
    tested = split.predicted(model)
    seconds_per_row = (time.perf_counter() - start) / len(split.test_rows)
    measures, unavailable = split.measure(model, study.measures, tested)
    found: dict[str, Any] = {"measures": measures, "unavailable": unavailable}
    found["held_out"] = pack(tested.predictions, tested.target)

    labels = [label for label in study.test_measures if label not in unavailable]
    if study.has_few_splits:
        n_blocks = _BLOCKS[len(study.folds)] // (1 if len(split.test_rows) <= _MANY_ROWS else 2)
        left_out = tested.jackknife([study.measures[label] for label in labels], n_blocks)
        found["jackknife"] = dict(zip(labels, left_out, strict=True))

    # Only the best row needs importances, and it is fitted again for them once it is known. A fit
    # that is too slow for that has them measured at once. Either way gives the same numbers.
    is_slow = fit_seconds > max(_QUICK_SECONDS, 3 * seconds_per_row * rows_predicted(split))
    if search.role == "importance" or (search.role == "model" and fold < MAX_SPLITS and is_slow):
        ranking = [label for label in labels if study.measures[label].ranks]
        found["importance"] = measure_importance(model, split, ranking, len(study.folds) == 1)
    return found
