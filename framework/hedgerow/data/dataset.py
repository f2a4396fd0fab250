"""`Dataset`: what a data source returns."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow.arrays import Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError

if TYPE_CHECKING:
    from hedgerow.tables import Layout


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled examples.

    Attributes
    ----------
    data : the examples.
    labels : one per example, of any type.
    groups : one per example; those that share a value stay on one side of every split.
    classes : the labels' order, if not the sorted one. Of two, the second is the positive class.
    layout : how a table's columns became `data`, so that a saved model can read more like it.
    notes : what the user should know about the loading, such as rows that were left out.
    """

    data: UncertainData
    labels: ArrayLike
    groups: ArrayLike | None = None
    classes: Sequence[Any] | None = None
    layout: "Layout | None" = None
    notes: Sequence[str] = ()

    def encoded(self) -> tuple[NDArray[Any], Ints]:
        """The classes, and each example's index among them."""
        classes, indices = encode_labels(self.labels, len(self.data))
        if self.classes is None:
            return classes, indices
        order = list(self.classes)
        if len(order) != len(classes) or set(order) != set(classes.tolist()):
            raise InputError(f"`classes` is {order}, but the labels are {classes.tolist()}.")
        positions = np.array([order.index(label) for label in classes.tolist()])
        return classes[np.argsort(positions)], positions[indices]

    def digest(self) -> str:
        """A SHA-256 of every value, label, group and name."""
        data, (classes, indices) = self.data, self.encoded()
        arrays = [data.mean, data.lower, data.upper, indices, *data.extras.values()]
        arrays += vars(data.spread).values() if data.spread else []
        arrays += [data.replicates.values, data.replicates.counts] if data.replicates else []
        arrays += [] if self.groups is None else [np.asarray(self.groups, dtype=str)]
        names = (classes.tolist(), data.feature_names, list(data.extras))
        digest = hashlib.sha256(repr((names, [getattr(a, "shape", None) for a in arrays])).encode())
        for array in arrays:
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def encode_labels(labels: ArrayLike, count: int) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each label's index among them."""
    values = np.asarray(labels)
    if values.shape != (count,):
        raise InputError(
            f"The labels have shape {values.shape}; give one for each of {count} rows."
        )
    try:
        classes, indices = np.unique(values, return_inverse=True)
    except TypeError:
        raise InputError("The labels are of mixed types, or some are missing.") from None
    if any(label != label for label in classes):
        raise InputError("Some labels are NaN. Label those examples, or leave them out.")
    if len(classes) < 2:
        raise InputError(
            f"The labels have only one class, {classes.tolist()[0]!r}. Give two or more."
        )
    return classes, indices
