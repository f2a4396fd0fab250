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

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "plugins.md").read_text()
EXAMPLES = re.findall(r"^```python\n((?:(?!```).)*?)^check_\w+\(", MANUAL, re.M | re.S)
SVM_PARTS = (DOCS / "examples" / "svm_parts.py").read_text().partition("if __name__")[0]
CONFIG = """
data: stars
prepare: [noise_units]
models:
  svm: {uncertainty: none, C: 0.1, solver: libsvm}
  diamond: {uncertainty: {name: diamond, radius: 0.5}, rule: screening}
  curved: {uncertainty: none, kernel: {name: exponential, length: 20}}
  logistic: {loss: moderated_logistic}
  bayes: {learner: noisy_bayes, tune: {floor: [0.001, 0.1]}}
split: {name: holdout}
measures: [nominal_error, balanced_robust_error, confidence]
"""


def outcomes(plan, jobs=1, scheduler=None):
    finished = Workers(jobs, scheduler).run(partial(TrialRunner, plan), plan.trials(), plan.plugins)
    timeless = {"seconds": 0, "importance": None}  # Only a slow fit measures importances at once.
    return {task: repr(replace(outcome, **timeless)) for task, outcome in finished}


@pytest.mark.parametrize("place", ["file", "notebook"])
@pytest.mark.parametrize("workers", ["jobs", "dask"])
def test_workers_give_the_results_of_one_process(workers, place, write, registry, request):
    source, config = "\n".join([*EXAMPLES, SVM_PARTS]), CONFIG
    if place == "file":
        config += f"plugins: [{write('mine.py', source)}]"
    else:
        exec(source, {"__name__": "__main__"})
    plan = make_plan(load_experiment(write("stars.yaml", config)))
    assert {p.kind for p in plan.plugins if not registry.origin(p).version} == set(KINDS)

    here = outcomes(plan)
    assert all("status='solved'" in outcome for outcome in here.values())
    if workers == "jobs":
        assert outcomes(plan, jobs=2) == here
    else:
        assert outcomes(plan, scheduler=request.getfixturevalue("dask_cluster")) == here
