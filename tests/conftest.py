import gc
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from hedgerow_plugins.sources import WDBC
from hedgerow_plugins.transforms import Standardize

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_TRACKING_URI", None)


def pytest_configure():
    gc.set_threshold(50_000)  # With MLflow imported, each full collection takes a while.
    for library in ("OMP", "OPENBLAS"):  # So that the workers do not crowd each other.
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")


def pytest_collection_modifyitems(items):
    """The manual's slow examples go first, so that no worker is left with them at the end."""
    items.sort(key=lambda item: item.path.name != "test_docs.py")


@pytest.fixture(scope="session")
def wdbc():
    """The raw data and its labels."""
    dataset = WDBC().load(np.random.default_rng(0))
    return dataset.data, dataset.labels


@pytest.fixture(scope="session")
def standardized_wdbc(wdbc):
    data, labels = wdbc
    return Standardize().fit_transform(data), labels


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that may not be shipped, named by HEDGEROW_DATA."""
    folder = os.environ.get("HEDGEROW_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set HEDGEROW_DATA to a folder with the data sets that may not be shipped")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def dask_cluster():
    """The scheduler's address of a real local cluster, with two worker processes."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def registry(monkeypatch):
    """The plugin registry, which afterwards forgets what the test added."""
    from hedgerow.plugin.registry import default_registry

    registry = default_registry()
    monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    return registry


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """An MLflow database to copy. Creating one takes seconds, so all test processes share it."""
    from hedgerow.tracking import database

    shared = tmp_path_factory.getbasetemp()
    path = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / "empty.db"
    database.ensure(path)
    return path


@pytest.fixture
def store(empty_store, tmp_path, monkeypatch):
    """The URI of a new MLflow store, which this test's runs use, subprocesses included."""
    uri = f"sqlite:///{shutil.copy(empty_store, tmp_path / 'mlflow.db')}"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    return uri


@pytest.fixture
def no_figures(monkeypatch):
    """For runs in tests of something else, since drawing takes most of a small run's time."""
    monkeypatch.setattr("hedgerow.reports.page.draw_figures", lambda comparison: [])


@pytest.fixture
def no_mlflow(monkeypatch):
    """For runs in tests of something else, since logging takes about as long as drawing."""
    from hedgerow.tracking.execution import Logged

    monkeypatch.setattr("hedgerow.tracking.loggers._log_here", lambda *_: Logged("", "", []))


@pytest.fixture(scope="module")
def browser():
    """Chromium, which can reach this machine alone."""
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    only_local = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    no_gpu = ["--disable-gpu", "--disable-software-rasterizer"]  # To emulate one takes long.
    with sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        yield playwright.chromium.launch(executable_path=chromium, args=[only_local, *no_gpu])
