"""How a config's measures are chosen, labelled and checked."""

import pytest

from hedgerow import InputError

NUMBERS = "data: {name: table, path: line.csv, target: z, columns: {std: '{}_se'}}\n"


@pytest.fixture(autouse=True)
def line(tmp_path, rng):
    rows = "".join(f"{x},0.1,{x + rng.normal()}\n" for x in rng.normal(size=30))
    (tmp_path / "line.csv").write_text(f"x,x_se,z\n{rows}")


def test_a_numeric_target_has_its_own_default_measures(perform):
    assert perform(NUMBERS + "models: {m: {learner: constant}}").measures == ["rmse", "mae", "r2"]


def test_the_class_is_in_the_default_label(perform):
    measures = "measures: [{name: recall, of: 0}, {name: recall, of: 1}]"
    results = perform("data: blobs\nmodels: {m: {learner: constant}}\n" + measures)
    assert [results.rows[0].estimate(label).mean for label in ("recall_0", "recall_1")] == [1, 0]


@pytest.mark.parametrize(
    ("data", "measure", "message"),
    [
        (NUMBERS, "auc", "not for numbers. Choose from: .*rmse"),
        ("data: blobs\n", "rmse", "not for classes. Choose from: .*auc"),
        ("data: blobs\n", "{name: auc, of: star}", "of: There is no class 'star'.*0, 1"),
        ("data: blobs\n", "{name: cost, matrix: {0: {2: 5}}}", "matrix.0.2: There is no class"),
    ],
)
def test_a_measure_that_does_not_suit_the_target_is_refused_with_its_line(
    perform, data, measure, message
):
    with pytest.raises(InputError, match=f"line 5: measures.0.*{message}"):
        perform(f"{data}models: {{m: {{}}}}\nmeasures:\n- {measure}")
