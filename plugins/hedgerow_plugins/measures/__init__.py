"""Measures: predictions, data and the truth -> a number."""

from hedgerow_plugins.measures.confusion import F1, MCC, BalancedError, Cost, Precision, Recall
from hedgerow_plugins.measures.counts import (
    ExpectedError,
    NominalError,
    OptError,
    RobustError,
    WorstCaseError,
)
from hedgerow_plugins.measures.distributions import CRPS, Coverage, IntervalWidth
from hedgerow_plugins.measures.numbers import MAE, NMAD, R2, RMSE, Bias, OutlierRate, WorstCaseMAE
from hedgerow_plugins.measures.probabilities import Brier, CalibrationError, LogLoss
from hedgerow_plugins.measures.ranking import AUC, AveragePrecision

__all__ = [
    "AUC",
    "CRPS",
    "F1",
    "MAE",
    "MCC",
    "NMAD",
    "R2",
    "RMSE",
    "AveragePrecision",
    "BalancedError",
    "Bias",
    "Brier",
    "CalibrationError",
    "Cost",
    "Coverage",
    "ExpectedError",
    "IntervalWidth",
    "LogLoss",
    "NominalError",
    "OptError",
    "OutlierRate",
    "Precision",
    "Recall",
    "RobustError",
    "WorstCaseError",
    "WorstCaseMAE",
]
