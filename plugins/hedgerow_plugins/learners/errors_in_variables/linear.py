"""Linear regression, by the corrected equations of Fuller, "Measurement Error Models".

With residuals r_i = y_i - W_i'b, and c_i the covariances of the features' errors with the target's,

    sum k_i G_i [W_i r_i + (1 - h_i) (S_i b - c_i)] = 0.

The leverages h_i make Fuller's correction for small samples. Without it, and with k = G = 1, this
is the BCES(Y|X) of Akritas and Bershady. Nothing is assumed of the true values' distribution.
"""

from dataclasses import dataclass

import numpy as np

from hedgerow import Effects, Floats
from hedgerow_plugins.learners.errors_in_variables.design import Design, left_out

#: A larger table's first fit is good enough to set the weights once.
_MOST_EXAMPLES_TO_REWEIGH = 20_000
_SCATTER_STEPS = 4


@dataclass(frozen=True, eq=False)
class Response:
    """The measured targets (N,), their errors' `variances` (N,), and the covariances c, (N, p)."""

    values: Floats
    variances: Floats
    covariances: Floats


def fit_linear(design: Design, y: Response, efficient: bool) -> Effects:
    """If `efficient`, k_i is inverse to the residual's variance. Otherwise it is the weight."""
    precisions = np.ones(len(y.values))
    if efficient:
        precisions = 1 / (y.variances + np.median(y.variances + (y.values - y.values.mean()) ** 2))
    fit = _Solution(design, y, precisions)
    for _ in range(efficient * (1 + (len(precisions) <= _MOST_EXAMPLES_TO_REWEIGH))):
        fit = _Solution(design, y, fit.best_precisions())

    std = np.sqrt(fit.scatter_or_its_error() + fit.noise)
    scores = fit.instruments * left_out(fit.residuals, fit.leverages, std)[:, None]
    pulls = fit.weights[:, None] * design.gained(fit.pulls)
    scores += pulls
    estimates = fit.coefficients
    if efficient:
        # Where errors are uneven, the residuals' sizes tell of b too. This step uses that, as the
        # likelihood does. The term has a mean of zero, whatever the scatter is.
        shares = fit.weights * fit.precisions
        pulls *= fit.precisions[:, None]
        pulls -= np.outer(shares, pulls.sum(axis=0) / shares.sum())
        pulls *= (fit.excesses - fit.scatter)[:, None]
        estimates = estimates + fit.inverse @ pulls.sum(axis=0)
        scores += pulls
        scores -= pulls.mean(axis=0)

    expected = fit.instruments @ fit.inverse.T
    expected *= std[:, None]
    covariance, freedom = design.sandwich(scores @ fit.inverse.T, expected)
    return Effects(
        estimates=estimates[None],
        covariance=covariance[None],
        freedom=freedom[None],
        fieller=design.fieller(fit.weights, fit.inverse, fit.pulls, covariance.diagonal())[:, None],
        scatter=np.array([fit.scatter, fit.scatter_error()]),
    )


class _Solution:
    """The equations' root for some precisions, which times the design's weights are the k_i.

    Attributes
    ----------
    inverse : A^-1, where -A is the equations' derivative in b.
    pulls : S_i b - c_i, (N, p).
    noise : the variance that the errors give each residual, (N,).
    excesses : each squared residual less that, whose mean is the intrinsic `scatter`'s variance.
    """

    def __init__(self, design: Design, y: Response, precisions: Floats) -> None:
        self._design, self.precisions = design, precisions
        self.weights = weights = design.weights * precisions
        self.instruments = weights[:, None] * design.gained(design.values)
        measured = self.instruments.T @ design.values
        self.leverages = design.leverages(self.instruments, measured)
        corrected = weights * (1 - self.leverages)
        count = weights.sum() ** 2 / (weights @ weights)
        self.inverse = _inverse_signal(measured, design.total_noise(corrected), count)
        right = y.values @ self.instruments - corrected @ design.gained(y.covariances)
        self.coefficients = b = self.inverse @ right

        self.residuals = y.values - design.values @ b
        self.pulls = design.seen.noise_times(b)
        self.pulls -= y.covariances
        self.noise = np.maximum(y.variances + self.pulls @ b - y.covariances @ b, 0)
        count, p = design.values.shape
        self.excesses = self.residuals**2 * count / (count - p) - self.noise
        self._shares = weights * precisions / (weights @ precisions)
        self.scatter = float(self._shares @ self.excesses)

    def scatter_error(self) -> float:
        """The standard error of `scatter`."""
        shares = self._shares[:, None]
        influences = shares * (self.excesses - self.scatter)[:, None]
        return float(np.sqrt(self._design.sandwich(influences, shares)[0].item()))

    def scatter_or_its_error(self) -> float:
        return max(self.scatter, self.scatter_error())

    def best_precisions(self) -> Floats:
        """1 / (scatter + noise). A floor under the scatter keeps any one example from ruling."""
        weights, precisions = self._design.weights, self.precisions
        floor = 1e-12 * self.noise.mean()
        for _ in range(_SCATTER_STEPS):
            shares = weights * precisions**2
            shares /= shares.sum()
            scatter = shares @ self.excesses
            error = np.sqrt(2 * ((shares * (max(scatter, 0) + self.noise)) ** 2).sum())
            precisions = 1 / (max(scatter, error, floor) + self.noise)
        return precisions


def _inverse_signal(measured: Floats, noise: Floats, count: float) -> Floats:
    """The inverse of `measured` - `noise`.

    In a direction where the noise is all of the spread, or more, the difference is sampling error.
    It is held at about one standard error there, so that the fit stays tame enough to predict with.
    Fieller's interval for any coefficient that depends on that direction is then unbounded.
    """
    shares, directions = np.linalg.eig(np.linalg.solve(measured, noise))
    most = max(1 - np.sqrt(2 / count), 1 / 2)
    if (excess := np.maximum(shares.real - most, 0)).any():
        noise = noise - measured @ (directions * excess @ np.linalg.pinv(directions)).real
    return np.linalg.inv(measured - noise).astype(float)
