"""A table's shares or mean without labels. Any interval rests on the table being like training."""

import numpy as np

from hedgerow.arrays import Floats, ratio
from hedgerow.shift.assessment import shares_in_bins
from hedgerow.shift.baselines import Misses, Moments
from hedgerow.shift.groups import effective_rows
from hedgerow.shift.intervals import Estimates, as_shares, interval
from hedgerow.shift.profile import Profile
from hedgerow.shift.tally import Sums
from hedgerow.shift.verdicts import FEW_ROWS, judge

#: The fits that held rows out are not the final fit, which has a bias of its own. Their misses
#: count as those of this share of as many rows.
_REFIT_DISCOUNT = 0.5
#: A mean prediction this many standard errors from the training rows' shows that the shares moved.
_MOVED = 3.0
_ALONE = "the model alone; no interval, as "


def unlabelled(
    sums: Sums, bins: Floats | None, profile: Profile, misses: Misses | None, coverage: float
) -> Estimates:
    from scipy.special import ndtri

    rows, score = sums.marginals.rows, float(ndtri((1 + coverage) / 2))
    own, shown = sums.own / rows, sums.shown / rows
    judgement, target = judge(profile, sums.marginals), profile.target
    if judgement.verdict == "different":
        return Estimates.without_intervals(shown, _ALONE + "the rows are unlike the training rows")
    if rows < FEW_ROWS:
        return Estimates.without_intervals(shown, _ALONE + "the rows are too few to compare")
    if target.has_limits:
        return Estimates.without_intervals(shown, _ALONE + "some training targets were limits")
    is_classes = len(target.means) > 1
    have_moved = judgement.shares is not None or _shares_moved(own, rows, misses)
    if have_moved and misses and (solved := _by_confusion(own, rows, misses, score)):
        return solved
    if judgement.shares is not None:
        basis = "the classes' distributions in training; no interval, for want of held-out rows"
        return Estimates.without_intervals(judgement.shares, basis)

    if misses:
        values = own[: len(misses.means)] + misses.means
        variances = _variances(misses, rows, _REFIT_DISCOUNT)
        ends = interval(values, variances, is_classes, score, min(rows, misses.rows))
        basis = "the model's misses on held-out training rows, which these rows are like"
        found = Estimates.within(as_shares(values) if is_classes else values, ends, basis)
    else:
        found = _from_targets(own[: len(target.means)], target, rows, is_classes, score)
    if bins is None:
        return found
    shares = shares_in_bins(target.blocks[None], bins)[0]
    rounding = 1 / len(target.blocks) ** 2 / 3
    variances = shares * (1 - shares) + rounding * target.rows + 1 / target.rows
    binned = Moments(target.rows, shares, variances, target.design_effects)
    return found + _from_targets(own[1:], binned, rows, True, score)


def _variances(training: Moments, rows: int, discount: float = 1.0) -> Floats:
    """Of the difference between the means of the training rows and of the table's."""
    effects = training.design_effects
    sizes = discount * training.rows / effects, effective_rows(rows, training.rows, effects)
    variances: Floats = training.variances * (1 / sizes[0] + 1 / sizes[1])
    return variances


def _from_targets(
    values: Floats, training: Moments, rows: int, is_share: bool, score: float
) -> Estimates:
    """Where nothing says how far off the model is, the interval is that of the training targets.

    The model's `values` move the estimate from those only as far as chance could have.
    """
    variances, offsets = _variances(training, rows), values - training.means
    ends = interval(training.means, variances, is_share, score, min(rows, training.rows))
    trust = ratio(4 * variances.sum(), 4 * variances.sum() + offsets @ offsets)
    basis = "the training targets, as these rows are like the training rows"
    return Estimates.within(training.means + trust * offsets, ends, basis)


def _shares_moved(predicted: Floats, rows: int, misses: Misses | None) -> bool:
    """The model sees a change in shares that is too spread out for any one column to show."""
    if not (misses and (confusion := misses.confusion)):
        return False
    shares, means = confusion.counts / misses.rows, confusion.means
    usual = shares @ means
    variances = shares @ (np.einsum("kjj->kj", confusion.covariances) + (means - usual) ** 2)
    spread = Moments(misses.rows, usual, variances, misses.design_effects)
    errors = np.sqrt(_variances(spread, rows) + 1 / misses.rows**2)
    return bool((np.abs(predicted - usual) > _MOVED * errors).any())


def _by_confusion(predicted: Floats, rows: int, misses: Misses, score: float) -> Estimates | None:
    """The shares at which the classes' mean held-out predictions mix to the table's.

    See Lipton, Wang and Smola, "Detecting and correcting for label shift with black box
    predictors". None if the predictions do not tell the classes apart.
    """
    if not (confusion := misses.confusion) or np.linalg.cond(confusion.means) > 1e3:
        return None
    inverse = np.linalg.inv(confusion.means.T)
    values = inverse @ predicted
    shares = as_shares(values)
    weights = shares**2 / (_REFIT_DISCOUNT * confusion.counts) + shares / rows
    covariance = inverse @ np.tensordot(weights, confusion.covariances, 1) @ inverse.T
    variances = (np.abs(np.diag(covariance)) + 1 / misses.rows**2) * misses.design_effects
    basis = "held-out training rows of each class, as only the classes' shares differ"
    return Estimates.within(shares, interval(values, variances, True, score, misses.rows), basis)
