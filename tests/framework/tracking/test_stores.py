"""Stores that are new, absent or dying, with real processes."""

import re
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner
from mlflow import MlflowClient

import hedgerow
from forking import exit_code, started
from hedgerow.cli import main
from hedgerow.tracking import database, runs
from hedgerow.tracking.server import serving
from hedgerow.tracking.store import Store


def statuses(uri):
    client = MlflowClient(uri)
    experiment = client.get_experiment_by_name("study").experiment_id
    return sorted(run.info.status for run in client.search_runs([experiment]))


def test_three_runs_started_at_once_on_a_new_store_all_succeed(study):
    uri, assignments = f"sqlite:///{Path('mlflow.db').resolve()}", study[3::2]
    processes = [
        started(hedgerow.run, "study.yaml", *assignments, out=folder, tracking_uri=uri)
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


@pytest.mark.usefixtures("offline")
def test_a_server_takes_runs_and_if_it_dies_midway_the_results_are_whole(study, store, monkeypatch):
    def invoke(*arguments):
        return CliRunner().invoke(main, [*arguments, "--tracking-uri", server.address])

    with ExitStack() as stack:
        server = stack.enter_context(serving(Store.at(store), 0))
        server.wait_until_ready()
        assert invoke(*study, "--set", "name=older").exit_code == invoke(*study).exit_code == 0
        links = re.findall(r"(\w+): http\S+/experiments/(\d)/", invoke("ui").output)
        assert links == [("study", "2"), ("older", "1")]

        summary = Path("results/study/summary.csv").read_text()
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        monkeypatch.setattr(runs, "pack_model", lambda *_: stack.close())  # With two runs open.
        failed = invoke(*study)

    assert failed.exit_code == 1
    assert "Reusing 4 of 4 results" in failed.stdout
    assert "are whole, and the same command logs them" in failed.stderr
    assert Path("results/study/summary.csv").read_text() == summary
    assert statuses(store) == ["FINISHED"] * 2 + ["RUNNING"] * 2
