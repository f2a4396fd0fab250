"""The budget set of Bertsimas and Sim: a shape that Hedgerow's core lacks."""

from typing import TYPE_CHECKING

import numpy as np

from hedgerow import Floats, Sets, UncertainData, UncertaintyModel, param

if TYPE_CHECKING:
    from cvxpy import Constraint, Expression


class BudgetSets(Sets):
    """Feature j moves a share z_j in [0, 1] of the way to a bound, with sum_j z_j <= budget.

    `below` and `above`, both (M, d), are the distances from each centre to its bounds.
    """

    below: Floats
    above: Floats
    budget: float

    def worst_shifts(self, directions: Floats) -> Floats:
        """Spend the budget on the features that lower the score most."""
        moves = np.where(directions > 0, -self.below, self.above)
        ranks = (directions * moves).argsort(axis=1).argsort(axis=1)
        shifts: Floats = moves * np.clip(self.budget - ranks, 0, 1)
        return shifts

    def constraints(self, w: "Expression", signs: Floats, room: "Expression") -> list["Constraint"]:
        """By duality, the reach is the least budget t + sum_j max(0, harm_j - t) over t >= 0."""
        import cvxpy as cp  # Late, since every command imports every installed plugin.

        g = cp.outer(signs, w)
        harms = cp.maximum(cp.multiply(self.below, g), -cp.multiply(self.above, g))
        t = cp.Variable((len(self), 1), nonneg=True)
        return [self.budget * t[:, 0] + cp.sum(cp.pos(harms - t), axis=1) <= room]


class Budget(UncertaintyModel):
    """At most so many features leave their mean, each within its bounds (Bertsimas and Sim).

    The set grows from the mean alone, at 0, to the whole box.
    """

    name = "budget"
    needs = ("bounds",)

    features: float = param("How many may move; a fraction moves one part way.", default=1, ge=0)

    def sets(self, data: UncertainData) -> BudgetSets:
        lower, upper = data.bounds
        return BudgetSets(data.mean, data.mean - lower, upper - data.mean, self.features)
