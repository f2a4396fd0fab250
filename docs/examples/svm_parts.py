"""A plugin for each part of the `svm` learner. Run this file to put them through the kit."""

import warnings

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.svm import SVC

from hedgerow import (
    ErrorMeasure,
    InputError,
    Kernel,
    Loss,
    Points,
    PredictionRule,
    Sets,
    Solution,
    Solver,
    UncertaintyModel,
    param,
    register,
    sets_of,
    testing,
)


class Diamonds(Sets):
    """The centre plus any v with sum_j |v_j| / arms_j <= 1. The reach is max_j arms_j |g_j|."""

    arms: np.ndarray  # (N, d)

    def worst_shifts(self, directions):
        """For each row g, the step from the centre to the point with the least g'x: (N, d)."""
        harms = self.arms * np.abs(directions)
        chosen = np.arange(harms.shape[1]) == harms.argmax(axis=1, keepdims=True)
        return -np.sign(directions) * self.arms * chosen

    def constraints(self, w, signs, room):
        """cvxpy constraints for: the reach of set i along signs[i] * w is at most room[i]."""
        import cvxpy as cp

        directions = cp.outer(signs, w)
        return [cp.max(cp.multiply(self.arms, cp.abs(directions)), axis=1) <= room]


@register
class Diamond(UncertaintyModel):
    """One feature is off by `radius` standard deviations, or several by less."""

    name = "diamond"
    needs = ("spread",)

    radius: float = param("In standard deviations.", default=1.0, ge=0)

    def sets(self, data):
        return Diamonds(data.mean, self.radius * data.std)


@register
class Exponential(Kernel):
    """k(x, x') = exp(-|x - x'| / length)."""

    name = "exponential"

    length: float = param("The distance over which k falls by a factor e.", default=1.0, gt=0)

    def gram(self, a, b):
        return np.exp(-cdist(a, b) / self.length)

    def feature_distance(self, distances):
        return np.sqrt(2 - 2 * np.exp(-distances / self.length))


@register
class ModeratedLogistic(Loss):
    """The logistic loss of the score, shrunk by its noise as in MacKay's approximation."""

    name = "moderated_logistic"

    def values(self, scores, reaches, margins):
        return np.logaddexp(0, -scores * shrinkage(reaches))

    def slopes(self, scores, reaches, margins):
        factor = shrinkage(reaches)
        pull = expit(-scores * factor)
        return -pull * factor, pull * scores * factor**3 * np.pi * reaches / 8

    def probabilities(self, scores, reaches):
        return expit(scores * shrinkage(reaches))


def shrinkage(reaches):
    return 1 / np.sqrt(1 + np.pi * reaches**2 / 8)


@register
class Libsvm(Solver):
    """scikit-learn's SVC, for exact points."""

    name = "libsvm"

    def refusal(self, problem):
        if not isinstance(problem.sets, Points):
            return "sets other than points"
        if problem.norm_bound is not None or (problem.margins != 1).any():
            return "a form other than `C`"
        return super().refusal(problem)  # Turns down smooth losses.

    def solve(self, problem):
        points = problem.sets.centres
        svc = SVC(kernel="linear", tol=problem.tol / 100, max_iter=100_000)
        with warnings.catch_warnings(action="ignore"):  # The gap shows an early stop.
            svc.fit(points, problem.signs, sample_weight=problem.costs)
        w, b = svc.coef_[0], svc.intercept_[0]
        duals = np.zeros(len(points))
        duals[svc.support_] = np.abs(svc.dual_coef_[0])
        bound = problem.lower_bound(duals, points)
        converged = problem.gap(problem.objective(w, b), bound) <= problem.tol
        return Solution(w=w, b=b, converged=converged, lower_bound=bound, duals=duals)


@register
class Screening(PredictionRule):
    """Negative only if the example's whole set is."""

    name = "screening"

    def predict(self, boundary, data, uncertainty):
        if boundary.n_classes > 2:
            raise InputError("The rule 'screening' is for two classes.")
        negative = np.zeros(len(data), dtype=int)
        cleared = boundary.holds(data, negative, sets_of(data, uncertainty))
        return np.where(cleared, 0, 1)


@register
class BalancedRobustError(ErrorMeasure):
    """The robust error within each class, averaged over the classes."""

    name = "balanced_robust_error"

    uncertainty: UncertaintyModel | None = param("Default: the data's own sets.", default=None)

    def evaluate(self, boundary, data, truth, predicted):
        wrong = ~boundary.holds(data, truth, sets_of(data, self.uncertainty))
        return np.mean([wrong[truth == label].mean() for label in np.unique(truth)])


if __name__ == "__main__":
    testing.check_uncertainty(Diamond)
    testing.check_kernel(Exponential)
    testing.check_loss(ModeratedLogistic)
    testing.check_solver(Libsvm)
    testing.check_rule(Screening)
    testing.check_measure(BalancedRobustError)
