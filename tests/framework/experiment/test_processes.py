"""Worker processes, Dask clusters and signals, all real."""

import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

from hedgerow import InputError
from hedgerow.cli import main

CONFIG = """
data: blobs
prepare: [standardize]
models:
  m: {uncertainty: none, solver: {name: watched, folder: HERE}, sweep: {C: [0.1, 1, 10]}}
split: {folds: 3}
measures: [nominal_error, expected_error]
"""
FITS = 3 * (3 + 1)
BEFORE_HOLD = 5


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def outcomes(results):
    """As text, so that NaN equals NaN. Only a slow fit has its importances taken at once."""
    fits = [fit for row in results.rows for fit in [*row.splits, row.refit]]
    return repr([replace(fit, seconds=0, importance=None) for fit in fits])


@pytest.fixture
def hold(tmp_path):
    """While this file exists, fits after the first few stall."""
    path = tmp_path / "hold"
    path.write_text(str(BEFORE_HOLD))
    yield path
    path.unlink(missing_ok=True)


def test_local_workers_give_the_results_of_one_process(perform, fits):
    parallel = perform(CONFIG, jobs=2)

    assert len(fits()) == FITS
    assert os.getpid() not in fits()
    assert outcomes(parallel) == outcomes(perform(CONFIG, fresh=True))


@pytest.mark.xdist_group("dask")
def test_a_dask_cluster_gives_the_same_results_though_a_worker_is_killed(
    perform, fits, hold, dask_cluster
):
    with ThreadPoolExecutor() as threads:
        running = threads.submit(perform, CONFIG, scheduler=dask_cluster)
        try:
            wait_for(lambda: len(fits()) > BEFORE_HOLD or running.done())
            victim = fits()[-1]
            assert psutil.Process(victim) in psutil.Process().children(recursive=True)
            os.kill(victim, signal.SIGKILL)
        finally:
            hold.unlink()

    assert len(fits()) > FITS
    assert outcomes(running.result()) == outcomes(perform(CONFIG, fresh=True))


def test_an_unreachable_scheduler_is_the_users_mistake(perform, monkeypatch):
    monkeypatch.setattr("hedgerow.workers._CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
            perform(CONFIG, scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


@pytest.mark.usefixtures("no_figures", "no_mlflow")
@pytest.mark.parametrize(
    ("stop", "jobs", "status"),
    [(signal.SIGINT, 1, 130), (signal.SIGTERM, 2, 143), (signal.SIGKILL, 2, -9)],
)
def test_after_a_signal_the_same_command_resumes_and_ends_with_the_same_results(
    write_config, perform, fits, hold, tmp_path, monkeypatch, stop, jobs, status
):
    monkeypatch.chdir(tmp_path)
    command = ["run", str(write_config(CONFIG)), "--jobs", str(jobs)]
    journal = tmp_path / "results/study/.hedgerow/fits.jsonl"

    with subprocess.Popen(
        [sys.executable, "-m", "hedgerow", *command], stderr=subprocess.PIPE
    ) as first:
        try:
            wait_for(lambda: len(fits()) >= BEFORE_HOLD + jobs or first.poll() is not None)
            wait_for(lambda: journal.read_text().count('"solver": "native"') >= 2)
            first.send_signal(stop)
            errors = first.communicate(timeout=60)[1].decode()  # Workers share this pipe.
        finally:
            first.kill()
    assert first.returncode == status
    assert "Traceback" not in errors
    assert (
        stop == signal.SIGKILL
        or errors == "Stopped. Finished fits are kept: the same command resumes.\n"
    )

    hold.unlink()
    started, kept = len(fits()), journal.read_text().count('"solver": "native"')
    assert CliRunner().invoke(main, command[:2]).exit_code == 0
    for_importances = journal.read_text().count('"solver": "native"') - FITS
    assert len(fits()) - started == FITS - kept + for_importances

    resumed = pd.read_csv("results/study/splits.csv")["expected_error"].tolist()
    whole = [value for row in perform(CONFIG).rows for value in row.values("expected_error")]
    assert resumed == pytest.approx(whole, rel=1e-12)
