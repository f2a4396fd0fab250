"""Files that a release wrote must go on predicting what they did. Never regenerate them."""

import shutil
from pathlib import Path

import mlflow.pyfunc
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from hedgerow import Model
from hedgerow.models.storage import FORMAT_VERSION

RELEASED = Path(__file__).parent / "released"
IN_SINGLE_PRECISION = ("auto", "network", "trees")


@pytest.mark.parametrize("saved", sorted(RELEASED.glob("*/*.json")), ids=lambda path: path.stem)
def test_a_released_model_predicts_as_it_did_alone_and_in_mlflow(saved, tmp_path):
    (tmp_path / "data").mkdir()
    shutil.copy(saved, tmp_path / "data" / "model.json")
    shutil.copy(saved.with_name("MLmodel"), tmp_path)
    cells = pd.read_csv(saved.with_name("cells.csv"))
    expected = pd.read_csv(saved.with_suffix(".csv"))
    rtol = 1e-4 if saved.stem in IN_SINGLE_PRECISION else 1e-9

    for predict in (Model.load(saved).explain, mlflow.pyfunc.load_model(str(tmp_path)).predict):
        assert_frame_equal(predict(cells)[expected.columns], expected, check_dtype=False, rtol=rtol)


def test_every_earlier_format_version_has_its_files():
    versions = {f"v{version}" for version in range(1, FORMAT_VERSION)}
    assert {path.parent.name for path in RELEASED.glob("*/*.json")} == versions
