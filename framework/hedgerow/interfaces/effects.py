"""`Effects`: how a target changes with the true features, and how well that is known."""

from dataclasses import replace
from typing import Self

import numpy as np

from hedgerow.arrays import Floats, Ints, ratio
from hedgerow.data.state import State


class Effects(State, kw_only=True):
    """The coefficients of C linear predictors, for `Model.effects` to present.

    A learner that can give them sets `self.effects_` in `fit`, in the units of the data that it
    gets. A number has one predictor. K classes have K - 1: each class's log odds against the first.

    Parameters
    ----------
    estimates : (C, d + 1), the slopes and then the intercept. NaN marks one that cannot be known.
    covariance : (C, d + 1, d + 1), of each predictor's estimates.
    centre : (d,), the features' values at which the intercept is taken. Default: 0.
    freedom : (C, d + 1) or a number, the degrees of freedom of each standard error.
    fieller : (2, C, d + 1), the terms a and b of Fieller's interval. If a true coefficient is t
        above its estimate, the estimate's variance is taken to grow by 2 a t + b t^2. Default: 0.
    naive : the effects that ignoring the errors would give.
    reliabilities : (d,), the true values' share of each feature's measured variance.
    scatter : (2,), the variance of the true target about the predictor, and its standard error.
    classes : (C + 1,), the indices of the classes, if some are left out.
    notes : a remark on each feature, or "".

    Examples
    --------
    >>> line = Effects(estimates=np.array([[2.0, 1.0]]), covariance=np.eye(2)[None] / 4)
    >>> line.ends(0.95)[:, 0, 0].round(2).tolist()
    [1.02, 2.98]
    """

    estimates: Floats
    covariance: Floats
    centre: Floats | None = None
    freedom: Floats | float = np.inf
    fieller: Floats | None = None
    naive: "Effects | None" = None
    reliabilities: Floats | None = None
    scatter: Floats | None = None
    classes: Ints | None = None
    notes: list[str] | None = None

    @property
    def std_errors(self) -> Floats:
        """The standard error of each estimate, (C, d + 1)."""
        return np.sqrt(np.maximum(self.covariance.diagonal(axis1=1, axis2=2), 0))

    def ends(self, coverage: float) -> Floats:
        """Give each coefficient's interval: the values that a t test would not reject.

        Parameters
        ----------
        coverage : how often an interval is to hold the truth.

        Returns
        -------
        The lower and the upper ends, (2, C, d + 1). Both are infinite if the values reach either.
        """
        from scipy.special import ndtri, stdtrit

        # Only the standard errors come from residuals, so only they need Student's t.
        z, t = ndtri((1 + coverage) / 2), stdtrit(self.freedom, (1 + coverage) / 2)
        a, b = (0.0, 0.0) if self.fieller is None else self.fieller
        bounded = (z**2 * b < 1) & np.isfinite(self.estimates)
        stretch = z**2 / np.where(bounded, 1 - z**2 * b, 1)
        reach = np.sqrt((stretch * a) ** 2 + stretch * (t / z * self.std_errors) ** 2)
        sides = np.array([-1, 1])[:, None, None]
        ends: Floats = self.estimates + stretch * a + sides * reach
        return np.where(bounded, ends, sides * np.inf)

    def combine(self, weights: Floats, coverage: float) -> Floats:
        """Estimate weighted sums of the coefficients, such as a line's height at some points.

        Each end is made from the coefficients' own ends, by Zou and Donner's method of variance
        estimates recovery, so a lopsided or unbounded interval carries over.

        Parameters
        ----------
        weights : (M, d + 1), a row for each sum.
        coverage : how often an interval is to hold the truth.

        Returns
        -------
        The estimates, their standard errors, and their lower and upper ends, (4, C, M).
        """
        std = self.std_errors
        correlations = ratio(self.covariance, std[:, :, None] * std[:, None])
        distances = np.abs(self.ends(coverage) - self.estimates)
        bounded = np.isfinite(distances).all(axis=0)
        below, above = np.where(bounded, distances, 0)[:, :, None]

        def spread(sizes: Floats) -> Floats:
            terms = weights * sizes
            total: Floats = np.sqrt(np.maximum((terms @ correlations * terms).sum(axis=2), 0))
            return np.where(~bounded @ weights.T.astype(bool), np.inf, total)

        estimates = np.nan_to_num(self.estimates) @ weights.T
        lower = estimates - spread(np.where(weights > 0, below, above))
        upper = estimates + spread(np.where(weights > 0, above, below))
        estimates[np.isnan(self.estimates) @ weights.T.astype(bool)] = np.nan
        return np.array([estimates, spread(std[:, None]), lower, upper])

    def rescaled(self, shift: Floats, scale: Floats) -> Self:
        """Restate the effects for features x, if they were fitted to `(x + shift) * scale`.

        Parameters
        ----------
        shift, scale : (d,). `scale` is positive.

        Returns
        -------
        The effects of x.
        """
        factors, fieller = np.append(scale, 1.0), self.fieller
        return replace(
            self,
            estimates=self.estimates * factors,
            covariance=self.covariance * np.outer(factors, factors),
            centre=(0.0 if self.centre is None else self.centre) / scale - shift,
            fieller=None if fieller is None else np.array([fieller[0] * factors, fieller[1]]),
            naive=self.naive and self.naive.rescaled(shift, scale),
        )
