"""What a model can promise about its predictions over each example's uncertainty set."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.transform import Transform
from hedgerow.interfaces.uncertainty import UncertaintyModel


class Guarantee(ABC):
    """What a model can promise about N examples, over the whole of each one's uncertainty set.

    A method raises `NotAvailableError` for sets about which it can promise nothing.
    """

    @abstractmethod
    def holds(self, labels: Ints, uncertainty: UncertaintyModel | None) -> Bools:
        """Say whether every point of each example's set gets a given label.

        Parameters
        ----------
        labels : (N,), as indices of classes.
        uncertainty : gives the sets. None means the data's own.

        Returns
        -------
        Booleans of shape (N,).
        """

    def value_range(self, uncertainty: UncertaintyModel | None) -> tuple[Floats, Floats]:
        """Bound a numeric prediction over each example's set.

        Parameters
        ----------
        uncertainty : gives the sets. None means the data's own.

        Returns
        -------
        The least and the greatest prediction, each of shape (N,). NaN where there is no bound.
        """
        raise NotAvailableError("The model cannot bound its prediction over a set.")

    def columns(self, labels: Ints, uncertainty: UncertaintyModel | None) -> dict[str, Any]:
        """Give the columns that `explain` shows for the predicted labels.

        Parameters
        ----------
        labels, uncertainty : as for `holds`.

        Returns
        -------
        Arrays of shape (N,), by column name.
        """
        return {"holds": self.holds(labels, uncertainty)}

    def behind(self, transforms: Sequence[Transform], data: UncertainData) -> "Guarantee | None":
        """Restate the guarantee for the examples as they were before a model's own transforms.

        Parameters
        ----------
        transforms : fitted transforms, which map `data` to the examples of this guarantee.
        data : the N examples before them.

        Returns
        -------
        The guarantee over the sets of `data`, or None if it does not carry over.
        """
        return None

    def withheld(self, reasons: Mapping[str, Bools]) -> "Guarantee":
        """Promise nothing about some examples.

        For those, `holds` is False, `value_range` is NaN, and `columns` are blank, except that a
        column of text gives the reason.

        Parameters
        ----------
        reasons : for each reason, such as "limits", the mask of its examples, (N,).

        Returns
        -------
        The guarantee of the other examples.
        """
        found = {reason: rows for reason, rows in reasons.items() if rows.any()}
        return _Withheld(self, found) if found else self


@dataclass(frozen=True, eq=False)
class _Withheld(Guarantee):
    whole: Guarantee
    reasons: Mapping[str, Bools]

    @property
    def rows(self) -> Bools:
        return np.asarray(np.any([*self.reasons.values()], axis=0))

    def holds(self, labels: Ints, uncertainty: UncertaintyModel | None) -> Bools:
        return self.whole.holds(labels, uncertainty) & ~self.rows

    def value_range(self, uncertainty: UncertaintyModel | None) -> tuple[Floats, Floats]:
        least, greatest = np.where(self.rows, np.nan, self.whole.value_range(uncertainty))
        return least, greatest

    def columns(self, labels: Ints, uncertainty: UncertaintyModel | None) -> dict[str, Any]:
        columns = dict(self.whole.columns(labels, uncertainty))
        for reason, rows in self.reasons.items():
            for name, column in columns.items():
                blank: Any = {"U": reason, "f": np.nan}.get(np.asarray(column).dtype.kind)
                columns[name] = np.where(rows, blank, column)
        return columns

    def behind(self, transforms: Sequence[Transform], data: UncertainData) -> Guarantee | None:
        whole = self.whole.behind(transforms, data)
        return whole and replace(self, whole=whole)


@dataclass(frozen=True, eq=False)
class PartialGuarantee(Guarantee):
    """The guarantee of some `rows` among `count` examples."""

    whole: Guarantee
    rows: Ints
    count: int

    def holds(self, labels: Ints, uncertainty: UncertaintyModel | None) -> Bools:
        every = np.zeros(self.count, dtype=np.intp)
        every[self.rows] = labels
        return self.whole.holds(every, uncertainty)[self.rows]

    def value_range(self, uncertainty: UncertaintyModel | None) -> tuple[Floats, Floats]:
        low, high = self.whole.value_range(uncertainty)
        return low[self.rows], high[self.rows]


@dataclass(frozen=True, eq=False)
class ClippedGuarantee(Guarantee):
    """The guarantee of a numeric prediction that is kept between `low` and `high`."""

    whole: Guarantee
    low: float
    high: float

    def holds(self, labels: Ints, uncertainty: UncertaintyModel | None) -> Bools:
        return self.whole.holds(labels, uncertainty)

    def value_range(self, uncertainty: UncertaintyModel | None) -> tuple[Floats, Floats]:
        least, greatest = np.clip(self.whole.value_range(uncertainty), self.low, self.high)
        return least, greatest


class DecisionBoundary(Protocol):
    """The part of the SVM's `Boundary` that models and wrappers use."""

    def scores(self, data: UncertainData) -> Floats:
        """Every class's score at each example's mean, (N, K)."""

    def behind(self, transforms: Sequence[Transform]) -> Self:
        """The boundary for the data as it is before these fitted transforms."""

    def take(self, rows: Ints) -> Self:
        """The boundary for some of the examples that it was given with."""

    def guarantee(self, data: UncertainData) -> Guarantee:
        """What the boundary promises about these examples."""
