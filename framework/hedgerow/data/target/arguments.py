"""Targets from the arguments of `fit`, `error` and scorers, which name them alike."""

from typing import Any

from hedgerow.data.annotated import in_unit_of, require_rows_of_y
from hedgerow.data.target.classes import ClassTarget
from hedgerow.data.target.numbers import NumericTarget


def class_target(
    y: Any, sample_weight: Any = None, groups: Any = None, y_proba: Any = None, classes: Any = None
) -> ClassTarget:
    return ClassTarget.of(
        y, classes=classes, probabilities=y_proba, weights=sample_weight, groups=groups
    )


def numeric_target(
    y: Any,
    sample_weight: Any = None,
    groups: Any = None,
    y_std: Any = None,
    y_minus: Any = None,
    y_plus: Any = None,
    y_limits: Any = None,
    y_range: Any = None,
    values: Any = None,
) -> NumericTarget:
    """`values` are those of y, if they have been taken out of it. The errors take y's unit."""
    require_rows_of_y(y, y_std=y_std, y_minus=y_minus, y_plus=y_plus, y_limits=y_limits)
    sizes = {"std": y_std, "minus": y_minus, "plus": y_plus}
    errors = {name: in_unit_of(y, size, f"y_{name}") for name, size in sizes.items()}
    known = {"limits": y_limits, "range": y_range, "weights": sample_weight, "groups": groups}
    return NumericTarget.of(y if values is None else values, **errors, **known)
