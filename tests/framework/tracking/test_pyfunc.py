import json
import os
import signal
import socket
import subprocess
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import mlflow.pyfunc
import pandas as pd
import pytest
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


@pytest.fixture
def ask(logged, offline):
    """Posts to `mlflow models serve`, and returns its answer."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["-m", model_uri(logged), "--env-manager", "local", "--port", str(port)]
    command = ["mlflow", "models", "serve", *options]
    server = subprocess.Popen(command, env=offline, start_new_session=True)

    opener = build_opener(ProxyHandler({}))

    def post(body, kind):
        request = Request(f"http://127.0.0.1:{port}/invocations", body.encode())
        request.add_header("Content-Type", kind)
        for _ in range(600):
            try:
                return json.load(opener.open(request), parse_constant=pytest.fail)
            except HTTPError as refusal:
                return json.load(refusal)
            except OSError:
                assert server.poll() is None
                time.sleep(0.2)
        raise TimeoutError

    yield post
    os.killpg(server.pid, signal.SIGTERM)
    server.wait()


def test_the_served_model_answers_from_the_tables_columns(logged, ask):
    new = logged.cells[:5].drop(columns="kind").assign(a=[1, 2, 3, 4, 5], b=[0.5, None, 1, 2, 3])
    new["cell"] = ["0007", "0012", "5820931075628056193", "1e3", "NA"]
    expected = saved(logged).explain(new)[["cell", "label", "score", "score_min", "probability"]]
    records = f'{{"dataframe_records": {new.to_json(orient="records")}}}'

    for answer in ask(records, "application/json"), ask(new.to_csv(index=False), "text/csv"):
        served = pd.DataFrame(answer["predictions"])[expected.columns]
        pd.testing.assert_frame_equal(served, expected, check_exact=True)
    options = {"coverage": 0.8, "priors": {"ill": 0.9, "ok": 0.1}}
    params = json.dumps(options | {"priors": "{ill: 0.9, ok: 0.1}"})
    answer = ask(f'{records[:-1]}, "params": {params}}}', "application/json")
    columns = ["label", "p_ill", "label_set"]
    served = pd.DataFrame(answer["predictions"])[columns]
    pd.testing.assert_frame_equal(served, saved(logged).explain(new, **options)[columns])

    refusal = ask(new.drop(columns="b_err").to_csv(index=False), "text/csv")
    assert "no column 'b_err'" in refusal["message"]
