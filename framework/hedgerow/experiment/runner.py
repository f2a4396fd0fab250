"""Performing a plan, without repeating what an earlier run finished."""

from collections.abc import Callable
from contextlib import closing

from hedgerow.config.loading import describe
from hedgerow.errors import HedgerowError
from hedgerow.experiment.folder import OutputFolder
from hedgerow.experiment.plan import Plan, Task
from hedgerow.experiment.tasks import Outcome
from hedgerow.experiment.workers import perform

#: Called with how many fits were reused, how many are done, and how many there are.
Progress = Callable[[int, int, int], object]


def run_plan(
    plan: Plan,
    folder: OutputFolder,
    progress: Progress,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    fresh: bool = False,
    fail_fast: bool = False,
) -> dict[Task, Outcome]:
    keys = plan.keys()
    earlier = {} if fresh else folder.finished()
    outcomes = {task: earlier[key] for task, key in keys.items() if key in earlier}
    pending = [task for task in keys if task not in outcomes]

    total = sum(task.case is not None for task in keys)
    reused = done = sum(task.case is not None for task in outcomes)
    progress(reused, done, total)
    with (
        folder.journal({keys[task]: outcome for task, outcome in outcomes.items()}) as record,
        closing(perform(plan, pending, jobs, scheduler)) as finished,
    ):
        for task, outcome in finished:
            outcomes[task] = outcome
            if outcome.status != "failed":  # A failure may be the machine's, so it is tried again.
                record(keys[task], outcome)
            elif fail_fast:
                raise HedgerowError(f"{_describe(plan, task)} FAILED: {outcome.note}")
            done += task.case is not None
            progress(reused, done, total)
    return outcomes


def _describe(plan: Plan, task: Task) -> str:
    if task.case is None:
        return "The constant classifier"
    variant = plan.settings[task.setting].variant
    case = variant.cases[task.case]
    point = f" at {describe(swept)}" if (swept := variant.swept | case.swept) else ""
    side = "all the data" if task.fold is None else f"split {task.fold}"
    return f"The fit of '{case.name}'{point} on {side}"
