import shutil
from types import SimpleNamespace
from unittest import mock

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
LAB = """
data:
  name: table
  path: wells.csv
  id: well
  target: arsenic
  columns: {minus: "{}_lo", plus: "{}_hi"}
models: {line: {learner: errors_in_variables}}
split: {folds: 3}
apply: {path: new.csv, bins: [0, 6, 20]}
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


def executed(config, empty_store):
    """A finished execution: its folder and summary, and its runs by name."""
    folder = config.parent
    uri = f"sqlite:///{shutil.copy(empty_store, folder / 'mlflow.db')}"
    summary = hedgerow.run(config, out=folder / "out", tracking_uri=uri)
    client = MlflowClient(uri)
    found = client.search_runs([client.get_experiment_by_name(config.stem).experiment_id])
    runs = {run.info.run_name: run for run in found}
    return SimpleNamespace(folder=folder, summary=summary, client=client, runs=runs)


@pytest.fixture(scope="session")
def logged(tmp_path_factory, empty_store):
    """Five classifiers, with no figures. `cells` is their table."""
    folder = tmp_path_factory.mktemp("logged")
    cells = write_study(folder)
    with mock.patch("hedgerow.reports.page.draw_figures", return_value=[]):
        return SimpleNamespace(cells=cells, **vars(executed(folder / "study.yaml", empty_store)))


def wells(count, rng):
    """Arsenic rises by 2 for each unit of iron. Both have a detection limit."""
    iron, ids = rng.normal(5, 1, count), [f"{i:04}" for i in range(count)]
    arsenic = 2 * iron - 4 + rng.normal(0, 0.5, count)
    table = pd.DataFrame({"well": ids, "iron_lo": 0.1, "iron_hi": 0.15})
    table["iron"] = [f"{value:.3f}" if value > 3.5 else "<3.5" for value in iron]
    return table.assign(arsenic=[f"{value:.3f}" if value > 4 else "<4" for value in arsenic])


@pytest.fixture(scope="session")
def lab(tmp_path_factory, empty_store):
    """A number, with limits, two-sided errors, effects, a new table and a row of totals."""
    folder, rng = tmp_path_factory.mktemp("lab"), np.random.default_rng(0)
    training = wells(90, rng)
    training.loc[89] = ["Total", 0.1, 0.15, "450", "540"]
    training.to_csv(folder / "wells.csv", index=False)
    wells(200, rng).drop(columns="arsenic").to_csv(folder / "new.csv", index=False)
    (folder / "lab.yaml").write_text(LAB)
    return executed(folder / "lab.yaml", empty_store)
