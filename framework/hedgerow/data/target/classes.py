"""A class for each example."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow.arrays import Floats, Ints, Rows
from hedgerow.data.annotated import require_unmasked
from hedgerow.data.checks import as_matrix
from hedgerow.data.target.base import Target, refuse_rows, weights_and_groups
from hedgerow.errors import InputError, suggest

#: Probabilities that were rounded for print may each be this far off.
ROUNDING = 0.0051


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassTarget(Target):
    """A class for each example. See `Target` for what it shares with numbers.

    Attributes
    ----------
    classes : (K,). The labels that `values` index. Of two, the second is the positive class. A
        selection of rows keeps all K, even those that it has no example of.
    probabilities : (N, K), each class's chance of being the true one; None if labels are certain.
    """

    kind = "classes"
    loss_name, loss_unit = "error", "fraction"

    classes: NDArray[Any]
    probabilities: Floats | None = None

    @classmethod
    def of(
        cls,
        labels: ArrayLike | None,
        *,
        classes: ArrayLike | None = None,
        probabilities: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Make a target from labels.

        Parameters
        ----------
        labels : (N,), of any one type, with two classes or more. None takes each example's
            likeliest class from `probabilities`.
        classes : (K,), every class, in order. Default: the labels that occur, sorted.
        probabilities : (N, K), for uncertain labels. Its columns are in the classes' order, unless
            it is a DataFrame whose columns are the classes.
        weights : (N,), none below zero. Default: 1.
        groups : (N,), of any type. Default: each example is its own group.

        Returns
        -------
        The target.
        """
        chances = None if probabilities is None else _chances(probabilities)
        names = _column_names(probabilities)
        if labels is None and chances is not None:
            classes = np.asarray(classes if classes is not None else names or range(len(chances.T)))
            labels = np.asarray(names or classes)[chances.argmax(axis=1) % len(classes)]
        count = len(np.atleast_1d(np.asarray(labels)))
        found, values = _encoded(labels, count)
        if classes is None and len(names) > len(found):  # A class that is never the likeliest.
            classes = sorted(names)
        if classes is None and len(found) < 2:
            only = found.tolist()[0]
            raise InputError(f"The labels have only one class, {only!r}. Give two or more.")
        known = found if classes is None else np.asarray(classes)
        if known is not found:
            values = np.array([class_index(known, label) for label in found])[values]
        if chances is not None and chances.shape != (count, len(known)):
            raise InputError(
                f"The labels' probabilities have shape {chances.shape}. Give a row for each of"
                f" {count} examples, and a column for each of {known.tolist()}."
            )
        if chances is not None and names:
            chances = chances[:, [class_index(np.array(names), label) for label in known]]
        counted = weights_and_groups(weights, groups, count)
        return cls(values=values, classes=known, probabilities=chances, **counted)

    @property
    def strata(self) -> Ints:
        return self.values

    @property
    def counts(self) -> Ints:
        """How many examples each class has, (K,)."""
        return np.bincount(self.values, minlength=len(self.classes))

    def index(self, label: Any) -> int:
        """Find the class that a user names, or raise `InputError`.

        Parameters
        ----------
        label : the class, or its text. `1` finds "1", and "1" finds 1.0.

        Returns
        -------
        Its index in `classes`.
        """
        return class_index(self.classes, label)

    def decode(self, values: NDArray[Any]) -> NDArray[Any]:
        return self.classes[values]  # type: ignore[no-any-return]

    def describe(self) -> str:
        parts = [f"{label} ({n:,})" for label, n in zip(self.classes, self.counts, strict=True)]
        return " against ".join(parts[::-1]) if len(parts) == 2 else ", ".join(parts)

    def losses(self, predicted: NDArray[Any]) -> Floats:
        return np.where(predicted == self.values, 0.0, 1.0)

    def lacking(self) -> str | None:
        counts = self.counts if self.probabilities is None else self.probabilities.sum(axis=0)
        return None if counts.all() else f"The class {self.classes.tolist()[counts.argmin()]!r}"

    def without_errors(self) -> Self:
        return self if self.probabilities is None else replace(self, probabilities=None)

    def as_certain(self) -> tuple[Ints, Self]:
        """Restate uncertain labels as certain ones, by a weighted copy for each possible class.

        Returns
        -------
        The example that each copy is of, and the copies' target. Copies share their group.
        """
        if self.probabilities is None:
            return np.arange(len(self)), self
        rows, labels = np.nonzero(self.probabilities)
        weights = self.weights[rows] * self.probabilities[rows, labels]
        return rows, replace(self[rows], values=labels, weights=weights, probabilities=None)

    def __getitem__(self, rows: Rows) -> Self:
        chances = None if self.probabilities is None else self.probabilities[rows]
        return replace(super().__getitem__(rows), probabilities=chances)


def _column_names(table: Any) -> list[Any]:
    """Those of a DataFrame, unless they only count its columns."""
    names = list(getattr(table, "columns", ()))
    return [] if names == list(range(len(names))) else names


def _chances(probabilities: ArrayLike) -> Floats:
    table = as_matrix(probabilities, "y_proba")
    cure = "Give each class a number from 0 to 1."
    refuse_rows(~(table.min(axis=1) >= 0), "A label's probability is negative or missing", cure)
    sums = table.sum(axis=1)
    bad = np.abs(sums - 1) > ROUNDING * table.shape[1]
    refuse_rows(bad, f"The labels' probabilities sum to {sums[bad.argmax()]:g}, not 1,", cure)
    chances: Floats = table / sums[:, None]
    return chances


def _encoded(labels: Any, count: int) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each label's index among them."""
    require_unmasked(labels, "labels")
    values = np.asarray(labels)
    if values.shape != (count,):
        raise InputError(
            f"The labels have shape {values.shape}; give one for each of {count} rows."
        )
    require_labelled(values)
    try:
        return np.unique(values, return_inverse=True)
    except TypeError:
        raise InputError("The labels are of mixed types. Make them all text.") from None


def require_labelled(labels: NDArray[Any]) -> None:
    if labels.dtype.kind in "fOMm":
        from pandas import isna

        cure = "Label those examples, or leave them out."
        refuse_rows(isna(labels), "The label is missing (NaN or None)", cure)


def class_index(classes: NDArray[Any], label: Any) -> int:
    """The class with the label's text; or else the only one that differs in spelling alone."""
    names = [str(one) for one in classes]
    if str(label) in names:
        return names.index(str(label))
    alike = [index for index, name in enumerate(names) if _meaning(name) == _meaning(str(label))]
    if len(alike) != 1:
        raise InputError(f"There is no class '{label}'. {suggest(label, names)}")
    return alike[0]


def _meaning(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.casefold()
