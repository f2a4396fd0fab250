"""`Dataset`: what a data source returns."""

import hashlib
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow.arrays import Ints
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.data.uncertain import TableLayout, UncertainData
from hedgerow.errors import InputError


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples, each with its label or its number.

    Parameters
    ----------
    data : the N examples.
    labels : (N,), of any type. For a number, give `target` instead.
    groups : (N,). Examples that share a value stay on one side of every split.
    classes : the labels' order, if not the sorted one. Of two, the second is the positive class.
    layout : how a table's columns became `data`, so that a saved model can read more like it.
    notes : what the user should know about the loading, such as rows that were left out.
    target : (N,). The number to predict.
    target_error : (N,). Its standard deviation.
    target_minus, target_plus : (N,). In place of `target_error`, the sizes of two-sided errors.
    target_limits : (N,). -1 where the truth is below `target`, +1 where it is above, and else 0.
    target_range : the least and the greatest possible number. None leaves that end open.
    label_probabilities : (N, K), in the classes' order, for uncertain labels. Without `labels`, it
        needs `classes`, and each example's label is its likeliest class.
    weights : (N,). How much each example counts in training.
    ids : (N,). What the held-out predictions call each example. Default: its position, from 0.
    is_test : (N,). Which examples the split `given` tests on.
    """

    data: UncertainData
    labels: ArrayLike | None = None
    groups: ArrayLike | None = None
    classes: Sequence[Any] | None = None
    layout: TableLayout | None = None
    notes: Sequence[str] = ()
    _: KW_ONLY
    target: ArrayLike | None = None
    target_error: ArrayLike | None = None
    target_minus: ArrayLike | None = None
    target_plus: ArrayLike | None = None
    target_limits: ArrayLike | None = None
    target_range: Sequence[float | None] | None = None
    label_probabilities: ArrayLike | None = None
    weights: ArrayLike | None = None
    ids: ArrayLike | None = None
    is_test: ArrayLike | None = None

    def per_example(self) -> dict[str, ArrayLike]:
        """The fields that were given and hold one value per example, by name."""
        names: tuple[str, ...] = ("labels", "groups", "target", "weights", "ids", "is_test")
        names += ("target_error", "target_minus", "target_plus", "target_limits")
        return {name: values for name in names if (values := getattr(self, name)) is not None}

    def encoded(self) -> tuple[NDArray[Any], Ints]:
        """The classes, (K,), and each example's index among them, (N,)."""
        target = self.as_target()
        if not isinstance(target, ClassTarget):
            raise InputError("The data has a numeric target, and no labels.")
        return target.classes, target.values

    def as_target(self) -> Target:
        """The labels or numbers, with the weights and groups, as learners take them."""
        counted = {"weights": self.weights, "groups": self.groups}
        if self.target is not None:
            if self.labels is not None:
                raise InputError("Give `labels` or `target`, not both.")
            errors = {
                "std": self.target_error,
                "minus": self.target_minus,
                "plus": self.target_plus,
            }
            return NumericTarget.of(
                self.target, limits=self.target_limits, range=self.target_range, **errors, **counted
            )
        if self.label_probabilities is not None:
            chances = self.label_probabilities
            return ClassTarget.of(
                self.labels, classes=self.classes, probabilities=chances, **counted
            )
        if self.labels is None:
            raise InputError("The data has no labels. Give `labels`, or `target` for a number.")
        target = ClassTarget.of(self.labels, **counted)
        return target if self.classes is None else _ordered(target, list(self.classes))

    def digest(self) -> str:
        """A SHA-256 of every value, label, group and name."""
        classes, indices = self.encoded() if self.target is None else (np.empty(0), None)
        data = self.data
        arrays: list[Any] = [data.mean, data.lower, data.upper, indices, *data.extras.values()]
        arrays += vars(data.spread).values() if data.spread else []
        arrays += [data.replicates.values, data.replicates.counts] if data.replicates else []
        arrays += [data.limits] if data.n_limits else []
        rare = data.lean, data.target_correlations, self.label_probabilities, self.target_range
        arrays += [np.asarray(values, dtype=float) for values in rare if values is not None]
        arrays += [
            np.asarray(values, dtype=str if name == "groups" else float)
            for name, values in self.per_example().items()
            if name not in ("labels", "ids")
        ]
        names = (classes.tolist(), data.feature_names, list(data.extras))
        digest = hashlib.sha256(repr((names, [getattr(a, "shape", None) for a in arrays])).encode())
        for array in arrays:
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def _ordered(target: ClassTarget, order: list[Any]) -> ClassTarget:
    classes = target.classes.tolist()
    if len(order) != len(classes) or set(order) != set(classes):
        raise InputError(f"`classes` is {order}, but the labels are {classes}.")
    positions = np.array([order.index(label) for label in classes])
    reordered = target.classes[np.argsort(positions)]
    return replace(target, classes=reordered, values=positions[target.values])
