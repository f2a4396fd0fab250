"""The chance, or a bound on it, that noise makes one rival beat an example's label."""

from collections.abc import Callable

import numpy as np

from hedgerow.arrays import Floats, ratio, row_dots
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.uncertainty import RiskKind, UncertaintyModel
from hedgerow.svm.leads import Lead
from hedgerow.svm.sets.boxes import BoxEllipsoids, Boxes, against


def risk_kind(data: UncertainData, uncertainty: UncertaintyModel | None) -> RiskKind:
    if uncertainty and uncertainty.risk:
        return uncertainty.risk
    return "gaussian" if data.spread or data.lower is None else "bernstein"


def _gaussian(lead: Lead, data: UncertainData) -> Floats:
    """Phi(-lead / sqrt(w'Sw))."""
    from scipy.special import ndtr

    risks: Floats = ndtr(-_in_stds(lead, _variance(lead, data)))
    return risks


def _chebyshev(lead: Lead, data: UncertainData) -> Floats:
    """1 / (1 + lead^2 / w'Sw): the one-sided bound behind Bhattacharyya's (8)."""
    stds: Floats = np.maximum(_in_stds(lead, _variance(lead, data)), 0)
    return np.reciprocal(1 + stds * stds)


def _bernstein(lead: Lead, data: UncertainData, std: Floats | None = None) -> Floats:
    """exp(-lead^2 / (2 sum_j w_j^2 s_j^2)), or 0 if the hyperplane misses the box."""
    sets = BoxEllipsoids.bernstein(data.mean, *data.bounds, 1.0, std)
    scaled = lead.gradient * against(lead.gradient, sets.scales, sets.upward_scales)
    bound = np.exp(-(np.maximum(_in_stds(lead, row_dots(scaled, scaled)), 0) ** 2) / 2)
    return np.where(lead.wins(lead.lowest(Boxes.between(*data.bounds))), 0.0, bound)


def _bennett(lead: Lead, data: UncertainData) -> Floats:
    """The same, with the smaller scales s that known variances allow."""
    return _bernstein(lead, data, data.std if data.spread else None)


def _variance(lead: Lead, data: UncertainData) -> Floats:
    return data.spread.variance_along(lead.gradient) if data.spread else np.zeros(len(data))


def _in_stds(lead: Lead, variance: Floats) -> Floats:
    """The lead at the mean over its standard deviation; +-infinity where it is certain."""
    certain = np.where(lead.wins(lead.at_mean), np.inf, -np.inf)
    return np.where(variance > 0, ratio(lead.at_mean, np.sqrt(variance)), certain)


RISKS: dict[RiskKind, Callable[[Lead, UncertainData], Floats]] = {
    "gaussian": _gaussian,
    "chebyshev": _chebyshev,
    "bernstein": _bernstein,
    "bennett": _bennett,
}
