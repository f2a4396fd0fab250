"""Running a plan, without repeating what an earlier run finished."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from hedgerow.config.loading import describe
from hedgerow.errors import HedgerowError
from hedgerow.experiment.folder import OutputFolder
from hedgerow.experiment.plan import Plan, Trial
from hedgerow.experiment.trials import TrialResult, TrialRunner
from hedgerow.progress_bars import progress_bar
from hedgerow.workers import Workers


def run_plan(
    plan: Plan,
    folder: OutputFolder,
    on_resume: Callable[[int, int], object] | None = None,
    *,
    description: str = "Fitting",
    jobs: int = 1,
    scheduler: str | None = None,
    fresh: bool = False,
    fail_fast: bool = False,
) -> dict[Trial, TrialResult]:
    """`on_resume` is told how many of how many fits an earlier run finished, if it did any."""
    keys = plan.keys()
    earlier = folder.journal.resume(keys.values(), fresh)
    results = {trial: earlier[key] for trial, key in keys.items() if key in earlier}
    pending = [trial for trial in keys if trial not in results]

    counted = {trial for trial in keys if plan.search_of(trial).role != "constant"}
    done = len(counted & results.keys())
    if done and on_resume:
        on_resume(done, len(counted))
    start, workers = partial(TrialRunner, plan), Workers(jobs, scheduler)
    finished = workers.run(start, pending, plan.plugins, TrialResult.of_failure)
    with progress_bar(description) as progress, closing(finished):
        for position, result in finished:
            trial = pending[position]
            results[trial] = result
            if result.status != "failed":  # A failure may be the machine's, so it is tried again.
                folder.journal.add(keys[trial], result)
            elif fail_fast:
                raise HedgerowError(f"{_describe(plan, trial)} FAILED: {result.note}")
            done += trial in counted
            progress(done, len(counted))
    return results


def _describe(plan: Plan, trial: Trial) -> str:
    search = plan.search_of(trial)
    swept = plan.studies[trial.study].swept | search.swept
    point = f" at {describe(swept)}" if swept else ""
    side = "all the data" if trial.fold is None else f"split {trial.fold}"
    return f"The fit of '{search.name}'{point} on {side}"
