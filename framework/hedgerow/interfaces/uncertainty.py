"""Uncertainty models."""

from abc import abstractmethod
from typing import ClassVar, Literal

from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.sets import Sets
from hedgerow.plugin.base import Plugin

RiskKind = Literal["gaussian", "chebyshev", "bernstein"]


class UncertaintyModel(Plugin):
    """A plugin that gives each example its uncertainty set: the region where its true value may be.

    Attributes
    ----------
    risk : the kind of probability that predictions give with these sets: "gaussian", "chebyshev"
        or "bernstein". None lets the data decide.
    ignores_uncertainty : whether each set is just the mean, which makes an SVM the plain one.
    narrower : what gives narrower sets, to advise when a fit collapses: "a smaller `radius`".
    """

    kind = "uncertainty"
    noun = "uncertainty model"

    risk: ClassVar[RiskKind | None] = None
    ignores_uncertainty: ClassVar[bool] = False
    narrower: ClassVar[str] = "narrower sets"

    @abstractmethod
    def sets(self, data: UncertainData) -> Sets:
        """Build the examples' sets.

        Parameters
        ----------
        data : N examples, with what the plugin `needs` and no missing value.

        Returns
        -------
        One set per example, or several with `owners`.
        """
