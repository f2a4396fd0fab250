"""What the linear and the logistic equations share: the features' side, and the sandwich.

Both solve sum_i Z_i r_i + (a correction for the noise) = 0, where r_i is a residual and the
instrument Z_i is example i's features, weighted.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hedgerow import Floats, Ints
from hedgerow_plugins.deconvolution import Measurements

_MOST_LEVERAGE = 0.99
# Fieller's terms are sums over the examples, for which a sample of a large table will do.
_MOST_FIELLER_EXAMPLES = 20_000


@dataclass(frozen=True, eq=False)
class Design:
    """N complete examples W_i with noise covariances S_i. The last of the p columns is 1.

    Attributes
    ----------
    weights : (N,), averaging 1.
    groups : (N,), numbered from 0; None if the examples are independent.
    gains : (N, p, p), the matrices G_i that discount an example's noisy cells; None for none.
    """

    seen: Measurements
    weights: Floats
    groups: Ints | None
    gains: Floats | None = None

    @property
    def values(self) -> Floats:
        return self.seen.values

    def without_noise(self) -> Self:
        return replace(self, seen=Measurements.exact(self.values), gains=None)

    def gained(self, vectors: Floats) -> Floats:
        """G_i v_i, (N, p)."""
        return vectors if self.gains is None else (self.gains @ vectors[:, :, None])[:, :, 0]

    def total_noise(self, weights: Floats) -> Floats:
        """The weighted sum of G_i S_i, (p, p)."""
        variances, factors = self.seen.variances, self.seen.factors
        if self.gains is None:
            total, gained = np.diag(weights @ variances), factors
        else:
            total = np.einsum("ijk,ik->jk", self.gains, weights[:, None] * variances)
            gained = factors @ self.gains.mT
        shared: Floats = np.tensordot(weights[:, None, None] * gained, factors, ([0, 1], [0, 1]))
        return total + shared

    def leverages(self, instruments: Floats, products: Floats) -> Floats:
        """The share of each example's own residual that the fit takes up, given Z and Z'W, (N,)."""
        inverse = np.linalg.pinv(products)
        shares: Floats = np.einsum("ij,ij->i", self.values @ inverse, instruments)
        return shares.clip(0, _MOST_LEVERAGE)

    def sandwich(self, influences: Floats, expected: Floats) -> tuple[Floats, Floats]:
        """The covariance of some estimates, (m, m), and each variance's degrees of freedom, (m,).

        `influences`, (N, m), are how far each example moves each estimate, and `expected` are the
        sizes that the model expects of them. The fewer the examples or groups that hold most of
        their squares, the less the freedom, as in Satterthwaite's approximation.
        """
        count, p = self.values.shape
        most, expected = count - p, expected**2 + 1e-100
        if self.groups is not None:
            influences, expected = (_sums(table, self.groups) for table in (influences, expected))
            most = min(most, len(expected) - 1)
            # The fit follows a group as it does an example, by about that group's share.
            kept = np.maximum(1 - expected / expected.sum(axis=0), 1 / 2)
            influences = influences / np.sqrt(kept * (1 - 1 / len(expected)))
        freedom = expected.sum(axis=0) ** 2 / np.einsum("ij,ij->j", expected, expected)
        return influences.T @ influences, freedom.clip(1, max(most, 1))

    def fieller(self, weights: Floats, inverse: Floats, pulls: Floats, variances: Floats) -> Floats:
        """The terms of `Effects.fieller`, (2, p), for estimates of these `variances`.

        The equations' slope A = sum k_i G_i (W_i W_i' - S_i) is itself noisy. For one coefficient,
        with h_i its row of the `inverse` A^-1 times k_i G_i, and v its column scaled to move it by
        1, let u_i = (h_i'W_i) (v'W_i) and s_i = h_i'S_i v. Gaussian noise gives A, in that
        direction, the variance sum 4 (u_i - s_i) s_i + 2 s_i^2. It is correlated with the equations
        through the `pulls` q_i, which are the covariances of the noise with minus the residuals.
        """
        step = len(weights) // _MOST_FIELLER_EXAMPLES + 1
        seen, pulls = self.seen.take(slice(None, None, step)), pulls[::step]
        terms = np.zeros((2, len(inverse)))
        for j, row in enumerate(inverse):
            left = weights[::step, None] * (row if self.gains is None else row @ self.gains[::step])
            right = inverse[:, j] / inverse[j, j]
            measured = np.einsum("ij,ij->i", left, seen.values) * (seen.values @ right)
            noise = np.einsum("ij,ij->i", left, seen.noise_times(right))
            terms[0, j] = 2 * step * measured @ np.einsum("ij,ij->i", left, pulls)
            terms[1, j] = step * (4 * max((measured - noise) @ noise, 0) + 2 * noise @ noise)
        most = np.sqrt(variances * terms[1])  # No variance may turn negative.
        return np.array([terms[0].clip(-most, most), terms[1]])


def _sums(table: Floats, groups: Ints) -> Floats:
    return np.column_stack([np.bincount(groups, column) for column in table.T]).astype(float)


def left_out(residuals: Floats, leverages: Floats, std: Floats) -> Floats:
    """Each residual under a fit without its example, which makes the sandwich HC3.

    The fit passes through the only example of a category, so that one gets its expected size.
    """
    return np.where(leverages < _MOST_LEVERAGE, residuals / (1 - leverages), std)
