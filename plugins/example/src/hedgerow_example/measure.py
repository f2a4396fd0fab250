"""An error measure over the budget sets."""

import numpy as np

from hedgerow import Boundary, ErrorMeasure, Ints, UncertainData, sets_of
from hedgerow_example.budget import Budget


class BudgetError(ErrorMeasure):
    """The robust error, averaged over every budget from no features to all of them.

    An example costs 1 if its mean is labelled wrongly, 0 if its whole box is labelled rightly, and
    otherwise the more, the fewer features must move to change its label.
    """

    name = "budget_error"
    needs = ("bounds",)

    def evaluate(
        self, boundary: Boundary, data: UncertainData, truth: Ints, predicted: Ints
    ) -> float:
        every = (sets_of(data, Budget(features=count)) for count in range(data.shape[1] + 1))
        return float(np.mean([~boundary.holds(data, truth, sets) for sets in every]))
