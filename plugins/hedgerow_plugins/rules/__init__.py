"""Prediction rules: boundary and data -> labels."""

from hedgerow_plugins.rules.labelling import MeanRule, ReplicatesRule, SupportRule, WorstCaseRule

__all__ = ["MeanRule", "ReplicatesRule", "SupportRule", "WorstCaseRule"]
