"""Plugins that no worker can import reach real workers: the manual's, one of each kind."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from hedgerow.config.kinds import KINDS
from hedgerow.config.loading import load_experiment
from hedgerow.experiment.plan import make_plan
from hedgerow.experiment.trials import TrialRunner
from hedgerow.workers import Workers

pytestmark = pytest.mark.xdist_group("dask")

MANUAL = (Path(__file__).parents[3] / "docs" / "plugins.md").read_text()
EXAMPLES = re.findall(r"^```python\n((?:(?!```).)*?)^check_\w+\(", MANUAL, re.M | re.S)
(CONFIG,) = re.findall(r'title="stars.yaml"\n(.*?)```', MANUAL, re.S)


def outcomes(plan, jobs=1, scheduler=None):
    finished = Workers(jobs, scheduler).run(partial(TrialRunner, plan), plan.trials(), plan.plugins)
    timeless = {"seconds": 0, "importance": None}  # Only a slow fit measures importances at once.
    return {task: repr(replace(outcome, **timeless)) for task, outcome in finished}


@pytest.mark.parametrize("place", ["file", "notebook"])
@pytest.mark.parametrize("workers", ["jobs", "dask"])
def test_workers_give_the_results_of_one_process(workers, place, write, registry, request):
    source, config = "\n".join(EXAMPLES), CONFIG
    if place == "file":
        config += f"plugins: [{write('mine.py', source)}]"
    else:
        exec(source, {"__name__": "__main__"})
    plan = make_plan(load_experiment(write("stars.yaml", config), ["split={name: holdout}"]))
    assert {p.kind for p in plan.plugins if not registry.origin(p).version} == set(KINDS)

    here = outcomes(plan)
    assert all("status='solved'" in outcome for outcome in here.values())
    if workers == "jobs":
        assert outcomes(plan, jobs=2) == here
    else:
        assert outcomes(plan, scheduler=request.getfixturevalue("dask_cluster")) == here
