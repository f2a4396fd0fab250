"""An example whose set has no known extent gets no guarantee, by any route."""

import numpy as np
import pandas as pd

from hedgerow import Boundary, UncertainData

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
