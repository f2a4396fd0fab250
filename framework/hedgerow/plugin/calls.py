"""The one place where each kind of plugin is called: needs checked before, output after."""

import copy
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.data.dataset import Dataset
from hedgerow.data.inputs import Inputs
from hedgerow.data.uncertain import UncertainData, as_data
from hedgerow.errors import InputError
from hedgerow.plugin.base import checked, fault, require
from hedgerow.plugin.blame import blamed
from hedgerow.plugin.kinds import (
    DataSource,
    ErrorMeasure,
    Kernel,
    PredictionRule,
    Transform,
    UncertaintyModel,
)
from hedgerow.plugin.validation import build
from hedgerow.sets import Boxes, Ellipsoids, Points, Sets

if TYPE_CHECKING:
    from hedgerow.prediction.boundary import Boundary

_PROBED_SETS = 8


def load_dataset(source: DataSource, seed: int) -> Dataset:
    dataset = source.load(np.random.default_rng(seed))
    if not isinstance(dataset, Dataset) or not isinstance(dataset.data, UncertainData):
        raise fault(source, "must return a Dataset whose `data` is UncertainData")
    count = len(dataset.data)
    for name, values in {"labels": dataset.labels, "groups": dataset.groups}.items():
        if values is not None and np.shape(values) != (count,):
            raise fault(source, f"returned {name} of shape {np.shape(values)}, not {(count,)}")
    return dataset


def fit_transform_step(transform: Transform, values: Any, labels: Ints | None) -> Transform:
    """A fitted copy of the transform."""
    data, fitted = as_data(values), build(Transform, transform)
    require(fitted, data)
    fitted.learn(data, labels)
    fitted.inputs_ = Inputs.of(data)
    return fitted


def fit_transforms(
    transforms: Iterable[Transform], data: UncertainData, labels: Ints
) -> tuple[list[Transform], UncertainData]:
    """Fitted copies of a chain of transforms, and the data at its end."""
    fitted = []
    for transform in transforms:
        fitted.append(fit_transform_step(transform, data, labels))
        data = apply_transforms(fitted[-1:], data)
    return fitted, data


def apply_transforms(transforms: Sequence[Transform], values: Any) -> UncertainData:
    data = as_data(values)
    for transform in transforms:
        if not hasattr(transform, "inputs_"):
            raise InputError(f"The transform '{transform.name}' is not fitted. Call `fit` first.")
        transform.inputs_.require(data)
        require(transform, data)
        mapped = transform.apply(data)
        if not isinstance(mapped, UncertainData) or len(mapped) != len(data):
            raise fault(transform, f"must return UncertainData of {len(data)} examples")
        if mapped.n_missing and not data.n_missing:
            raise fault(transform, "returned NaN for data that had none")
        data = mapped
    return data


def sets_of(data: UncertainData, uncertainty: UncertaintyModel | None = None) -> Sets:
    """The examples' sets under an uncertainty model.

    With none, the data's own: the ellipsoid of radius 1 if a spread is known, else the box, else
    the point. A missing value counts as an exact 0, since no fitted model's score depends on it.
    """
    data = data.filled(0.0)
    if uncertainty is None:
        if data.spread:
            return Ellipsoids(data.mean, data.spread, np.ones(len(data)))
        return Points(data.mean) if data.lower is None else Boxes.between(*data.bounds)

    require(uncertainty, data)
    sets = uncertainty.sets(data)
    if not isinstance(sets, Sets):
        raise fault(uncertainty, f"returned {type(sets).__name__}, not Sets")
    count = len(data) if sets.owners is None else len(sets.owners)
    checked(uncertainty, "centres", sets.centres, (count, data.shape[1]))
    if sets.owners is not None and not np.array_equal(np.unique(sets.owners), range(len(data))):
        raise fault(uncertainty, "returned `owners` that do not give every example a set")
    for name, value in vars(sets).items():
        if isinstance(value, float | np.ndarray) and np.isnan(np.sum(value)):
            raise fault(uncertainty, f"returned NaN in its sets' `{name}`")
    rows = np.arange(max(0, count - _PROBED_SETS), count)  # The last: a short field lacks those.
    shape = (len(rows), data.shape[1])
    try:
        shifts = sets.take(rows).worst_shifts(np.ones(shape))
    except (IndexError, ValueError) as error:
        raise blamed(error) or fault(
            uncertainty,
            f"returned sets whose rows cannot be selected ({str(error).strip()}). Give each array"
            " field a row per set, or override `take`",
        ) from error
    checked(uncertainty, "worst shifts", shifts, shape)
    return sets


def adapt_kernel(kernel: Kernel, points: Floats) -> Kernel:
    """A copy for these training points, so that nothing learned from them reaches another fit."""
    adapted = copy.copy(kernel).adapted(points)
    if not isinstance(adapted, Kernel):
        raise fault(kernel, f"returned {type(adapted).__name__} from `adapted`, not a kernel")
    return adapted.set_params(landmarks=kernel.landmarks, feature_radius=kernel.feature_radius)


def apply_rule(
    rule: PredictionRule,
    boundary: "Boundary",
    data: UncertainData,
    uncertainty: UncertaintyModel | None,
) -> Ints:
    require(rule, data)
    labels = checked(rule, "labels", rule.predict(boundary, data, uncertainty), (len(data),))
    if not np.isin(labels, range(boundary.n_classes)).all():
        raise fault(rule, f"returned labels other than 0 to {boundary.n_classes - 1}")
    return labels.astype(np.intp)


def take_measure(
    measure: ErrorMeasure, boundary: "Boundary", data: UncertainData, truth: Ints, predicted: Ints
) -> float:
    require(measure, data)
    value = float(checked(measure, "value", measure.evaluate(boundary, data, truth, predicted), ()))
    if not 0 <= round(value, 9) <= 1:
        raise fault(measure, f"returned {value:.4g}, not a fraction from 0 to 1")
    return value
