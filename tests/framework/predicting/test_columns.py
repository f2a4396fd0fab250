from pandas.testing import assert_frame_equal

from hedgerow import Model


def test_quantiles_are_those_of_python(printed, survey):
    frame = printed("predict mass.json new.csv --quantiles 0.05,0.5")
    expected = Model.load("mass.json").explain(survey, quantiles=[0.05, 0.5])

    assert_frame_equal(frame, expected, check_dtype=False)
    assert frame["q_0.5"].equals(frame["median"])


def test_remeasure_names_the_feature_with_the_greatest_gain(printed, survey):
    frame = printed("predict kind.json new.csv --remeasure", "{a: 0.5, b: 0.01}")
    gains = Model.load("kind.json").remeasure(survey, std={"a": 0.5, "b": 0.01})
    best = frame[["remeasure", "remeasure_gain"]].set_axis(["name", "gain"], axis=1)

    assert_frame_equal(
        best, gains.agg(["idxmax", "max"], axis=1).set_axis(best.columns, axis=1), check_dtype=False
    )
    assert set(best.name) == {"a", "b"}
