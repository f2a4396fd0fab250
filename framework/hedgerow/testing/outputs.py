"""The checks of prediction rules and measures."""

from contextlib import suppress
from typing import Any

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.data.target import ClassTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.measure import Measure, score
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.transform import Transform
from hedgerow.svm.boundary import Boundary
from hedgerow.svm.measure import ErrorMeasure
from hedgerow.svm.rule import PredictionRule, apply_rule
from hedgerow.testing.harness import built, expect, expect_close, run_cases
from hedgerow.testing.samples import (
    made_up_predictions,
    samples,
    separating,
    some_rows,
    targeted,
)

Case = tuple[Boundary, UncertainData, Ints]


class _Reversed(Transform):
    """Stands for a model's own `prepare`."""

    name = "reversed"

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        pass

    def apply(self, data: UncertainData) -> UncertainData:
        return data.map_features(keep=np.arange(data.shape[1])[::-1])

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        return directions[:, ::-1]


def check_rule(plugin: Any, data: UncertainData | None = None) -> None:
    """Check that it labels each example on its own, and follows the boundary in clear cases.

    Parameters
    ----------
    plugin : its class, an instance, its name, or a mapping with `name`.
    data : replaces the kit's own samples, for a rule that needs something special.
    """
    rule = built(PredictionRule, plugin)

    def check(case: Case) -> None:
        boundary, sample, labels = case
        predicted, rows = apply_rule(rule, boundary, sample, None), some_rows(len(sample))
        expect(
            apply_rule(rule, boundary, sample[rows], None) == predicted[rows],
            "gives an example a label that depends on the other examples, or on chance",
        )
        scores = np.sort(boundary.scores(sample))
        clearest = np.argsort(scores[:, -2] - scores[:, -1])[: 1 + len(sample) // 4]
        expect(
            np.mean(predicted[clearest] == labels[clearest]) > 0.5,
            "contradicts the boundary on the examples farthest from it. The highest score wins",
        )

    run_cases(rule, _cases(samples(rule, data)), check)


def check_measure(plugin: Any, data: UncertainData | None = None) -> None:
    """Check that a measure prefers right predictions to wrong ones, and is fair to every model.

    Parameters
    ----------
    plugin : the measure's class, an instance, its name, or a mapping with `name`.
    data : replaces the kit's own samples, for a measure that needs something special.
    """
    measure = built(Measure, plugin)
    if isinstance(measure, ErrorMeasure):
        _check_on_boundaries(measure, data)
    else:
        run_cases(measure, targeted(measure, data), lambda case: _check_direction(measure, *case))


def _check_direction(measure: Measure, data: UncertainData, target: Target) -> None:
    right, wrong = (
        score(measure, made_up_predictions(data, target, correct), data, target)
        for correct in (True, False)
    )
    expect(
        measure.as_loss(right) <= measure.as_loss(wrong) + 1e-9,
        f"gives {right:.4g} for right predictions and {wrong:.4g} for wrong ones, though"
        f" `greater_is_better` is {measure.greater_is_better}",
    )


def _check_on_boundaries(measure: ErrorMeasure, data: UncertainData | None) -> None:
    def check(case: Case) -> None:
        right, sample, truth = case

        def error(boundary: Boundary) -> float:
            predictions = Predictions(labels=boundary.labels(sample), boundary=boundary)
            target = ClassTarget.of(truth, classes=range(right.n_classes))
            return score(measure, predictions, sample, target)

        low = error(right)
        high = error(Boundary(-right.w, -right.b))
        expect(
            low <= high + 1e-9,
            f"gives {low:.4g} for a boundary that is always right, and {high:.4g} for one that is"
            " always wrong. Lower must be better",
        )
        error(Boundary(0 * right.w, np.linspace(1, 2, len(right.b))))  # The constant classifier.
        with suppress(NotAvailableError):
            behind = Boundary(right.w[:, ::-1], right.b, transforms=[_Reversed().fit(sample)])
            expect_close(
                error(behind),
                low,
                "gives {} in place of {} for the same boundary behind a model's own `prepare`. Use"
                " the boundary's methods, not its `w`",
            )

    run_cases(measure, _cases(samples(measure, data)), check)


def _cases(by_name: dict[str, UncertainData]) -> dict[str, Case]:
    cases = {}
    for name, data in by_name.items():
        for n_classes in (2, 3):
            w, b, labels = separating(data, n_classes)
            cases[f"{n_classes} classes; {name}"] = (Boundary(w, b), data, labels)
    return cases
