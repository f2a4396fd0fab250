"""Stores that are new, absent or dying, with real processes."""

import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner
from mlflow import MlflowClient

from hedgerow.cli import main
from hedgerow.tracking import database, runs
from hedgerow.tracking.server import serving
from hedgerow.tracking.store import Store


def statuses(uri):
    client = MlflowClient(uri)
    experiment = client.get_experiment_by_name("study").experiment_id
    return sorted(run.info.status for run in client.search_runs([experiment]))


def test_four_runs_started_at_once_on_a_new_store_all_succeed(study):
    command = [sys.executable, "-m", "hedgerow", *study, "--out"]
    started = [subprocess.Popen([*command, folder]) for folder in "abcc"]

    assert [process.wait() for process in started] == [0] * 4
    assert statuses(f"sqlite:///{Path('mlflow.db').resolve()}") == ["FINISHED"] * 8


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


@pytest.mark.usefixtures("offline")
def test_if_the_server_dies_midway_the_results_are_whole_and_a_rerun_logs_them(
    study, store, monkeypatch
):
    def run_on(server):
        server.wait_until_ready()
        return CliRunner().invoke(main, [*study, "--tracking-uri", server.address])

    with ExitStack() as first, monkeypatch.context() as patch:
        patch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        patch.setattr(runs, "pack_model", lambda *_: first.close())  # While two runs are open.
        failed = run_on(first.enter_context(serving(Store.at(store), 0)))
    summary = Path("results/study/summary.csv").read_text()
    assert failed.exit_code == 1
    assert "are whole, and the same command logs them" in failed.stderr
    assert statuses(store) == ["RUNNING"] * 2

    with serving(Store.at(store), 0) as second:
        rerun = run_on(second)
    assert rerun.exit_code == 0
    assert "Reusing 4 of 4 results" in rerun.stdout
    assert Path("results/study/summary.csv").read_text() == summary
    assert statuses(store) == ["FINISHED"] * 2 + ["KILLED"] * 2
