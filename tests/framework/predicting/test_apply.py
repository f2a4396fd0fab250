from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from hedgerow import InputError, Model
from hedgerow.config.apply import Apply
from hedgerow.models.layouts import layout_of
from hedgerow.plugin.validation import build
from hedgerow.predicting.apply import apply_model, check_apply
from hedgerow.workers import Workers

TO_LABEL = Path("out/new_table/to_label.csv")


def applied(model, **keys):
    return apply_model(Model.load(model), build(Apply, keys), Path("out"), Workers())


def test_a_different_table_gets_a_sample_whose_labels_give_what_the_commands_do(
    hedgerow, printed, survey
):
    first = applied("mass.json", path="new")
    assert first.comparison.verdict == "different"
    assert first.estimates.lower.isna().all()
    labels = pd.read_csv(TO_LABEL, dtype=str)
    labels["truth"] = survey.mass[labels.row.astype(int)].to_numpy()
    labels.to_csv(TO_LABEL, index=False)

    work = TO_LABEL.read_bytes()
    applied("mass.json", path="new")
    assert TO_LABEL.read_bytes() == work

    found = applied("mass.json", path="new", labels=str(TO_LABEL), by="field")
    assert found.labelled == 100
    assert_frame_equal(found.estimates, printed(f"estimate mass.json new --labels {TO_LABEL}"))
    Path("own.json").write_text(found.files()["new_table/adapted.json"])
    hedgerow(f"adapt mass.json {TO_LABEL} --out better.json")
    for model in "own.json", "better.json":
        expected = printed(f"predict {model} new")
        assert_frame_equal(pd.read_parquet(found.predictions), expected, check_dtype=False)


@pytest.mark.parametrize(
    ("keys", "key", "message"),
    [
        ({"path": "absent.csv"}, "path", "no such file"),
        ({"bins": [0, 1]}, "bins", "for a number"),
        ({"by": "feild"}, "path", "Did you mean 'field'"),
        ({"labels": "new.csv"}, "labels", "no column 'row'"),
    ],
)
def test_mistakes_are_found_without_a_fit(hedgerow, keys, key, message):
    model = Model.load("kind.json")
    config = build(Apply, {"path": "new.csv"} | keys)
    with pytest.raises(InputError, match=message) as caught:
        check_apply(config, layout_of(model.inputs), model.classes_)
    assert caught.value.path == ("apply", key)
