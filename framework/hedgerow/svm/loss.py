"""Losses."""

from abc import abstractmethod
from typing import ClassVar

from hedgerow.arrays import Floats
from hedgerow.errors import NotAvailableError
from hedgerow.plugin.base import Plugin


class Loss(Plugin):
    """A plugin that says what an example costs the SVM, from its score and its set's reach.

    Attributes
    ----------
    smooth : whether it averages over Gaussian noise whose standard deviation is the reach, and has
        `slopes`. Only the worst-case hinge does not.
    """

    kind = "loss"
    noun = "loss"

    smooth: ClassVar[bool] = True

    @abstractmethod
    def values(self, scores: Floats, reaches: Floats, margins: Floats) -> Floats:
        """Compute each example's loss.

        Parameters
        ----------
        scores : (M,), the signed scores y (w'centre + b).
        reaches : (M,), how far each score can fall within its set.
        margins : (M,). They are 1, except under `margin: radius` and for a numeric target.

        Returns
        -------
        The losses, of shape (M,).
        """

    def slopes(self, scores: Floats, reaches: Floats, margins: Floats) -> tuple[Floats, Floats]:
        """Compute the derivatives of `values`.

        Parameters
        ----------
        scores, reaches, margins : as for `values`.

        Returns
        -------
        The derivatives in the score and in the reach, each of shape (M,).
        """
        raise NotAvailableError(f"The loss '{self.name}' has no `slopes`.")

    def probabilities(self, scores: Floats, reaches: Floats) -> Floats:
        """Compute the probability of the positive class. A loss with this gives `predict_proba`.

        Parameters
        ----------
        scores : (M,), the unsigned scores w'centre + b.
        reaches : (M,), as for `values`.

        Returns
        -------
        The probabilities, of shape (M,).
        """
        raise NotAvailableError(f"The loss '{self.name}' gives no probabilities. Use 'probit'.")

    @classmethod
    def has_probabilities(cls) -> bool:
        """Say whether the loss implements `probabilities`."""
        return cls.probabilities is not Loss.probabilities
