"""Measures that charge each example its chance of a wrong label."""

import numpy as np

from hedgerow import Boundary, ErrorMeasure, Ints, UncertainData, flip_risk


class OptError(ErrorMeasure):
    """OptErr of Bhadra et al.: 1 for a wrong label, else the Bernstein bound if the box is cut."""

    name = "opt_error"
    needs = ("bounds",)

    def evaluate(
        self, boundary: Boundary, data: UncertainData, truth: Ints, predicted: Ints
    ) -> float:
        risks = flip_risk(boundary, data, truth, "bernstein")
        return float(np.mean(np.where(predicted == truth, risks, 1.0)))


class ExpectedError(ErrorMeasure):
    """The chance of a wrong label under Gaussian noise with the data's spread."""

    name = "expected_error"
    needs = ("spread",)

    def evaluate(
        self, boundary: Boundary, data: UncertainData, truth: Ints, predicted: Ints
    ) -> float:
        return float(np.mean(flip_risk(boundary, data, truth, "gaussian")))
