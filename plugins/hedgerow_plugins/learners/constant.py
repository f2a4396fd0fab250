"""The model that ignores the data: the floor that every other has to beat."""

import numpy as np

from hedgerow import Boundary, Floats, Learner, NumericTarget, Predictions, Target, UncertainData


class Constant(Learner):
    """Predicts the training target's own distribution, whatever the example.

    That is the commonest class, with the classes' shares as probabilities; or the mean of the
    numbers, with their quantiles.
    """

    name = "constant"
    role = "constant"
    targets = ("classes", "numbers")
    gives = ("probabilities", "quantiles", "boundary", "guarantee")
    accepts_missing = True
    uses_limits = True  # It has no use for values of any kind.
    accepts_target_limits = True
    uses_uncertainty = False

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        self.n_features_ = data.shape[1]
        if self.n_classes_:
            self.values_, indices = np.arange(self.n_classes_), target.values
        else:
            self.values_, indices = np.unique(target.values, return_inverse=True)
        weights = target.shares() if isinstance(target, NumericTarget) else target.weights
        totals = np.bincount(indices, weights, minlength=len(self.values_))
        self.shares_ = totals / totals.sum()

    def get_boundary(self) -> Boundary:
        if self.n_classes_:
            b = np.where(self.values_ == self.shares_.argmax(), 1.0, -1.0)
            b = b[1:] if self.n_classes_ == 2 else b
        else:
            b = np.array([self.shares_ @ self.values_])
        return Boundary(np.zeros((len(b), self.n_features_)), b)

    def predict(self, data: UncertainData) -> Predictions:
        boundary, count = self.get_boundary(), len(data)
        if self.n_classes_:
            return Predictions(probabilities=np.tile(self.shares_, (count, 1)), boundary=boundary)

        def quantiles(levels: Floats) -> Floats:
            row = np.quantile(self.values_, levels, weights=self.shares_, method="inverted_cdf")
            return np.tile(row, (count, 1))

        values = np.full(count, boundary.b[0])
        return Predictions(values=values, quantiles=quantiles, boundary=boundary)
