import numpy as np

from hedgerow import Boundary, UncertainData
from hedgerow_plugins.rules import MeanRule, ReplicatesRule, SupportRule, WorstCaseRule
from hedgerow_plugins.uncertainty import Ellipsoid

ABOVE_ZERO = Boundary(np.array([[1.0]]), np.array([0.0]))


def labels(rule, data, uncertainty=None, boundary=ABOVE_ZERO):
    return rule.predict(boundary, data, uncertainty).tolist()


def replicates(*examples):
    return UncertainData.from_replicates([np.reshape(values, (-1, 1)) for values in examples])


def test_a_score_of_zero_is_the_negative_class():
    assert labels(MeanRule(), UncertainData([[-1], [0], [1e-300]])) == [0, 0, 1]


def test_support_labels_the_midpoint_and_not_the_mean():
    data = UncertainData([[1], [-1]], lower=[[-5], [-2]], upper=[[2], [5]])
    assert labels(SupportRule(), data) == [0, 1]


def test_the_majority_of_replicates_outvotes_the_mean():
    assert labels(ReplicatesRule(), replicates([1, 1, -9], [-1, -1, 9])) == [1, 0]


def test_a_tie_among_replicates_goes_to_the_mean():
    assert labels(ReplicatesRule(), replicates([1, -3], [-1, 3])) == [0, 1]


def test_worst_case_flips_the_label_where_the_models_set_is_cut():
    data = UncertainData([[-3], [-1.5], [1.5], [3]], std=1)

    assert labels(WorstCaseRule(), data) == [0, 0, 1, 1]
    assert labels(WorstCaseRule(), data, Ellipsoid(radius=2)) == [0, 1, 0, 1]


def test_with_three_classes_worst_case_gives_the_worst_rival():
    # At x = 0.5 the middle class leads by 1.5 and 0.5, and both leads move by 2 over the set.
    boundary = Boundary(np.array([[-1.0], [0], [1]]), np.array([-1.0, 0, -1]))
    assert labels(WorstCaseRule(), UncertainData([[0.5], [-0.5]], std=2), None, boundary) == [2, 0]
