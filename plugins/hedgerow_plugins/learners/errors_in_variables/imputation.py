"""Limits and gaps, by multiple imputation from the likelihood.

A mixture of Gaussians for the true features and the target is fitted by its censored likelihood.
Its components share one line, which is the model of Kelly, "Some aspects of measurement error in
linear regression of astronomical data".
The mixture draws the measurements that are not known, and the estimating equations then take each
completed table. So the mixture's shape bears on those cells alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hedgerow import Effects, Floats, Ints, progress
from hedgerow_plugins.deconvolution import Measurements, Mixture, fit_mixture
from hedgerow_plugins.deconvolution.measurements import square_roots
from hedgerow_plugins.deconvolution.mixture_em import Penalty, em_step, fit_gaussian
from hedgerow_plugins.learners.errors_in_variables.weighting import taming_weights

#: Between these, there is one imputation for each percent of the examples that are incomplete.
_FEWEST_IMPUTATIONS, _IMPUTATIONS = 5, 20
#: With a smaller share of them incomplete, neither the likelihood's shape nor its error matters.
_FEW_INCOMPLETE = 0.05
_COMPONENTS = 3
#: The likelihood is fitted to a sample of this many covariances' cells, or at least examples.
_SAMPLE_CELLS, _SAMPLE_EXAMPLES = 200_000, 4000
_FIRST_STEPS, _LATER_STEPS = 60, 12
#: Of the whole log-likelihood, in which one standard error is worth 1/2.
_TOLERANCE = 0.05
#: The standard deviation of the log of how far a feature's tail reaches, over the mixture's guess.
_TAIL_DOUBT = 0.15


def completed(
    seen: Measurements, d: int, weights: Floats, groups: Ints, deconvolve: bool
) -> Iterator[Measurements]:
    """Tables without limits or gaps; just the one, if it has none. The target follows d features.

    Each is drawn from a fit to reweighted groups, so that they differ as much as fits would. The
    seed is fixed, since the same table should give the same effects. Error bars that go with the
    values mislead the likelihood, so without `deconvolve` it is that of the measured values alone.
    """
    incomplete = 1 - seen.measured().all(axis=1).mean()
    if not incomplete:
        yield seen
        return
    rng, whole = np.random.default_rng(0), _with_usual_errors(seen)
    modelled = whole if deconvolve else replace(Measurements.exact(seen.values), limits=seen.limits)
    weights = weights if deconvolve else weights * taming_weights(whole)
    variances = np.where(np.isinf(seen.variances), np.inf, modelled.variances)
    seen = replace(modelled, variances=variances)
    units = seen.feature_moments()
    size = max(_SAMPLE_CELLS // (d + 2) ** 2, _SAMPLE_EXAMPLES)
    rows = np.sort(rng.permutation(len(seen))[:size])
    sample, weights = seen.take(rows).standardized(*units), weights[rows]
    matters = bool(incomplete > _FEW_INCOMPLETE)
    mixture, penalty = _best_mixture(sample, d, weights, _COMPONENTS if matters else 1)
    count = min(max(round(100 * incomplete), _FEWEST_IMPUTATIONS), _IMPUTATIONS)
    for stretch in progress(_tail_stretches(count), "Imputing limits and gaps"):
        resampled = weights * rng.exponential(size=groups.max() + 1)[groups[rows]]
        refitted, _ = _refined(mixture, sample, d, resampled, penalty, _LATER_STEPS * matters)
        values = _drawn(refitted.unstandardized(*units), seen, modelled, rng)
        if seen.limits is not None:
            beyond = (seen.limits != 0) & (np.arange(values.shape[1]) < d)
            values[beyond] += (stretch - 1) * (values - seen.values)[beyond]
        yield Measurements(values, whole.variances, whole.factors)


def _tail_stretches(count: int) -> list[float]:
    """For each table, a factor on the distances of the features' draws beyond their limits.

    No row shows how long that tail is, and a slope depends on it. Tables that disagree on it put
    that doubt into the intervals.
    """
    from scipy.special import ndtri

    return list(np.exp(_TAIL_DOUBT * ndtri((np.arange(count) + 0.5) / count)))


def with_classes(seen: Measurements, labels: Ints) -> Measurements:
    """With the classes as limits on hidden numbers, as in a probit model.

    Number k is above 0 for class k, below it for later classes, and missing for earlier ones.
    """
    for k in range(labels.max()):
        sides = np.where(labels == k, 1, -1) * (labels >= k)
        seen = seen.with_feature(0.0, np.where(sides, 0.0, np.inf), sides)
    return seen


def pooled(fits: Sequence[Effects]) -> Effects:
    """The fits of the completed tables as one, by Rubin's rules."""
    if len(fits) == 1:
        return fits[0]

    def mean(name: str) -> Floats:
        average: Floats = np.mean([getattr(fit, name) for fit in fits], axis=0)
        return average

    count = len(fits)
    offsets = np.array([fit.estimates for fit in fits]) - mean("estimates")
    between = np.einsum("mci,mcj->cij", offsets, offsets) * (1 + 1 / count) / (count - 1)
    covariance = mean("covariance") + between
    share = np.einsum("cjj->cj", between) / np.maximum(np.einsum("cjj->cj", covariance), 1e-300)
    scatter = None
    if fits[0].scatter is not None:
        variances, errors = np.array([fit.scatter for fit in fits]).T
        error = np.sqrt(np.mean(errors**2) + variances.var(ddof=1) * (1 + 1 / count))
        scatter = np.array([variances.mean(), error])
    return Effects(
        estimates=mean("estimates"),
        covariance=covariance,
        freedom=1 / (1 / mean("freedom") + share**2 / (count - 1)),
        fieller=mean("fieller"),
        scatter=scatter,
    )


