"""What is to be predicted for each example: a class or a number."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow.arrays import Bools, Floats, Ints, Rows
from hedgerow.data import splitting
from hedgerow.data.annotated import require_unmasked
from hedgerow.data.checks import as_floats
from hedgerow.errors import InputError, suggest

TargetKind = Literal["classes", "numbers"]

_MAX_STRATA = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Target(ABC):
    """The true answer for each of N examples, with its weight and its group.

    It is a `ClassTarget` or a `NumericTarget`, and is indexed by row like the data.

    Attributes
    ----------
    kind : "classes" or "numbers".
    loss_name, loss_unit : what the mean of `losses` is called, and its unit, as a `Measure`'s.
    values : (N,). Each example's class as an index into `classes`, or its number.
    weights : (N,). How much each example counts in training; 1 unless given.
    groups : (N,) integers. Examples that share one stay on one side of every split.
    """

    kind: ClassVar[TargetKind]
    loss_name: ClassVar[str]
    loss_unit: ClassVar[str]

    values: NDArray[Any]
    weights: Floats
    groups: Ints

    @property
    @abstractmethod
    def strata(self) -> Ints:
        """What splits are stratified by, (N,): the class, or the quantile bin of the number."""

    @abstractmethod
    def decode(self, values: NDArray[Any]) -> NDArray[Any]:
        """Turn values into what the user knows: indices into labels, while numbers stay.

        Parameters
        ----------
        values : (N,), like `self.values`.

        Returns
        -------
        An array of shape (N,).
        """

    @abstractmethod
    def describe(self) -> str:
        """A phrase for people, such as "b (212) against a (357)"."""

    @abstractmethod
    def lacking(self) -> str | None:
        """What these examples lack to be trained on, as in "The class 'a'", or None."""

    @abstractmethod
    def losses(self, predicted: NDArray[Any]) -> Floats:
        """Say how wrong each prediction is.

        Parameters
        ----------
        predicted : (N,), in the form of `values`.

        Returns
        -------
        Shape (N,): 1 for a wrong label and 0 for a right one, or a number's absolute error.
        """

    def mean(self, values: ArrayLike) -> float:
        """Average over the examples, by their weights.

        Parameters
        ----------
        values : (N,), a number for each example.

        Returns
        -------
        The weighted mean.
        """
        return float(np.asarray(values, dtype=float) @ self.weights / self.weights.sum())

    def without_errors(self) -> Self:
        """Return the target as if it were exact; itself if it is."""
        return self

    def folds(self, n_folds: int, seed: splitting.Seed) -> list[Bools]:
        """Split the examples for cross-validation: stratified, and with each group in one fold.

        Parameters
        ----------
        n_folds : how many folds.
        seed : fixes the shuffle.

        Returns
        -------
        A mask of shape (N,) for each fold, true for the examples that it holds out. With too few
        groups, some masks are all false.
        """
        return splitting.k_folds(self.strata, self.groups, n_folds, seed)

    def holdout(self, share: float, seed: splitting.Seed) -> Bools:
        """Hold out some examples: stratified, and with each group on one side.

        Parameters
        ----------
        share : the fraction of the examples to hold out.
        seed : fixes the shuffle.

        Returns
        -------
        A mask of shape (N,), true for the examples that are held out.
        """
        return splitting.holdout(self.strata, self.groups, share, seed)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Rows) -> Self:
        return replace(
            self, values=self.values[rows], weights=self.weights[rows], groups=self.groups[rows]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassTarget(Target):
    """A class for each example. See `Target` for what it shares with numbers.

    Attributes
    ----------
    classes : (K,). The labels that `values` index. Of two, the second is the positive class. A
        selection of rows keeps all K, even those that it has no example of.
    """

    kind = "classes"
    loss_name, loss_unit = "error", "fraction"

    classes: NDArray[Any]

    @classmethod
    def of(
        cls,
        labels: ArrayLike,
        *,
        classes: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Make a target from labels.

        Parameters
        ----------
        labels : (N,), of any one type, with two classes or more.
        classes : (K,), every class, in order. Default: the labels that occur, sorted.
        weights : (N,), none below zero. Default: 1.
        groups : (N,), of any type. Default: each example is its own group.

        Returns
        -------
        The target.
        """
        count = len(np.atleast_1d(labels))
        found, values = encode_labels(labels, count)
        if classes is None and len(found) < 2:
            only = found.tolist()[0]
            raise InputError(f"The labels have only one class, {only!r}. Give two or more.")
        classes = found if classes is None else np.asarray(classes)
        if classes is not found:
            values = np.array([class_index(classes, label) for label in found])[values]
        return cls(values=values, classes=classes, **_weights_and_groups(weights, groups, count))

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
        counts = self.counts
        return None if counts.all() else f"The class {self.classes.tolist()[counts.argmin()]!r}"


