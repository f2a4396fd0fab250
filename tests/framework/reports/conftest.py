import pytest

from hedgerow.config.loading import load_experiment
from hedgerow.experiment.plan import make_plan
from hedgerow.experiment.results import Results
from hedgerow.experiment.trials import TrialResult, TrialRunner
from hedgerow.reports.comparison import Comparison


@pytest.fixture
def compare(tmp_path):
    """A config's text -> its `Comparison`.

    With `given`, nothing is fitted. It maps each model to its errors by split, the same on every
    measure; to a status, for which they are 0; or to both. The constant classifier errs on 40%.
    """

    def comparison(text, given=None):
        (tmp_path / "study.yaml").write_text(text)
        experiment = load_experiment(tmp_path / "study.yaml")
        plan = make_plan(experiment)

        def invent(task):
            search = plan.search_of(task)
            match given.get(search.name):
                case None:
                    status, error = "solved", 0.4
                case str(status):
                    error = 0.0
                case (str(status), errors):
                    error = errors[task.fold or 0]
                case errors:
                    status, error = "solved", errors[task.fold or 0]
            measures = dict.fromkeys(plan.studies[task.study].config.measure_labels, error)
            return TrialResult(status=status, measures=measures)

        perform = invent if given else TrialRunner(plan)
        outcomes = {task: perform(task) for task in plan.trials()}
        return Comparison.of(Results.of(experiment, plan, outcomes))

    return comparison
