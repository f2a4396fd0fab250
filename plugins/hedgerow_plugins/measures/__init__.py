"""Error measures: boundary, data, true and predicted labels -> a number."""

from hedgerow_plugins.measures.chances import ExpectedError, OptError
from hedgerow_plugins.measures.counts import NominalError, RobustError, WorstCaseError

__all__ = ["ExpectedError", "NominalError", "OptError", "RobustError", "WorstCaseError"]
