"""A project's folder, with its MLflow store and results, must work on after a move.

`project.tar.xz` is as the first release left it after `hedgerow run study.yaml`, in a folder that
is gone, less the model's `requirements.txt`. `expected.csv` is from `hedgerow predict`.
"""

import shutil
import tarfile
from pathlib import Path

import mlflow
import pandas as pd
import pytest
from mlflow.store.db.utils import _upgrade_db
from pandas.testing import assert_frame_equal
from sqlalchemy import create_engine

import hedgerow
from hedgerow.tracking.store import Store


def listing(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def use(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder / 'mlflow.db'}")


def check_runs(count):
    """Every model and report opens, and the first model predicts as it did."""
    runs = mlflow.search_runs(experiment_names=["study"], order_by=["start_time"])
    children = runs["params.model"].notna()
    cells, expected = pd.read_csv("cells.csv"), pd.read_csv("expected.csv")

    assert (children.sum(), len(runs)) == (count, 2 * count)
    for run in runs.run_id[children]:
        found = mlflow.pyfunc.load_model(f"runs:/{run}/model").predict(cells)
        assert_frame_equal(found[expected.columns], expected, check_dtype=False, rtol=1e-4)
    for run in runs.run_id[~children]:
        assert "robust" in mlflow.artifacts.load_text(f"runs:/{run}/report.html")
    return runs


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
def test_a_moved_and_then_a_copied_project_work_in_their_new_places(
    tmp_path, monkeypatch, no_figures
):
    with tarfile.open(Path(__file__).with_name("project.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    moved, copied = (tmp_path / "project").rename(tmp_path / "moved é"), tmp_path / "copied"
    _upgrade_db(create_engine(f"sqlite:///{moved / 'mlflow.db'}"))  # As `mlflow db upgrade` does.

    use(moved, monkeypatch)
    hedgerow.run("study.yaml")
    assert check_runs(2).artifact_uri.str.startswith(moved.as_uri()).all()

    before = listing(moved)
    use(shutil.copytree(moved, copied), monkeypatch)
    hedgerow.run("study.yaml")
    assert check_runs(3).artifact_uri.str.startswith(copied.as_uri()).all()
    assert listing(moved) == before


def test_a_copy_of_the_database_alone_lets_go_of_the_originals_files(tmp_path, empty_store):
    """Or `mlflow gc` on the copy would delete them. If it was moved, they are still its own."""
    (tmp_path / "first").mkdir()
    original = Store.at(str(shutil.copy(empty_store, tmp_path / "first/mlflow.db")))
    with original.client("") as client:
        run = client.create_run(original.experiment_id(client, "study")).info.run_id
        client.log_text(run, "kept", "note.txt")

    for name, transfer, owner in [("copy", shutil.copy, "copy"), ("moved", shutil.move, "first")]:
        (tmp_path / name).mkdir()
        with Store.at(str(transfer(original.path, tmp_path / name))).client("") as client:
            assert client.get_run(run).info.artifact_uri.startswith((tmp_path / owner).as_uri())
