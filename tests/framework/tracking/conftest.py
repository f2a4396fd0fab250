import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient

import hedgerow

CONFIG = """
data: {name: table, path: cells.csv, label: kind, id: cell, columns: {std: "{}_err"}}
prepare: [standardize]
models:
  svm: {uncertainty: none}
  robust: {uncertainty: ellipsoid, sweep: {uncertainty.radius: [0.75, 1.25, 50]}}
  curved: {prepare: [denoise], loss: probit, kernel: rbf}
split: {folds: 3}
measures: [expected_error, robust_error]
"""


def write_study(folder):
    rng = np.random.default_rng(0)
    ill = np.arange(60) % 3 == 0
    cells = pd.DataFrame({"cell": [f"c{i}" for i in range(60)], "kind": np.where(ill, "ill", "ok")})
    for name in "ab":
        cells[name] = rng.normal(2.5 * ill).round(3)
        cells[f"{name}_err"] = rng.uniform(0.1, 0.6, 60).round(3)
    cells.to_csv(folder / "cells.csv", index=False)
    (folder / "study.yaml").write_text(CONFIG)
    return cells


@pytest.fixture
def study(tmp_path, monkeypatch, no_figures):
    """The command that runs one model on a small table, in a new working folder."""
    write_study(tmp_path)
    monkeypatch.chdir(tmp_path)
    one_model = ["--set", "models={m: {uncertainty: gaussian}}", "--set", "measures=[robust_error]"]
    return ["run", "study.yaml", *one_model]


@pytest.fixture(scope="session")
def logged(tmp_path_factory, empty_store):
    """A finished execution: its folder, table and summary, and its runs by name."""
    folder = tmp_path_factory.mktemp("logged")
    cells = write_study(folder)
    uri = f"sqlite:///{shutil.copy(empty_store, folder / 'mlflow.db')}"
    summary = hedgerow.run(folder / "study.yaml", out=folder / "out", tracking_uri=uri)
    client = MlflowClient(uri)
    found = client.search_runs([client.get_experiment_by_name("study").experiment_id])
    runs = {run.info.run_name: run for run in found}
    return SimpleNamespace(folder=folder, cells=cells, summary=summary, client=client, runs=runs)
