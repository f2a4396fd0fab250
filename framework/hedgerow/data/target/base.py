"""What targets of both kinds share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow.arrays import Bools, Floats, Ints, Rows
from hedgerow.data import splitting
from hedgerow.data.annotated import require_unmasked
from hedgerow.data.checks import as_floats
from hedgerow.errors import InputError

TargetKind = Literal["classes", "numbers"]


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


def weights_and_groups(
    weights: ArrayLike | None, groups: ArrayLike | None, count: int
) -> dict[str, Any]:
    if groups is not None and np.shape(groups) != (count,):
        raise InputError(
            f"`groups` has shape {np.shape(groups)}; give one for each of {count} rows."
        )
    require_unmasked(groups, "groups")
    names = np.arange(count) if groups is None else np.asarray(groups, dtype=str)
    given = np.ones(count) if weights is None else nonnegative(weights, "sample_weight", count)
    if count and not given.any():
        raise InputError("Every weight is zero. Give some examples a weight above zero.")
    return {"weights": given, "groups": np.unique(names, return_inverse=True)[1]}


def nonnegative(values: Any, name: str, count: int) -> Floats:
    numbers = as_floats(values, name)
    if numbers.shape != (count,):
        raise InputError(f"`{name}` must be {count} finite numbers, none below zero.")
    bad = ~(np.isfinite(numbers) & (numbers >= 0))
    refuse_rows(bad, f"`{name}` is negative or not finite", "Give finite numbers, none below zero.")
    return numbers


def refuse_rows(bad: Bools, fault: str, cure: str) -> None:
    """Raise an error that names the first row at fault, if any is."""
    if count := np.count_nonzero(bad):
        others = f" and {count - 1:,} more" * bool(count > 1)
        raise InputError(f"{fault} at row {bad.argmax()}{others}. {cure}")
