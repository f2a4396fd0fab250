"""An example whose set has no known extent gets no guarantee, by any route."""

import numpy as np
import pandas as pd
import pytest

from hedgerow import (
    Boundary,
    Model,
    NotAvailableError,
    UncertainClassifier,
    UncertainData,
    UncertainRegressor,
)

LINE = Boundary(np.array([[1.0]]), np.array([0.0]))


def test_a_withheld_example_gets_blanks_and_the_reason_and_the_others_keep_their_guarantee():
    X, labels = UncertainData([[5.0], [6.0], [7.0]], std=1.0), np.ones(3, int)
    first, last = np.eye(3, dtype=bool)[[0, 2]]
    guarantee = LINE.guarantee(X).withheld({"far": first}).withheld({"odd": last}).behind([], X)

    assert guarantee.holds(labels, None).tolist() == [False, True, False]
    np.testing.assert_equal(guarantee.value_range(None), [[np.nan, 5, np.nan], [np.nan, 7, np.nan]])
    table = pd.DataFrame(guarantee.columns(labels, None))
    assert table.pop("risk_kind").tolist() == ["far", "gaussian chance", "odd"]
    assert table.isna().sum(axis=1).tolist() == [4, 0, 4]


def replicated(*examples):
    return UncertainData.from_replicates(np.array(values)[:, None] for values in examples)


TRAINING = replicated(*([x - 0.1, x + 0.1] for x in range(-10, 10)))
Y = TRAINING.mean[:, 0]
#: Far from the boundary at 0: an example of unknown extent, and then a measured one.
CASES = {
    "limits": lambda: UncertainData(
        [[7.0], [7]], std=0.1, lower=[[7], [6]], upper=[[7], [8]], limits=[[-1], [0]]
    ),
    "missing values": lambda: replicated([np.nan, np.nan], [6.9, 7.1]),
    "single replicate": lambda: replicated([7.0], [6.9, 7.1]),
}
SVM = {"name": "pipeline", "prepare": ["impute"], "learner": "svm"}


@pytest.mark.filterwarnings("ignore::hedgerow.DataWarning")
@pytest.mark.parametrize("reason", CASES)
def test_no_route_gives_a_guarantee(reason):
    X = CASES[reason]()
    certified = {"name": "certified", "base": SVM, "draws": 50, "copies": 1}
    for learner, column in [(certified, "certificate"), (SVM, "risk_kind")]:
        model = Model.of(UncertainClassifier(learner, random_state=0).fit(TRAINING, Y > -4))
        table = model.explain(X)
        assert (table.holds.tolist(), table[column][0]) == ([None, True], reason)
        assert model.error("robust_error", X, [True, True]) == 0.5
    for measure in ("worst_case_error", "opt_error", "expected_error"):
        assert model.error(measure, X, [True, True]) == pytest.approx(0.5)

    tube = Model.of(UncertainRegressor(SVM, random_state=0).fit(TRAINING, Y))
    assert tube.explain(X).value_max.isna().tolist() == [True, False]
    with pytest.raises(NotAvailableError, match="no guarantee"):
        tube.error("worst_case_mae", X, [7, 7])
