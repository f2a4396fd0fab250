"""A project's folder, with its MLflow store and results, must work on after a move.

Each archive is a project as that release left it after `hedgerow run study.yaml`, in a folder that
is gone, less the models' `requirements.txt`. `expected.csv` is from its `hedgerow predict`.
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
from hedgerow.tracking.view import latest_first


def listing(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def use(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder / 'mlflow.db'}")


def check_runs(count):
    """Every model opens, and predicts as it did. Returns the parents' ids and the listed models."""
    runs = mlflow.search_runs(experiment_names=["study"], order_by=["start_time"])
    children = runs["params.model"].notna()
    listed = mlflow.search_logged_models(runs.experiment_id[:1].tolist(), output_format="list")
    cells, expected = pd.read_csv("cells.csv"), pd.read_csv("expected.csv")

    assert (children.sum(), len(runs)) == (count, 2 * count)
    assert runs.artifact_uri.str.startswith(Path.cwd().as_uri()).all()
    for uri in [*("runs:/" + runs.run_id[children] + "/model"), *(m.model_uri for m in listed)]:
        found = mlflow.pyfunc.load_model(uri).predict(cells)
        assert_frame_equal(found[expected.columns], expected, check_dtype=False, rtol=1e-4)
    return runs.run_id[~children], listed


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
@pytest.mark.parametrize(("release", "listed_models"), [("first", 0), ("second", 1)])
def test_a_moved_project_opens_whole_and_a_copy_of_it_runs_apart(
    release, listed_models, tmp_path, monkeypatch, no_figures
):
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    moved, copied = (tmp_path / "project").rename(tmp_path / "moved é"), tmp_path / "copied"
    _upgrade_db(create_engine(f"sqlite:///{moved / 'mlflow.db'}"))  # As `mlflow db upgrade` does.

    use(moved, monkeypatch)
    with Store.at(None).client("") as client:  # As `hedgerow ui` does.
        assert [experiment.name for experiment in latest_first(client)] == ["study"]
    [parent], listed = check_runs(1)
    files = Path(mlflow.artifacts.download_artifacts(run_id=parent, dst_path=tmp_path / "files"))
    assert len(listed) == listed_models
    assert listing(files).items() <= listing(moved / "results/study").items()
    assert {"report.html", "summary.csv", "models/robust.json"} <= listing(files).keys()

    before = listing(moved)
    use(shutil.copytree(moved, copied), monkeypatch)
    hedgerow.run("study.yaml")
    check_runs(2)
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
