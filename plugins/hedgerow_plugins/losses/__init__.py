"""Losses: the price of an example, from its score and its set's reach."""

from hedgerow_plugins.losses.gaussian import ExpectedHinge, Probit
from hedgerow_plugins.losses.hinge import WorstCaseHinge

__all__ = ["ExpectedHinge", "Probit", "WorstCaseHinge"]
