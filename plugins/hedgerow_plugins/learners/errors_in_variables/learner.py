"""The `errors_in_variables` learner."""

from dataclasses import replace

import numpy as np

from hedgerow import (
    FitSummary,
    Floats,
    InputError,
    Learner,
    NumericTarget,
    Predictions,
    Target,
    UncertainData,
)
from hedgerow_plugins.deconvolution import Measurements, Mixture
from hedgerow_plugins.deconvolution.mixture_em import MAX_FEATURES, fit_gaussian
from hedgerow_plugins.learners.errors_in_variables.fallback import (
    calibrated_odds,
    is_barely_known,
    likelihood_line,
)
from hedgerow_plugins.learners.errors_in_variables.fitting import Estimation
from hedgerow_plugins.learners.errors_in_variables.predicting import (
    predict_numbers,
    predict_probabilities,
)
from hedgerow_plugins.learners.errors_in_variables.screening import Screen
from hedgerow_plugins.learners.errors_in_variables.weighting import taming_weights

_PRIOR_EXAMPLES = 5000
_OVERSTATED = (
    "The examples lie closer to the line than their error bars allow. If those are too large, or"
    " correlated with the target's, the effects are overcorrected. Check them."
)


class ErrorsInVariables(Learner):
    """Linear or logistic regression on the true features, whose effects noise does not flatten.

    `effects()` gives the slopes or odds ratios with their intervals. They come from estimating
    equations that assume no distribution for the true values. Limits and gaps are imputed from a
    likelihood. To predict, it applies the effects to the best guess at an example's true features.
    """

    name = "errors_in_variables"
    targets = ("classes", "numbers")
    gives = ("probabilities", "quantiles")
    accepts_missing = True
    uses_limits = True
    accepts_target_limits = True

    def check(self, data: UncertainData, target: Target) -> None:
        data, target = _counted(data, target)
        _screened(data, target)
        if isinstance(target, NumericTarget) and data.target_correlations is not None:
            Measurements.of(data).with_target(target, data)

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        data, target = _counted(data, target)
        screen = _screened(data, target)
        self.features_ = screen.kept
        self.centre_, self.scale_ = screen.centre[screen.kept], screen.scale[screen.kept]
        data, weights = self._standardized(data), target.weights / target.weights.mean()
        self.pooled_ = data.noise.pooled_variances()
        rows = np.random.default_rng(0).choice(len(data), min(len(data), _PRIOR_EXAMPLES), False)
        sample = Measurements.of(data[rows], self.pooled_)
        prior = fit_gaussian(sample, weights[rows])

        seen, groups = _measurements(data), np.unique(target.groups, return_inverse=True)[1]
        estimation = Estimation(
            weights, groups, prior.covariances[0], errors_are_known=not data.replicates
        )
        if isinstance(target, NumericTarget):
            self.labels_ = None
            line, naive = estimation.fit_number(seen.with_target(target, data))
        else:
            self.labels_, labels = np.unique(target.values, return_inverse=True)
            line, naive, separating, is_complete = estimation.fit_classes(seen, labels)
            named = screen.kept[separating[:-1]]
            reason = f"The classes are separated by {screen.listed(named)}: the odds are infinite."
            screen = screen.flagged(screen.kept if is_complete else named, reason)

        self.line_, self.is_fallback_ = line, is_barely_known(line)
        if self.is_fallback_ and isinstance(target, NumericTarget):
            joint = sample.with_target(target[rows], data[rows])
            self.line_, prior = likelihood_line(joint, weights[rows], naive)
        elif self.is_fallback_:
            guesses = prior.posterior(Measurements.of(data, self.pooled_), "none").means
            self.line_ = calibrated_odds(guesses, labels, weights)
        self.prior_ = vars(prior)

        reliabilities = np.full(len(screen.names), np.nan)
        reliabilities[screen.kept] = _reliabilities(seen, weights)
        self.effects_ = replace(
            screen.expanded(line),
            naive=replace(screen.expanded(naive), scatter=None),
            reliabilities=reliabilities,
            classes=self.labels_,
            notes=screen.notes,
        )
        if line.scatter is not None and line.scatter @ [1, 4] < -1e-12 * target.values.var():
            self.summary_ = FitSummary(advice=_OVERSTATED)

    def predict(self, data: UncertainData) -> Predictions:
        seen = Measurements.of(self._standardized(data), self.pooled_)
        prior = Mixture(**self.prior_)
        if self.labels_ is None:
            return predict_numbers(self.line_, prior, seen)
        if self.is_fallback_:  # It was fitted to the guesses, so it allows for their errors.
            seen = Measurements.exact(prior.posterior(seen, "none").means)
        probabilities = np.zeros((len(data), self.n_classes_ or 0))
        probabilities[:, self.labels_] = predict_probabilities(self.line_, prior, seen)
        return Predictions(probabilities=probabilities)

    def _standardized(self, data: UncertainData) -> UncertainData:
        return data.map_features(keep=self.features_, shift=-self.centre_, scale=1 / self.scale_)


def _counted(data: UncertainData, target: Target) -> tuple[UncertainData, Target]:
    counts = target.weights > 0
    return (data, target) if counts.all() else (data[counts], target[counts])


def _screened(data: UncertainData, target: Target) -> Screen:
    """Refuse what no effects can be fitted to."""
    count, d = data.shape
    if d >= MAX_FEATURES or count < d + 3:
        names = data.feature_names or [f"x{j}" for j in range(d)]
        raise InputError(
            f"`errors_in_variables` takes under {MAX_FEATURES} features, and three more examples"
            f" than features. The data has {count:,} examples of {d:,} features, '{names[0]}' to"
            f" '{names[-1]}'. List the few whose effects you want under `features`."
        )
    if np.ptp(target.groups) == 0:
        raise InputError("All examples are in one group, so no effect has a standard error.")
    if np.ptp(target.values) == 0:
        raise InputError("The target never varies, so nothing has an effect on it.")
    screen = Screen.of(data)
    if not len(screen.kept):
        raise InputError("Every feature is constant, so none has an effect to estimate.")
    return screen


def _measurements(data: UncertainData) -> Measurements:
    """Replicates keep their own covariance, which is unbiased. A single one has the pooled."""
    seen = Measurements.of(data, np.zeros(data.shape[1]))
    if not data.replicates:
        return seen
    pooled = (data.replicates.present() == 1) * data.noise.pooled_variances()
    return replace(seen, variances=seen.variances + pooled)


def _reliabilities(seen: Measurements, weights: Floats) -> Floats:
    """1 - (the errors' mean variance) / (the values' variance), but for gaps and wild errors."""
    noise = seen.marginal_variances()
    gaps = np.isinf(noise)
    noise = np.where(gaps, 0, noise)
    tamed = taming_weights(replace(Measurements.exact(seen.values), variances=noise))
    shares = (weights * tamed)[:, None] * ~gaps
    shares /= shares.sum(axis=0)
    offsets = seen.values - np.einsum("ij,ij->j", shares, seen.values)
    variances = np.einsum("ij,ij,ij->j", shares, offsets, offsets)
    lost: Floats = np.einsum("ij,ij->j", shares, noise) / variances
    return np.maximum(1 - lost, 0)
