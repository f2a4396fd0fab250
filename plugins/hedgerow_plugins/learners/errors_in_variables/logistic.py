"""Logistic regression, by the conditional score of Stefanski and Carroll.

See their "Conditional scores and optimal scores for generalized linear measurement-error models".
Let class k have the coefficients B_k, centred over the classes, and example i the class y. Given
D_i = W_i + S_i B_y, the class no longer depends on the true features: its log odds are

    (B_k - B_y)'W_i - (B_k - B_y)'S_i (B_k - B_y) / 2.

With p_ik the probabilities from those, the equations are sum k_i (1[y = k] - p_ik) G_i D_i = 0.
"""

from dataclasses import dataclass

import numpy as np

from hedgerow import Bools, Effects, Floats, Ints
from hedgerow_plugins.learners.errors_in_variables.design import Design, left_out

# Penalties on the squared coefficients of standardized features. The first only keeps a fit finite.
_RIDGE, _SEPARATED_RIDGE = 1e-6, 0.1
_TOLERANCE = 1e-7
_FIRST_STEPS, _LATER_STEPS = 100, 8
_LEAST_STRIDE = 1 / 20


@dataclass(frozen=True, eq=False)
class Labelling:
    """Each example's class, from 0; and the columns that separate the classes, (p,)."""

    labels: Ints
    separating: Bools

    @property
    def ridge(self) -> Floats:
        return np.tile(np.where(self.separating, _SEPARATED_RIDGE, _RIDGE), self.labels.max())


def separation(design: Design, labels: Ints) -> tuple[Bools, bool]:
    """The columns whose effects the likelihood would make infinite; and whether any class is
    wholly cut off from the rest, which leaves nothing to estimate the other effects from.
    """
    p = design.values.shape[1]
    fit = _ordinary(design.without_noise(), Labelling(labels, np.zeros(p, bool)))
    variances = np.linalg.inv(fit.slope).diagonal().reshape(-1, p)
    linear = np.linalg.pinv(design.values.T @ design.values).diagonal()
    columns = variances.max(axis=0) > 1e3 * (1 + linear)
    return columns, bool(columns.any() and (np.abs(fit.residuals).max(axis=0) < 1e-2).any())


def fit_logistic(design: Design, classes: Labelling, start: Floats | None = None) -> Effects:
    """Follow the ordinary fit as the noise is turned up, since the equations have false roots.

    Where the root ends before the noise is all there, no finite effects explain the data. Their
    intervals are then unbounded.
    """
    count, p = design.values.shape
    fit = _ordinary(design, classes, start)
    is_noisy = design.seen.marginal_variances().any() and not classes.separating.all()
    # Some noise is left in, as in Fuller's correction for small samples. Odds ratios overshoot
    # more with each further feature than slopes do: about three times as much, in simulation.
    goal = is_noisy * count / (count + 3 * p - 4)
    stride = goal
    while fit.strength < goal and stride >= _LEAST_STRIDE:
        strength = min(fit.strength + stride, goal)
        further, converged = _newton(design, classes, fit.coefficients, strength, _LATER_STEPS)
        if converged and np.linalg.eigvals(further.slope).real.min() > 0:
            fit = further
        else:
            stride /= 2

    inverse = np.linalg.inv(fit.slope)
    variances = fit.probabilities * (1 - fit.probabilities)
    weighted = fit.instruments * variances.sum(axis=1, keepdims=True)
    leverages = design.leverages(weighted, weighted.T @ design.values)
    residuals = left_out(fit.residuals, leverages[:, None], np.sqrt(variances))[:, 1:]
    scores = (residuals[:, :, None] * fit.instruments[:, None]).reshape(count, -1)
    parts = []
    for k, coefficients in enumerate(fit.coefficients):
        own = slice(k * p, (k + 1) * p)
        expected = np.sqrt(variances[:, k + 1, None]) * (fit.instruments @ inverse[own, own].T)
        covariance, freedom = design.sandwich(scores @ inverse[own].T, expected)
        weights, pulls = design.weights * variances[:, k + 1], design.seen.noise_times(coefficients)
        fieller = design.fieller(weights, inverse[own, own], pulls, covariance.diagonal())
        if fit.strength < goal:
            fieller[1] = 1
        parts.append((covariance, freedom, fieller))
    covariances, freedoms, fiellers = map(np.array, zip(*parts, strict=True))
    return Effects(
        estimates=fit.coefficients,
        covariance=covariances,
        freedom=freedoms,
        fieller=fiellers.swapaxes(0, 1),
    )


class _Equations:
    """The equations at some coefficients, (K - 1, p), with the noise multiplied by `strength`.

    Attributes
    ----------
    probabilities, residuals : p_ik and 1[y = k] - p_ik, (N, K).
    instruments : k_i G_i D_i, (N, p).
    total, slope : the equations' values and minus their derivative, class after class.
    """

    def __init__(
        self, design: Design, classes: Labelling, coefficients: Floats, strength: float
    ) -> None:
        from scipy.special import softmax

        self.coefficients, self.strength = coefficients, strength
        values, labels = design.values, classes.labels
        every = np.pad(coefficients, [(1, 0), (0, 0)])
        members = labels[:, None] == np.arange(len(every))
        logits, shifted = values @ every.T, values
        # The gradient of each class's log odds against the example's own, (K, N, p).
        gradients = np.broadcast_to(values, (len(every), *values.shape))
        if strength:
            pulls = strength * np.array([design.seen.noise_times(row) for row in every])
            pulls -= pulls[labels, np.arange(len(labels))]
            logits -= np.einsum("kij,kij->ik", pulls, every[:, None] - every[labels]) / 2
            gradients, shifted = values - pulls, values - pulls.mean(axis=0)
        self.probabilities = chances = softmax(logits, axis=1)
        self.residuals = members - chances
        self.instruments = design.weights[:, None] * design.gained(shifted)
        self.total = (self.residuals[:, 1:].T @ self.instruments).ravel()
        self.total -= classes.ridge * coefficients.ravel()

        mean_gradient = np.einsum("ik,kij->ij", chances, gradients)

        def block(k: int, m: int) -> Floats:
            """Minus the derivative of class k's equations in class m's coefficients."""
            change = ((k == m) - chances[:, m, None]) * gradients[m]
            noise: Floats | float = 0.0
            if strength:
                change -= members[:, m, None] * (gradients[k] - mean_gradient)
                moves = design.weights * self.residuals[:, k] * (members[:, m] - 1 / len(every))
                noise = strength * design.total_noise(moves)
            measured: Floats = self.instruments.T @ (chances[:, k, None] * change)
            return measured - noise

        others = range(1, len(every))
        self.slope = np.block([[block(k, m) for m in others] for k in others])
        self.slope += np.diag(classes.ridge)


def _ordinary(design: Design, classes: Labelling, start: Floats | None = None) -> _Equations:
    zeros = np.zeros((classes.labels.max(), design.values.shape[1]))
    return _newton(design, classes, zeros if start is None else start, 0.0, _FIRST_STEPS)[0]


def _newton(
    design: Design, classes: Labelling, coefficients: Floats, strength: float, steps: int
) -> tuple[_Equations, bool]:
    """The equations at their root, and whether it was reached."""
    for _ in range(steps):
        equations = _Equations(design, classes, coefficients, strength)
        step = np.linalg.solve(equations.slope, equations.total).reshape(coefficients.shape)
        size = np.abs(step).max() / (1 + np.abs(coefficients).max())
        if size < _TOLERANCE:
            return equations, True
        coefficients = coefficients + step / max(size, 1)
    return equations, False
