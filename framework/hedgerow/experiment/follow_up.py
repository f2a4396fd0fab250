"""The fits that only the results can ask for: a twin, and the best model's importances."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from hedgerow.experiment.importance import MAX_SPLITS, Importance
from hedgerow.experiment.plan import Plan, Trial
from hedgerow.experiment.results import CVResult, Results
from hedgerow.experiment.selection import Selection
from hedgerow.experiment.study import Study
from hedgerow.experiment.trials import TrialResult
from hedgerow.experiment.twins import has_uncertainty, is_twin, twin_study


def follow_up(results: Results, run: Callable[[Plan], Mapping[Trial, TrialResult]]) -> Results:
    """The results with their `twins` and `importances`. `run` gets a plan, if any fit is needed."""
    twins, measured, needed = {}, {}, list[tuple[CVResult, Study]]()
    for study, rows in results.rows_by_study().items():
        if selection := Selection.of(rows):
            best = selection.best
            measured[best] = best.splits[:MAX_SPLITS]
            if any(fit.importance is None for fit in measured[best]):
                searches = [replace(best.search, role="importance")]
                folds = study.folds[:MAX_SPLITS]
                needed.append((best, replace(study, searches=searches, folds=folds)))
        if (users := Selection.using_uncertainty(rows)) and has_uncertainty(study):
            best = users.best
            if twin := next((row for row in rows if is_twin(study, row.search, best.search)), None):
                twins[best] = twin
            else:
                needed.append((best, twin_study(study, best.search)))

    fits = run(Plan([study for _, study in needed])) if needed else {}
    for index, (row, study) in enumerate(needed):
        splits = [fits[Trial(index, 0, fold)] for fold in range(len(study.folds))]
        if (search := study.searches[0]).role == "twin":
            twins[row] = CVResult(row.study, search, splits)
        else:
            measured[row] = splits
    importances = {
        row: importance
        for row, splits in measured.items()
        if (
            importance := Importance.of([fit.importance or {} for fit in splits], row.study.overlap)
        )
    }
    return replace(results, twins=twins, importances=importances)
