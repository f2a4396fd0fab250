"""From measurements to corrected and naive coefficients, for a number or for classes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hedgerow import Bools, Effects, Floats, Ints
from hedgerow_plugins.deconvolution import Measurements
from hedgerow_plugins.learners.errors_in_variables import weighting
from hedgerow_plugins.learners.errors_in_variables.design import Design
from hedgerow_plugins.learners.errors_in_variables.imputation import completed, pooled, with_classes
from hedgerow_plugins.learners.errors_in_variables.linear import Response, fit_linear
from hedgerow_plugins.learners.errors_in_variables.logistic import (
    Labelling,
    fit_logistic,
    separation,
)
from hedgerow_plugins.learners.errors_in_variables.moments import refined


@dataclass(frozen=True, eq=False)
class Estimation:
    """What a fit needs besides the measurements.

    Attributes
    ----------
    weights, groups : (N,). The weights average 1, and the groups are numbered from 0.
    prior : (d, d), the covariance of the true features. It only serves to discount noisy cells.
    errors_are_known : False if they were estimated from replicates. Weights made from such errors
        would favour the examples whose replicates agree by luck.
    """

    weights: Floats
    groups: Ints
    prior: Floats
    errors_are_known: bool

    def fit_number(self, seen: Measurements) -> tuple[Effects, Effects]:
        """The corrected and the naive fit. The target is the last column."""
        corrected, naive = [], []
        for table, design, efficient in self._designs(seen):
            values, last = table.values[:, -1], np.eye(table.values.shape[1])[-1]
            covariances = table.noise_times(last)
            variances, covariances[:, -1] = covariances[:, -1].copy(), 0
            y = Response(values, variances, covariances)
            fit = fit_linear(design, y, efficient)
            corrected.append(refined(fit, table, design, self.prior) if table is seen else fit)
            exact = Response(values, np.zeros(len(values)), np.zeros(covariances.shape))
            naive.append(fit_linear(self._naive(design), exact, efficient=False))
        return pooled(corrected), pooled(naive)

    def fit_classes(self, seen: Measurements, labels: Ints) -> tuple[Effects, Effects, Bools, bool]:
        """The corrected and the naive fit, and what `separation` finds. Every class is present."""
        if not seen.measured().all():
            seen = with_classes(seen, labels)
        corrected: list[Effects] = []
        naive: list[Effects] = []
        for _, design, _ in self._designs(seen):
            if not naive:
                separating, is_complete = separation(self._naive(design), labels)
                classes = Labelling(labels, separating | is_complete)
            start = naive[-1].estimates if naive else None
            naive.append(fit_logistic(self._naive(design), classes, start))
            corrected.append(fit_logistic(design, classes, naive[-1].estimates))
        return pooled(corrected), pooled(naive), separating, is_complete

    def _designs(self, seen: Measurements) -> Iterator[tuple[Measurements, Design, bool]]:
        """Each completed table, its features' design, and whether noise may set the weights."""
        efficient = self.errors_are_known and weighting.is_unrelated(seen)
        if self.errors_are_known and not efficient:
            seen = weighting.with_unbiased_errors(seen)
        groups = self.groups if self.groups.max() + 1 < len(seen) else None
        for table in completed(seen, len(self.prior), self.weights, self.groups, efficient):
            features = table.features(slice(len(self.prior)))
            weights, gains = np.ones(len(table)), None
            if efficient:
                weights, gains = weighting.discounts(features, self.prior)
            elif self.errors_are_known:
                weights = weighting.taming_weights(table)
            weights *= self.weights
            design = Design(
                features.with_feature(1.0, 0.0), weights / weights.mean(), groups, gains
            )
            yield table, design, efficient

    def _naive(self, design: Design) -> Design:
        return replace(design.without_noise(), weights=self.weights)
