import shutil
from pathlib import Path

import pytest

from hedgerow.config.loading import load_experiment
from hedgerow.experiment.folder import OutputFolder
from hedgerow.experiment.plan import make_plan
from hedgerow.experiment.preflight import preflight
from hedgerow.experiment.results import Results
from hedgerow.experiment.runner import run_plan


@pytest.fixture
def write_config(tmp_path):
    """Writes a config that has the plugins of `probes.py`. HERE in its text is its folder."""
    shutil.copy(Path(__file__).with_name("probes.py"), tmp_path)

    def write(text):
        path = tmp_path / "study.yaml"
        path.write_text(f"plugins: [probes.py]\n{text}".replace("HERE", str(tmp_path)))
        return path

    return write


@pytest.fixture
def perform(write_config, tmp_path):
    """A config's text -> its `Results`, without reports or MLflow."""

    def results(text, *assignments, **options):
        experiment = load_experiment(write_config(text), assignments)
        plan = make_plan(experiment)
        preflight(plan, experiment.document)
        folder = OutputFolder(tmp_path / "out")
        with folder.claimed(print):
            outcomes = run_plan(plan, folder, lambda *counts: None, **options)
        return Results.of(experiment, plan, outcomes)

    return results


@pytest.fixture
def fits(tmp_path):
    """The process id behind each call of the `watched` solver so far."""
    log = tmp_path / "fits"
    return lambda: [int(pid) for pid in log.read_text().split()] if log.exists() else []