@dataclass(frozen=True, eq=False, kw_only=True)
class NumericTarget(Target):
    """A number for each example. See `Target` for what it shares with classes.

    Attributes
    ----------
    std : (N,). The standard deviation of each number's measurement; 0 where it is exact.
    """

    kind = "numbers"
    loss_name, loss_unit = "mean absolute error", "target"

    std: Floats

    @classmethod
    def of(
        cls,
        values: ArrayLike,
        *,
        std: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Make a target from numbers.

        Parameters
        ----------
        values : (N,), finite.
        std : (N,) or one number: the errors of `values`. Default: 0.
        weights : (N,), none below zero. Default: 1.
        groups : (N,), of any type. Default: each example is its own group.

        Returns
        -------
        The target.
        """
        numbers = as_floats(values, "y")
        if numbers.ndim != 1:
            raise InputError(f"The target has shape {numbers.shape}; give one number per row.")
        if not (finite := np.isfinite(numbers)).all():
            row = finite.argmin()
            raise InputError(f"The target is {numbers[row]} at row {row}. Give finite numbers.")
        count = len(numbers)
        errors = np.full(count, std or 0.0) if np.ndim(std) == 0 else std  # type: ignore[arg-type]
        return cls(
            values=numbers,
            std=_nonnegative(errors, "y_std", count),
            **_weights_and_groups(weights, groups, count),
        )

    @property
    def strata(self) -> Ints:
        n_bins = min(_MAX_STRATA, max(1, len(self) // _MAX_STRATA))
        edges = np.quantile(self.values, np.arange(1, n_bins) / n_bins)
        return np.unique(np.searchsorted(edges, self.values), return_inverse=True)[1]

    def decode(self, values: NDArray[Any]) -> NDArray[Any]:
        return values

    def describe(self) -> str:
        errors = ", with errors" if self.std.any() else ""
        return f"a number from {self.values.min():.4g} to {self.values.max():.4g}{errors}"

    def losses(self, predicted: NDArray[Any]) -> Floats:
        return np.asarray(np.abs(predicted - self.values), dtype=np.float64)

    def without_errors(self) -> Self:
        return replace(self, std=np.zeros(len(self))) if self.std.any() else self

    def lacking(self) -> str | None:
        return None if len(self) > 1 else "The target"

    def __getitem__(self, rows: Rows) -> Self:
        return replace(super().__getitem__(rows), std=self.std[rows])


def strata_of(y: Any) -> Ints:
    """The strata of a `Target`, or of a bare y, which is all that a scikit-learn pipeline passes.

    Many distinct numbers are a quantity, whole or not. The exception is a code for classes, which
    counts from 0 or 1 and lacks a quantity's thin tails.
    """
    if isinstance(y, Target):
        return y.strata
    values = np.ravel(y)
    distinct, indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    if values.dtype.kind not in "iuf" or len(distinct) <= _MAX_STRATA:
        return indices
    is_code = distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
    is_even = counts.min() >= max(2, np.median(counts) / 3)
    return indices if is_code and is_even else NumericTarget.of(values).strata


def encode_labels(labels: ArrayLike, count: int) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each label's index among them."""
    require_unmasked(labels, "labels")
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
    return classes, indices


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


def _weights_and_groups(
    weights: ArrayLike | None, groups: ArrayLike | None, count: int
) -> dict[str, Any]:
    if groups is not None and np.shape(groups) != (count,):
        raise InputError(
            f"`groups` has shape {np.shape(groups)}; give one for each of {count} rows."
        )
    require_unmasked(groups, "groups")
    names = np.arange(count) if groups is None else np.asarray(groups, dtype=str)
    given = np.ones(count) if weights is None else _nonnegative(weights, "sample_weight", count)
    if count and not given.any():
        raise InputError("Every weight is zero. Give some examples a weight above zero.")
    return {"weights": given, "groups": np.unique(names, return_inverse=True)[1]}


def _nonnegative(values: Any, name: str, count: int) -> Floats:
    numbers = as_floats(values, name)
    if numbers.shape != (count,) or not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise InputError(f"`{name}` must be {count} finite numbers, none below zero.")
    return numbers
