"""What a model can promise about its predictions over each example's uncertainty set."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, Self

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
        The least and the greatest prediction, each of shape (N,).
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
