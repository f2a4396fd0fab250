import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import mlflow.pyfunc
import pandas as pd
import pytest
import uvicorn
from click.testing import CliRunner
from mlflow.models import cli
from mlflow.pyfunc import scoring_server
from pandas.testing import assert_frame_equal
from sklearn.pipeline import make_pipeline

from hedgerow import Model, RobustSVC, UncertainData
from hedgerow_plugins.transforms import Denoise, Standardize

pytestmark = pytest.mark.xdist_group("logged")


def model_uri(logged):
    return logged.runs["curved"].info.artifact_uri + "/model"


def saved(logged):
    return Model.load(logged.folder / "out/models/curved.json")


def test_mlflow_the_saved_file_and_the_estimator_agree_exactly(logged):
    cells = logged.cells
    X = UncertainData.from_frame(cells, columns={"std": "{}_err"})
    estimator = RobustSVC(loss="probit", kernel="rbf")
    fitted = make_pipeline(Standardize(), Denoise(), estimator).fit(X, cells.kind)
    loaded = mlflow.pyfunc.load_model(model_uri(logged)).predict(cells.iloc[:, ::-1])

    assert_frame_equal(loaded, saved(logged).explain(cells), check_exact=True)
    assert loaded.label.tolist() == fitted.predict(X).tolist()
    assert loaded.score.tolist() == fitted.decision_function(X).tolist()


def test_a_frame_may_hold_its_ids_and_values_as_whole_numbers(logged):
    cells = logged.cells.assign(cell=range(60), a=2).set_axis(range(100, 160))
    loaded = mlflow.pyfunc.load_model(model_uri(logged))
    assert_frame_equal(loaded.predict(cells), saved(logged).explain(cells))


@contextmanager
def served(uri):
    """Posts to the application that `mlflow models serve` runs, here in a thread."""
    opener = build_opener(ProxyHandler({}))

    def post(body, kind="application/json"):
        address = "http://{}:{}/invocations".format(*listener.getsockname())
        request = Request(address, body.encode(), {"Content-Type": kind})
        try:
            return json.load(opener.open(request, timeout=60), parse_constant=pytest.fail)
        except HTTPError as refusal:
            return json.load(refusal)

    with (
        mock.patch.dict(os.environ),  # The application marks its process as a server.
        socket.create_server(("127.0.0.1", 0)) as listener,
        ThreadPoolExecutor() as threads,
    ):
        application = scoring_server.init(mlflow.pyfunc.load_model(uri))
        server = uvicorn.Server(uvicorn.Config(application, log_config=None))
        threads.submit(server.run, [listener])
        try:
            yield post
        finally:
            server.should_exit = True


def records(frame, **params):
    return json.dumps({"dataframe_records": json.loads(frame.to_json(orient="records"))} | params)


@pytest.fixture
def new(logged):
    """With ids that MLflow would read as numbers or as a blank."""
    cells = logged.cells[:5].assign(a=[1, 2, 3, 4, 5], b=[0.5, None, 1, 2, 3])
    return cells.drop(columns="kind").assign(
        cell=["0007", "12", "5820931075628056193", "1e3", "NA"]
    )


def test_the_served_model_answers_from_the_tables_columns(logged, new):
    model, columns = saved(logged), ["cell", "label", "score", "score_min", "probability"]
    rows = json.loads(records(new))["dataframe_records"]
    requests = [
        (records(new), "application/json"),
        (json.dumps({"instances": rows}), "application/json"),
        (new.to_csv(index=False), "text/csv"),
    ]
    options = {"coverage": 0.8, "priors": {"ill": 0.9, "ok": 0.1}}

    with served(model_uri(logged)) as post:
        answers = [pd.DataFrame(post(*request)["predictions"]) for request in requests]
        reweighted = post(records(new, params=options | {"priors": "{ill: 0.9, ok: 0.1}"}))
        unnamed = post(
            json.dumps({"instances": [rows[0] | {"cell": c} for c in (2**62 + 1, None)]})
        )
        refusal = post(new.drop(columns="b_err").to_csv(index=False), "text/csv")

    for answer in answers:
        assert_frame_equal(answer[columns], model.explain(new)[columns], check_exact=True)
    columns = ["label", "p_ill", "label_set"]
    expected = model.explain(new, **options)[columns]
    assert_frame_equal(pd.DataFrame(reweighted["predictions"])[columns], expected)
    assert [row["cell"] for row in unnamed["predictions"]] == [str(2**62 + 1), ""]
    assert "no column 'b_err'" in refusal["message"]


def test_mlflows_predict_command_keeps_a_files_ids_and_refuses_those_it_cannot(
    logged, new, tmp_path
):
    def predict(*options, piped=None):
        model = ["-m", model_uri(logged), "--env-manager", "local", "-t", "csv"]
        return CliRunner().invoke(cli.commands, ["predict", *model, *options], piped)

    new[:2].to_csv(tmp_path / "new.csv", index=False)
    answer = json.loads(predict("-i", tmp_path / "new.csv").stdout)

    assert [row["cell"] for row in answer["predictions"]] == ["0007", "12"]
    for ids in ["0007", "12"], ["c1", "NA"]:
        refused = predict(piped=new[:2].assign(cell=ids).to_csv(index=False))
        assert "alters ids such as 0007" in str(refused.exception)


def test_a_number_is_served_from_limits_and_two_sided_errors_with_doubt_for_a_far_row(lab):
    iron = {"iron": ["5", "5", "<3.5", "12"], "iron_lo": [0.1, 0.15, 0.1, 0.1]}
    new = pd.DataFrame({"well": ["001", "002", "003", "004"], **iron})
    new["iron_hi"] = [0.15, 0.1, 0.15, 0.15]
    model = Model.load(lab.folder / "out/models/line.json")

    with served(lab.runs["line"].info.artifact_uri + "/model") as post:
        plain = pd.DataFrame(post(new.to_csv(index=False), "text/csv")["predictions"])
        asked = pd.DataFrame(post(records(new, params={"quantiles": [0.5]}))["predictions"])

    assert_frame_equal(plain, model.explain(new), check_exact=True)
    assert_frame_equal(asked.drop(columns="q_0.5"), plain, check_exact=True)
    assert asked["q_0.5"].tolist() == pytest.approx(plain["median"].tolist())
    may_be_more, may_be_less, undetected, far = plain.itertuples()
    assert undetected.value < 3.2 < may_be_less.mode < may_be_more.mode
    assert far.unusual
    assert far.upper - far.lower > 2 * (may_be_more.upper - may_be_more.lower)
