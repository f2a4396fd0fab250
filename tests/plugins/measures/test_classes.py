"""The measures for classes, against scikit-learn's and hand calculations."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from hedgerow import (
    ClassTarget,
    InputError,
    Measure,
    NotAvailableError,
    Predictions,
    RobustSVC,
    UncertainData,
)
from hedgerow.interfaces.measure import score
from hedgerow.plugin.validation import build


def measured(spec, truth, classes="abc", **outputs):
    target = ClassTarget.of(np.arange(len(truth)))
    target = replace(target, values=np.array(truth), classes=np.array(list(classes)))
    predictions = Predictions(**{name: np.array(given) for name, given in outputs.items()})
    data = UncertainData(np.zeros((len(truth), 1)))
    return score(build(Measure, spec), predictions, data, target)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_they_agree_with_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.arange(1, n_classes + 1), 200)
    y, labels = np.array([rng.choice(n_classes, p=row) for row in p]), p.argmax(axis=1)
    ranks = p[:, 1] if n_classes == 2 else p
    expected = [
        ("balanced_error", 1 - metrics.balanced_accuracy_score(y, labels)),
        ("mcc", metrics.matthews_corrcoef(y, labels)),
        ("log_loss", metrics.log_loss(y, p)),
        ("brier", ((p - np.eye(n_classes)[y]) ** 2).sum(axis=1).mean() / (1 + (n_classes == 2))),
        ("auc", metrics.roc_auc_score(y, ranks, multi_class="ovr")),
        ("average_precision", metrics.average_precision_score(y, ranks)),
        (
            {"name": "average_precision", "of": "a"},
            metrics.average_precision_score(y == 0, p[:, 0]),
        ),
    ]
    for name in ("precision", "recall", "f1"):
        by_class = getattr(metrics, f"{name}_score")(y, labels, average=None)
        expected += [(name, by_class.mean()), ({"name": name, "of": "b"}, by_class[1])]
    for spec, value in expected:
        got = measured(spec, y, "abcd"[:n_classes], labels=labels, probabilities=p)
        assert got == pytest.approx(value), spec


def test_auc_ranks_by_scores_without_probabilities():
    scores = [[0, -2.0], [0, 1.0], [0, 0.5], [0, 3.0]]  # One of four pairs is out of order.
    for spec in ("auc", {"name": "auc", "of": "a"}):
        assert measured(spec, [0, 0, 1, 1], "ab", scores=scores) == 0.75


def test_calibration_error_weights_each_bins_gap():
    p = [[0.95, 0.05], [0.05, 0.95], [0.65, 0.35]]
    expected = (2 * abs(0.95 - 0.5) + abs(0.65 - 1)) / 3
    got = measured("calibration_error", [0, 0, 0], "ab", probabilities=p)
    assert got == pytest.approx(expected)


@pytest.mark.parametrize("matrix", [{"b": {"a": 10}}, [[0, 1], [10, 0]]])
def test_cost_prices_each_mistake(matrix):
    spec = {"name": "cost", "matrix": matrix}
    assert measured(spec, [0, 0, 1, 1], "ab", labels=[0, 1, 0, 1]) == 11 / 4


@pytest.mark.parametrize(
    ("spec", "truth", "reason"),
    [
        ("auc", [0, 0], "Every example that was tested is of the class 'a'"),
        ("balanced_error", [1, 1], "of the class 'b'"),
        ("mcc", [0, 1], "every example the same label"),
        ("precision", [0, 1], "no example the label 'b'"),
        ({"name": "recall", "of": "c"}, [0, 1], "No example of the class 'c'"),
        ({"name": "f1", "of": "c"}, [0, 1], "No example of the class 'c'"),
        ({"name": "average_precision", "of": "c"}, [0, 1], "No example of the class 'c'"),
    ],
)
def test_an_undefined_measure_says_why(spec, truth, reason):
    with pytest.raises(NotAvailableError, match=reason):
        measured(spec, truth, labels=[0, 0], probabilities=[[0.5, 0.3, 0.2]] * 2)


@pytest.mark.parametrize(
    ("classes", "of"), [(["0", "1"], 1), ([0.0, 1.0], "1"), (["FALSE", "TRUE"], True)]
)
def test_a_class_is_found_however_its_label_is_typed(classes, of):
    assert measured({"name": "recall", "of": of}, [0, 1, 1], classes, labels=[0, 1, 0]) == 0.5


def test_a_matrix_of_the_wrong_size_is_refused():
    with pytest.raises(InputError, match="3 rows of 3 costs, in the order a, b, c"):
        measured({"name": "cost", "matrix": [[0, 1], [1, 0]]}, [0, 1], labels=[0, 1])


def test_as_scorers_greater_is_better():
    X, y = [[0.0], [1.0], [4.0], [5.0]], ["a", "a", "b", "b"]
    model, other = RobustSVC().fit(X, y), ["a", "b", "b", "b"]
    assert build(Measure, {"name": "recall", "of": "b"})(model, X, other) == pytest.approx(2 / 3)
    assert build(Measure, "balanced_error")(model, X, other) == pytest.approx(-1 / 6)
