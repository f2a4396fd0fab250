"""Stores that are new or absent, and processes that log to them."""

import socket
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from mlflow import MlflowClient

from forking import exit_code, run_without_figures, started
from hedgerow.cli import main
from hedgerow.tracking import database, loggers


def statuses(uri):
    client = MlflowClient(uri)
    experiment = client.get_experiment_by_name("study").experiment_id
    return sorted(run.info.status for run in client.search_runs([experiment]))


def test_three_runs_started_at_once_on_a_new_store_all_succeed(study):
    uri, assignments = f"sqlite:///{Path('mlflow.db').resolve()}", study[3::2]
    processes = [
        started(run_without_figures, "study.yaml", *assignments, out=folder, tracking_uri=uri)
        for folder in "abb"
    ]

    assert [exit_code(process) for process in processes] == [0] * 3
    assert statuses(uri) == ["FINISHED"] * 6


def test_an_unreachable_server_is_reported_before_any_fit(study):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        result = CliRunner().invoke(main, [*study, "--tracking-uri", f"http://me:secret@{address}"])

    assert result.exit_code == 1
    assert f"Cannot use the MLflow store at http://{address}" in result.stderr
    assert "secret" not in result.output
    assert not Path("results").exists()


@pytest.mark.parametrize(("uri", "status"), [("mlruns", 2), ("damaged.db", 1)])
def test_what_is_no_store_is_refused_before_any_fit(study, uri, status):
    Path("damaged.db").write_text("Not a database, though long enough to pass for one. " * 9)
    result = CliRunner().invoke(main, [*study, "--tracking-uri", uri])

    assert (result.exit_code, uri in result.stderr) == (status, True)
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("revision", "cure"),
    [("451aebb31d03", "mlflow db upgrade"), ("of the future", "pip install --upgrade mlflow")],
)
def test_another_mlflows_schema_is_found_before_any_fit(study, store, revision, cure):
    with database.connect(Path("mlflow.db")) as connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", [revision])
    result = CliRunner().invoke(main, study)

    assert (result.exit_code, cure in result.stderr) == (1, True)
    assert not Path("results").exists()


@pytest.fixture
def long_run(study, monkeypatch):
    """A command whose runs another process logs."""
    monkeypatch.setattr(loggers, "_LONG_RUN", 0)
    return study


def test_a_long_run_is_logged_whole_by_another_process(long_run, store, monkeypatch):
    monkeypatch.setattr(loggers, "_log_here", None)
    said = CliRunner().invoke(main, long_run).stdout
    client = MlflowClient(store)
    parent, child = client.search_runs([client.get_experiment_by_name("study").experiment_id])

    assert statuses(store) == ["FINISHED"] * 2
    assert "report.html" in [file.path for file in client.list_artifacts(parent.info.run_id)]
    assert f"models:/{client.get_run(child.info.run_id).inputs.model_inputs[0].model_id}" in said


def test_ctrl_c_while_it_logs_leaves_no_run_running(long_run, store, monkeypatch):
    def interrupted(comparison):
        deadline = time.monotonic() + 120
        while statuses(store) != ["FINISHED", "RUNNING"]:  # The parent waits for the files.
            assert time.monotonic() < deadline
            time.sleep(0.2)
        raise KeyboardInterrupt

    MlflowClient(store).create_experiment("study", Path("mlartifacts").resolve().as_uri())
    monkeypatch.setattr("hedgerow.reports.page.draw_figures", interrupted)

    assert CliRunner().invoke(main, long_run).exit_code == 130
    assert statuses(store) == ["FINISHED", "KILLED"]
