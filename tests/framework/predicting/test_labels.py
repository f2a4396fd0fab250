from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from hedgerow import Model
from hedgerow.predicting.estimate import estimates_text
from hedgerow.predicting.spreadsheets import is_same_id, is_same_value

ESTIMATE = "estimate kind.json new.csv --labels labels.csv"


@pytest.fixture
def labelled(hedgerow, survey):
    """Samples a table into `labels.csv`, fills that in, and gives its cells."""

    def labelled(model="kind", table="new.csv", *options):
        hedgerow(f"sample {model}.json {table} --size 30 --out labels.csv --force", *options)
        frame = pd.read_csv("labels.csv", dtype={"name": str})
        assert frame.truth.isna().all()
        frame["truth"] = survey.set_index("name")[model][frame.name].to_numpy()
        frame.to_csv("labels.csv", index=False)
        return frame

    return labelled


@pytest.mark.parametrize(("target", "table"), [("kind", "new.csv"), ("mass", "new")])
def test_the_commands_give_the_answers_of_python(
    hedgerow, printed, labelled, survey, target, table
):
    model, labels = Model.load(f"{target}.json"), labelled(target, table)
    assert_frame_equal(labels[["row", "chance"]], model.sample(survey, size=30, random_state=0))

    bins = {"bins": [0, 5, 10]} if target == "mass" else {}
    expected = model.estimate(survey, labels, by="field", coverage=0.8, **bins)
    line = f"estimate {target}.json {table} --labels labels.csv --by field --coverage 0.8"
    assert_frame_equal(
        printed(line, *["--bins", "0,5,10"] * len(bins)), expected, check_dtype=False
    )

    hedgerow(f"adapt {target}.json labels.csv --out better.json")
    better = model.adapt(survey.iloc[labels.row], labels.truth, chance=labels.chance)
    assert_frame_equal(Model.load("better.json").explain(survey), better.explain(survey))


@pytest.mark.parametrize(
    "saving",
    [
        {"float_format": "%.2f"},
        {"float_format": "%.1E", "sep": "\t"},
        {"sep": ";", "decimal": ",", "encoding": "utf-8-sig", "lineterminator": "\r\n"},
    ],
)
def test_labels_still_match_after_a_spreadsheet(hedgerow, printed, labelled, saving):
    labels = labelled()
    expected = printed(ESTIMATE)
    saved = labels.assign(name=labels.name.astype(int), note="seen").sort_values("a").iloc[:, ::-1]
    saved.to_csv("labels.csv", index=False, **saving)
    assert_frame_equal(printed(ESTIMATE), expected)
    assert "30 labelled rows" in hedgerow("adapt kind.json labels.csv --out better.json").stderr


def test_the_labels_may_have_an_encoding_that_is_not_the_tables(hedgerow, printed, labelled):
    labels = labelled()
    expected = printed(ESTIMATE)
    labels.to_csv("labels.csv", index=False, encoding="utf-16")

    assert "`labels.encoding`" in hedgerow(ESTIMATE, status=2).stderr
    assert_frame_equal(printed(ESTIMATE, "--set", "labels.encoding=utf-16"), expected)
    hedgerow("adapt kind.json labels.csv --out better.json --set encoding=utf-16")


def test_labels_from_python_need_no_tickets_and_no_features(printed, labelled):
    labels = labelled()
    expected = printed(ESTIMATE)
    labels[["row", "chance", "truth"]].to_csv("labels.csv", index=False)
    assert_frame_equal(printed(ESTIMATE), expected)


def first_has(**cells):
    return lambda labels: pd.concat([labels[:1].assign(**cells), labels[1:]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (first_has(name="9999"), "'name' is '9999' here"),
        (first_has(a=17.5), "'a' is '17.5' here"),
        (first_has(row=1000), "was sampled as the row"),
        (first_has(chance=0.9), "was sampled as the row"),
        (first_has(sample_ticket=""), "not one of those sampled"),
        (first_has(truth="comet"), "line 2, column 'truth': 'comet'"),
        (lambda labels: labels[2:], "28 of the 30 rows"),
        (lambda labels: pd.concat([labels, labels[:1]]), "twice"),
        (lambda labels: labels.assign(truth=""), "Every label is blank"),
        (lambda labels: labels.drop(columns="chance"), "no column 'chance'"),
        (lambda labels: first_has(row=240)(labels).iloc[:, :-1], "are 0 to 239"),
    ],
)
def test_bad_labels_get_a_clear_error(hedgerow, labelled, change, message):
    change(labelled()).to_csv("labels.csv", index=False)
    result = hedgerow(ESTIMATE, status=2)
    assert message in result.stderr
    assert not result.stdout


