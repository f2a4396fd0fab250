import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from hedgerow import Model, UncertainClassifier, UncertainData, UncertainRegressor
from hedgerow.cli import main


def make_survey(rows, seed, error=0.2):
    rng = np.random.default_rng(seed)
    true = rng.normal(size=(rows, 2))
    frame = pd.DataFrame({"name": [f"{i:04}" for i in range(rows)]})
    frame["field"] = np.where(np.arange(rows) % 3, "north", "south")
    for name, values in zip("ab", true.T, strict=True):
        frame[f"{name}_err"] = error * rng.uniform(0.5, 1.5, rows)
        frame[name] = rng.normal(values, frame[f"{name}_err"])
    mass = 5 + true @ [1, 0.5] + rng.normal(0, 0.3, rows)
    return frame.assign(mass=mass, kind=np.where(mass > 5, "star", "galaxy"))


@pytest.fixture(scope="package")
def survey():
    """A table that is noisier than the training table, with its truth."""
    return make_survey(240, 1, error=0.6)


@pytest.fixture(scope="package")
def models(tmp_path_factory):
    """`kind.json` predicts a class, and `mass.json` a number."""
    folder, train = tmp_path_factory.mktemp("models"), make_survey(120, 0)
    X = UncertainData.from_frame(train, features=["a", "b"], columns={"std": "{}_err"}, id="name")
    classifier = UncertainClassifier("svm", calibrate=True, random_state=0)
    Model.of(classifier.fit(X, train.kind)).save(folder / "kind.json")
    Model.of(UncertainRegressor("svm", random_state=0).fit(X, train.mass)).save(
        folder / "mass.json"
    )
    return folder


@pytest.fixture
def hedgerow(models, survey, tmp_path, monkeypatch):
    """Runs a command in a folder that has the models, `new.csv`, and its rows in `new/`."""
    monkeypatch.chdir(tmp_path)
    for model in models.iterdir():
        (tmp_path / model.name).write_bytes(model.read_bytes())
    new = survey.drop(columns=["mass", "kind"])
    new.to_csv("new.csv", index=False)
    (tmp_path / "new").mkdir()
    for part in range(3):
        new[80 * part : 80 * (part + 1)].to_parquet(f"new/{part}.parquet")

    def hedgerow(line, *arguments, status=0):
        result = CliRunner().invoke(main, [*line.split(), *arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return hedgerow


@pytest.fixture
def printed(hedgerow):
    """The table that a command prints."""

    def printed(line, *arguments):
        text = io.StringIO(hedgerow(line, *arguments).stdout)
        return pd.read_csv(text, dtype={"name": str})

    return printed
