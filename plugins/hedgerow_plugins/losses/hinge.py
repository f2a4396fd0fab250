"""The loss of both papers."""

import numpy as np

from hedgerow import Floats, Loss


class WorstCaseHinge(Loss):
    """The hinge at the worst point of the set: max(0, margin - score + reach)."""

    name = "worst_case_hinge"
    smooth = False

    def values(self, scores: Floats, reaches: Floats, margins: Floats) -> Floats:
        return np.maximum(margins - scores + reaches, 0.0)