def _with_usual_errors(seen: Measurements) -> Measurements:
    """Give an error bar to each gap, and to each limit that has none but should.

    If no measured value passes the limits, it was the measurement that fell beyond them and not the
    true value, so its error must be allowed for.
    """
    noise, measured = seen.marginal_variances(), seen.measured()
    gaps = np.isinf(noise)
    variances = np.where(gaps, 0.0, seen.variances)
    limits = np.zeros(noise.shape) if seen.limits is None else seen.limits
    for j in np.flatnonzero((measured & (noise > 0)).any(axis=0)):
        values, errors = seen.values[measured[:, j], j], noise[measured[:, j], j]
        if not seen.factors[gaps[:, j], :, j].any():
            variances[gaps[:, j], j] = _tamed_mean(errors)
        for side in (-1, 1):
            bare = (limits[:, j] == side) & (noise[:, j] == 0)
            if bare.any() and (side * values).max() <= (side * seen.values[bare, j]).max():
                variances[bare, j] = _variance_beyond(side * values, errors)
    return replace(seen, variances=variances)


def _variance_beyond(values: Floats, variances: Floats) -> float:
    """The error's variance a little above the highest value, by its trend in the higher half."""
    higher = values >= np.median(values)
    if not variances[higher].all() or not np.ptp(values[higher]):
        return _tamed_mean(variances[higher])
    offsets, logs = values[higher] - values.max(), np.log(variances[higher])
    slope = np.polyfit(offsets, logs, 1)[0]
    return _tamed_mean(np.exp(logs - slope * (offsets + np.median(offsets))))


def _tamed_mean(variances: Floats) -> float:
    """The mean, which is what the equations subtract, but for a few wild ones."""
    return float(np.minimum(variances, 3 * np.quantile(variances, 0.9)).mean())


def _best_mixture(
    seen: Measurements, d: int, weights: Floats, most: int
) -> tuple[Mixture, Penalty]:
    """One Gaussian or several, whichever Akaike's information criterion prefers."""
    free = Penalty(np.eye(seen.values.shape[1]), 0)
    one, to_beat = _refined(fit_gaussian(seen, weights), seen, d, weights, free, _FIRST_STEPS)
    if most == 1:
        return one, free
    parts = fit_mixture(seen.features(slice(d)), most, weights=weights, steps=1)
    k = len(parts.weights)
    penalty = Penalty(one.covariances[0] / k ** (2 / d), d / 2 + 1)
    several, reached = _refined(_on_line(parts, one), seen, d, weights, penalty, _FIRST_STEPS)
    further_parameters = (k - 1) * (d + 1) * (d + 2) / 2
    is_better = k > 1 and reached - to_beat > further_parameters
    return (several, penalty) if is_better else (one, free)


def _refined(
    mixture: Mixture, seen: Measurements, d: int, weights: Floats, penalty: Penalty, steps: int
) -> tuple[Mixture, float]:
    """The mixture that EM leads to, and its log-likelihood."""
    weights, before, mean = weights / weights.mean(), -np.inf, -np.inf
    for _ in range(steps):
        mixture, mean = em_step(mixture, seen, weights, penalty)
        if len(mixture.weights) > 1:
            parts = Mixture(mixture.weights, mixture.means[:, :d], mixture.covariances[:, :d, :d])
            mixture = _on_line(parts, mixture)
        if abs(mean - before) * len(seen) < _TOLERANCE:
            break
        before = mean
    return mixture, mean * len(seen)


def _on_line(parts: Mixture, joint: Mixture) -> Mixture:
    """Components of the features, each with the target's overall regression on them in `joint`."""
    d, centre, overall = parts.means.shape[1], joint.weights @ joint.means, joint.covariance()
    lift = np.linalg.solve(overall[:d, :d], overall[:d])  # From the features to all the columns.
    covariances = overall + lift.T @ (parts.covariances - overall[:d, :d]) @ lift
    return Mixture(parts.weights, centre + (parts.means - centre[:d]) @ lift, covariances)


def _drawn(
    mixture: Mixture, seen: Measurements, whole: Measurements, rng: np.random.Generator
) -> Floats:
    """The values, with one drawn for each cell that `seen` lacks. `whole` has every cell's noise.

    With T, u and M as in `Conditioned`, a component gives the measurements, noise included, the
    mean m + T u and the covariance T - (M T)'(M T).
    """
    values, measured = seen.values.copy(), seen.measured()
    incomplete = np.flatnonzero(~measured.all(axis=1))
    for block in mixture.blocks(seen.take(incomplete)):
        rows, each = incomplete[block.rows], np.arange(len(block.rows))
        chosen = (block.responsibilities.cumsum(axis=0)[:-1] < rng.random(len(rows))).sum(axis=0)
        total = mixture.covariances[chosen] + whole.take(rows).covariances()
        slopes = block.components.slopes[:, chosen, each]
        explained = block.components.root[:, :, chosen, each].transpose(2, 0, 1) @ total
        roots = square_roots(total - explained.mT @ explained)
        noise = np.einsum("ir,irj->ij", rng.standard_normal(roots.shape[:2]), roots)
        drawn = mixture.means[chosen] + np.einsum("ijk,ki->ij", total, slopes) + noise
        values[rows] = np.where(measured[rows], values[rows], drawn)
    return values
