import io
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.pipeline import make_pipeline

from hedgerow import Model, RobustSVC, UncertainData, run
from hedgerow.cli import main
from hedgerow_plugins.transforms import Standardize

CONFIG = """
data: {name: table, path: train.csv, label: y, id: name, columns: {std: "{}_err"}, flags: -99}
prepare: [standardize]
models:
  robust: {uncertainty: gaussian}
  denoised: {prepare: [denoise]}
  calibrated: {calibrate: true}
split: {name: kfold, folds: 2}
"""


@pytest.fixture(scope="module")
def train():
    rng = np.random.default_rng(0)
    y = np.arange(40) % 2
    frame = pd.DataFrame({"name": [f"{i:03}" for i in range(40)], "y": np.array(["no", "yes"])[y]})
    for name in "ab":
        frame[name], frame[f"{name}_err"] = rng.normal(2 * y), rng.uniform(0.1, 0.5, 40)
    return frame


@pytest.fixture(scope="module")
def models(train, empty_store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train.to_csv(folder / "train.csv", index=False)
    (folder / "config.yaml").write_text(CONFIG)
    store = f"sqlite:///{shutil.copy(empty_store, folder / 'mlflow.db')}"
    with pytest.MonkeyPatch.context() as patch:  # Only the models matter here.
        patch.setattr("hedgerow.reports.page.draw_figures", lambda comparison: [])
        run(folder / "config.yaml", out=folder / "out", tracking_uri=store)
    return folder / "out" / "models"


@pytest.fixture
def predict(models, tmp_path):
    def predict(frame, *arguments, model="robust", **csv):
        frame.to_csv(tmp_path / "new.csv", index=False, **csv)
        paths = [str(models / f"{model}.json"), str(tmp_path / "new.csv")]
        return CliRunner().invoke(main, ["predict", *paths, *arguments])

    return predict


def output(result):
    assert result.exit_code == 0, result.output
    numbers = ["score", "score_min", "score_max", "flip_risk"]
    exact = dict.fromkeys(numbers, lambda cell: float(cell or "nan"))
    return pd.read_csv(io.StringIO(result.stdout), converters={"name": str, **exact})


def test_the_command_the_saved_file_and_the_estimator_agree_exactly(train, models, predict):
    X = UncertainData.from_frame(train, columns={"std": "{}_err"})
    fitted = make_pipeline(Standardize(), RobustSVC(uncertainty="gaussian")).fit(X, train.y)
    new = train.drop(columns="y").iloc[:, ::-1]

    printed = output(predict(new)).to_dict("list")
    assert printed == Model.load(models / "robust.json").explain(new).to_dict("list")
    assert printed.pop("name") == train.name.tolist()
    assert printed == Model.of(fitted).explain(X).to_dict("list")
    assert printed["label"] == fitted.predict(X).tolist()
    assert printed["score"] == fitted.decision_function(X).tolist()


def test_other_sets_scale_the_range_of_scores(train, predict):
    own = output(predict(train))
    wide = output(predict(train, "--uncertainty", "{name: ellipsoid, radius: 3}"))
    np.testing.assert_allclose(wide.score_max - wide.score, 3 * (own.score_max - own.score))


def test_priors_and_coverage_are_those_of_python(train, models, predict):
    options = ["--priors", "{yes: 0.1, no: 0.9}", "--coverage", "0.8"]
    printed = output(predict(train, *options, model="calibrated"))
    model = Model.load(models / "calibrated.json")
    expected = model.explain(train, priors={"yes": 0.1, "no": 0.9}, coverage=0.8)

    np.testing.assert_allclose(printed.p_yes, expected.p_yes)
    assert printed.label_set.fillna("").tolist() == expected.label_set.tolist()


def test_unusual_rows_are_marked_and_counted(train, predict):
    result = predict(train[:3].assign(a=[1, 700, 1], b=1, a_err=0.3, b_err=0.3))

    assert output(result).unusual.tolist() == [False, True, False]
    assert "1 of 3" in result.stderr


def test_a_guarded_id_is_reported_and_verbatim_or_parquet_keep_it(train, predict, tmp_path):
    new = train[:2].assign(name=["-00 1234", "007"])
    predict(new, "--out", str(tmp_path / "out.parquet"))

    assert "apostrophe before 1 cell" in predict(new).stderr
    assert output(predict(new, "--verbatim")).name.tolist() == new.name.tolist()
    assert pd.read_parquet(tmp_path / "out.parquet").name.tolist() == new.name.tolist()


def test_out_is_whole_or_as_it_was(train, predict, tmp_path):
    out = tmp_path / "out.csv"
    predict(train, "--out", str(out))
    failed = predict(train.assign(a_err=[0.1] * 39 + [-1]), "--out", str(out))

    assert failed.exit_code == 2
    assert out.read_text() == predict(train).stdout
    assert {path.name for path in tmp_path.iterdir()} == {"new.csv", "out.csv"}


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_out_replaces_predictions_but_not_a_users_table(train, predict, tmp_path, name):
    out = tmp_path / name
    read, write = getattr(pd, f"read_{out.suffix[1:]}"), f"to_{out.suffix[1:]}"
    predict(train, "--out", str(out), "--coverage", "0.9", model="calibrated")
    assert predict(train[:3], "--out", str(out)).exit_code == 0
    assert len(read(out)) == 3

    for own in train, read(out).assign(checked="yes"), read(out)[["name", "label"]]:
        getattr(own, write)(out, index=False)
        assert "--force" in predict(train, "--out", str(out)).stderr
        assert list(read(out)) == list(own)
    assert predict(train, "--out", str(out), "--force").exit_code == 0


def test_a_european_file_gives_the_same_labels(train, predict):
    european = {"sep": ";", "decimal": ",", "encoding": "utf-16"}
    assert predict(train, "--set", "encoding=utf-16", **european).stdout == predict(train).stdout


def test_an_id_that_looks_like_a_formula_stays_text(train, predict):
    assert output(predict(train[:1].assign(name="=1+1"))).name[0] == "'=1+1"


def test_missing_values_are_filled_in_refused_or_dropped(train, predict):
    new = train[:3].drop(columns="name").assign(a=[1, -99, 2])
    filled = output(predict(new, model="denoised"))
    assert filled.label.notna().all()
    assert filled.holds.isna().tolist() == filled.flip_risk.isna().tolist() == [False, True, False]
    assert filled.risk_kind[1] == "missing values"
    refused = predict(new)
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "line 3, in 'a'" in refused.stderr
    dropped = predict(new, "--set", "missing=drop")
    assert output(dropped).line.tolist() == [2, 4]
    assert "Left out 1 of 3 rows" in dropped.stderr


def test_an_empty_row_among_rows_without_ids_is_reported(train, predict):
    result = predict(train.drop(columns="name").reindex([0, -1, 1]))
    assert len(output(result)) == 2
    assert "Skipped 1 line without data" in result.stderr


@pytest.mark.parametrize(
    ("dropped", "arguments", "message"),
    [
        (["b_err"], [], "no column 'b_err'"),
        (["b", "b_err"], [], "lacks the columns 'b', 'b_err'"),
        ([], ["--uncertainty", "gausian"], "Did you mean 'gaussian'"),
        ([], ["--uncertainty", "box"], "needs lower and upper bounds"),
        ([], ["--plugin", "absent.py"], "'absent.py' does not exist"),
    ],
)
def test_a_mistake_gives_status_2_and_no_labels(train, predict, dropped, arguments, message):
    result = predict(train.drop(columns=dropped), *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