def test_labels_of_another_table_are_refused(hedgerow, labelled, survey):
    labelled()
    survey[:200].to_csv("new.csv", index=False)
    assert "a table of 240 rows, and this one has 200" in hedgerow(ESTIMATE, status=2).stderr
    survey[::-1].to_csv("new.csv", index=False)
    assert "in the same order" in hedgerow(ESTIMATE, status=2).stderr


def test_a_blank_label_is_said_and_widens_the_interval(hedgerow, printed, labelled):
    labels = labelled()
    full = printed(ESTIMATE)
    labels.assign(truth=labels.truth[4:]).to_csv("labels.csv", index=False)
    partial = printed(ESTIMATE)

    assert "4 of the 30 sampled rows have no label" in hedgerow(ESTIMATE).stderr
    assert (partial.upper - partial.lower)[0] > (full.upper - full.lower)[0]


def test_dropped_rows_and_a_column_named_row_do_not_confuse_the_sample(hedgerow, printed, survey):
    new = survey.assign(a=survey.a[survey.index % 4 > 0], row="B")
    new.to_csv("new.csv", index=False)
    labels = printed("sample kind.json new.csv --size 30 --set missing=drop")
    assert labels.name.tolist() == new.dropna().name.iloc[labels.sample_row].tolist()

    labels.assign(truth=labels.kind).to_csv("labels.csv", index=False)
    star = printed(ESTIMATE, "--set", "missing=drop").set_index("quantity").loc["star"]
    assert star.lower < (new.dropna().kind == "star").mean() < star.upper


def test_no_command_replaces_labels_or_a_trained_model(hedgerow, labelled):
    for size in "10", "20":
        hedgerow("sample kind.json new.csv --out labels.csv --size", size)
    labelled()
    for _ in range(2):
        hedgerow("adapt kind.json labels.csv --out better.json")
        hedgerow(ESTIMATE, "--out", "estimates.csv")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}

    for line in [
        "sample kind.json new.csv --out labels.csv",
        "predict kind.json new.csv --out labels.csv",
        "estimate kind.json new.csv --out labels.csv",
        "adapt kind.json labels.csv --out mass.json",
        "adapt better.json labels.csv --out better.json",
    ]:
        assert "--force" in hedgerow(line, status=2).stderr
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_any_labelled_table_can_adapt_a_model(hedgerow, survey):
    survey.assign(truth=survey.mass + 3).to_parquet("own.parquet")
    hedgerow("adapt mass.json own.parquet --out better.json")
    assert np.mean(Model.load("better.json").predict(survey) - survey.mass) == pytest.approx(3, 0.2)


@pytest.mark.parametrize(
    ("saved", "original", "is_same"),
    [
        ("7", "0007", True),
        ("8", "0007", False),
        ("1.23766E+18", "1237657630042227294", True),
        ("1237657630042220000", "1237657630042227294", True),
        ("1237657630000000000", "1237657630042227294", False),
        ("1-Mar", "MARCH1", True),
        ("Ã©toile 3", "étoile 3", True),
        ("NGC 12", "NGC 13", False),
    ],
)
def test_ids_that_a_spreadsheet_changed(saved, original, is_same):
    assert is_same_id(saved, original) == is_same


@pytest.mark.parametrize(
    ("saved", "is_same"),
    [("1234.57", True), ("1.234,6", True), ("1,235", True), ("1200", True), ("1234.5", False)],
)
def test_numbers_that_a_spreadsheet_rounded(saved, is_same):
    assert is_same_value(saved, "1234.5678") == is_same


def test_estimates_are_shown_as_precisely_as_their_intervals_warrant():
    rows = [["mean", 1234.567, 1100.2, 1400.9, "labels"], ["star", 0.12345, np.nan, np.nan, "none"]]
    frame = pd.DataFrame(rows, columns=["quantity", "estimate", "lower", "upper", "basis"])
    assert estimates_text(frame).splitlines() == [
        "quantity  estimate  lower  upper  basis",
        "mean          1235   1100   1401  labels",
        "star         0.123                none",
    ]
