import pytest

from hedgerow.experiment.follow_up import follow_up
from hedgerow.experiment.results import Results
from hedgerow.experiment.trials import TrialResult, TrialRunner
from hedgerow.reports.comparison import Comparison
from hedgerow.running import checked_plan


@pytest.fixture
def compare(tmp_path):
    """A config's text -> its `Comparison`.

    With `given`, nothing is fitted. It maps each model, and "twin" if the run adds one, to its
    values by split, the same on every measure; to a status, for which they are 0; or to both. The
    rest, such as the constant model, have 0.4.
    """

    def comparison(text, given=None):
        (tmp_path / "study.yaml").write_text(text)
        experiment, plan = checked_plan(tmp_path / "study.yaml", [])

        def run(plan):
            perform = (lambda trial: _invent(plan, trial, given)) if given else TrialRunner(plan)
            return {trial: perform(trial) for trial in plan.trials()}

        return Comparison.of(follow_up(Results.of(experiment, plan, run(plan)), run))

    return comparison


def _invent(plan, trial, given):
    search = plan.search_of(trial)
    match given.get(search.name if search.role == "model" else search.role):
        case None:
            status, value = "solved", 0.4
        case str(status):
            value = 0.0
        case (str(status), values):
            value = values[trial.fold or 0]
        case values:
            status, value = "solved", values[trial.fold or 0]
    measures = dict.fromkeys(plan.studies[trial.study].measures, value)
    return TrialResult(status=status, measures=measures, model=None if status == "failed" else "{}")
