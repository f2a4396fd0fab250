"""Uncertainty models."""

from abc import abstractmethod
from typing import ClassVar, Literal

from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.sets import Sets
from hedgerow.plugin.base import Plugin

RiskKind = Literal["gaussian", "chebyshev", "bernstein", "bennett"]


class UncertaintyModel(Plugin):
    """A plugin that gives each example its uncertainty set: the region where its true value may be.

    Attributes
    ----------
    ignores_uncertainty : whether each set is just the mean, which makes an SVM the plain one.
    narrower : what gives narrower sets, to advise when a fit collapses: "a smaller `radius`".
    """

    kind = "uncertainty"
    noun = "uncertainty model"

    ignores_uncertainty: ClassVar[bool] = False
    narrower: ClassVar[str] = "narrower sets"

    @property
    def risk(self) -> RiskKind | None:
        """The kind of `flip_risk` that goes with these sets. Default: None, so the data decides."""
        return None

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
