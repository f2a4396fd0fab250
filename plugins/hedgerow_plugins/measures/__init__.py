"""Measures: predictions, data and the truth -> a number."""

from hedgerow_plugins.measures.confusion import F1, MCC, BalancedError, Cost, Precision, Recall
from hedgerow_plugins.measures.counts import (
    ExpectedError,
    NominalError,
    OptError,
    RobustError,
    WorstCaseError,
)
from hedgerow_plugins.measures.numbers import CRPS, MAE, R2, RMSE, Coverage, WorstCaseMAE
from hedgerow_plugins.measures.probabilities import Brier, CalibrationError, LogLoss
from hedgerow_plugins.measures.ranking import AUC, AveragePrecision

__all__ = [
    "AUC",
    "CRPS",
    "F1",
    "MAE",
    "MCC",
    "R2",
    "RMSE",
    "AveragePrecision",
    "BalancedError",
    "Brier",
    "CalibrationError",
    "Cost",
    "Coverage",
    "ExpectedError",
    "LogLoss",
    "NominalError",
    "OptError",
    "Precision",
    "Recall",
    "RobustError",
    "WorstCaseError",
    "WorstCaseMAE",
]
