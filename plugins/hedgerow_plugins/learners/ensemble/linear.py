"""A linear model, with the ridge penalty that does best on held-out rows."""

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.learners.ensemble.likelihoods import Reals
from hedgerow_plugins.learners.ensemble.training import EarlyStopping, Examples, FoldModel

#: The penalties that are tried, as multiples of the number of columns.
_PENALTIES = 4.0 * 6.0 ** -np.arange(6)
_STEPS = 20


class LinearModel(FoldModel):
    """`coefficients` are (K, columns + 1), with the intercepts last."""

    coefficients: Floats

    def outputs(self, table: Floats) -> Reals:
        return self.coefficients[:, :-1] @ table.T + self.coefficients[:, -1:]


def train_linear(examples: Examples, rng: np.random.Generator) -> list[FoldModel]:
    """Lower the penalty until the held-out loss rises. Each fit starts from the one before."""
    d = examples.table.shape[1]
    coefficients = np.zeros((len(examples.held_out), examples.likelihood.n_outputs, d + 1))
    stopping = EarlyStopping(patience=1)
    best: list[FoldModel] = []
    for penalty in d * _PENALTIES:
        coefficients = fit_ridge(examples, penalty, coefficients)
        models: list[FoldModel] = [LinearModel(own) for own in coefficients]
        checked = zip(models, examples.checked_rows, strict=True)
        outputs = [model.outputs(examples.table[rows]) for model, rows in checked]
        if not stopping.improved(examples.held_out_loss(outputs)):
            break
        best = models
    return best


def fit_ridge(examples: Examples, penalty: float, start: Floats) -> Floats:
    """Each fit's coefficients, (F, K, columns + 1), by a few steps of L-BFGS."""
    from scipy.optimize import minimize  # It is slow to import, and prediction does without it.

    table = np.column_stack([examples.table, np.ones(len(examples.table), dtype=np.float32)])
    weights, likelihood = examples.training_weights, examples.likelihood
    penalties = np.append(np.full(table.shape[1] - 1, penalty), 0.1)

    def outputs_of(coefficients: Floats) -> Reals:
        flat: Reals = coefficients.reshape(-1, table.shape[1]).astype(np.float32) @ table.T
        return flat.reshape(*start.shape[:2], -1)

    # In units of its own curvature every coefficient converges at about the same rate.
    curvature = likelihood.derivatives(outputs_of(start), examples.truth)[1] * weights[:, None]
    units = (curvature @ table**2 + penalties) ** -0.5

    def objective(steps: Floats) -> tuple[float, Floats]:
        coefficients = start + units * steps.reshape(start.shape)
        outputs = outputs_of(coefficients)
        loss = (likelihood.loss(outputs, examples.truth) * weights).sum(dtype=float)
        slopes = likelihood.derivatives(outputs, examples.truth)[0] * weights[:, None]
        gradient = slopes @ table + penalties * coefficients
        return loss + (penalties * coefficients**2).sum() / 2, (units * gradient).ravel()

    options = {"maxiter": _STEPS, "maxfun": 2 * _STEPS, "ftol": 1e-4}
    found = minimize(objective, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options)
    coefficients: Floats = start + units * found.x.reshape(start.shape)
    return coefficients
