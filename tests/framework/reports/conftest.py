import pytest

from hedgerow.config.loading import load_experiment
from hedgerow.experiment.plan import make_plan
from hedgerow.experiment.results import Results
from hedgerow.experiment.tasks import Outcome, Performer
from hedgerow.reports.comparison import Comparison


@pytest.fixture
def compare(tmp_path):
    """A config's text -> its `Comparison`.

    With `given`, nothing is fitted. It maps each model to its errors by split, the same on every
    measure, or to a status, for which they are 0. The constant classifier errs on 40%.
    """

    def comparison(text, given=None):
        (tmp_path / "study.yaml").write_text(text)
        experiment = load_experiment(tmp_path / "study.yaml")
        plan = make_plan(experiment)

        def invent(task):
            variant = plan.settings[task.setting].variant
            entry = None if task.case is None else given[variant.cases[task.case].name]
            flagged = isinstance(entry, str)
            error = 0.4 if entry is None else 0.0 if flagged else entry[task.fold or 0]
            measures = dict.fromkeys(variant.config.measure_labels, error)
            return Outcome(status=entry if flagged else "solved", measures=measures)

        perform = invent if given else Performer(plan)
        outcomes = {task: perform(task) for task in plan.tasks()}
        return Comparison.of(Results.of(experiment, plan, outcomes))

    return comparison
