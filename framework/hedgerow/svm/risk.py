"""The chance, or a bound on it, that noise makes one rival beat an example's label."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, ratio, row_dots
from hedgerow.data.spread import FactorSpread
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.uncertainty import RiskKind, UncertaintyModel
from hedgerow.svm.expected import with_symmetric_errors
from hedgerow.svm.leads import Lead
from hedgerow.svm.sets.boxes import BoxEllipsoids, Boxes, against
from hedgerow.svm.split_normal import chance_above


def risk_kind(data: UncertainData, uncertainty: UncertaintyModel | None) -> RiskKind:
    if uncertainty and uncertainty.risk:
        return uncertainty.risk
    return "gaussian" if data.spread or data.lower is None else "bernstein"


def risk_names(data: UncertainData, kind: RiskKind, n_classes: int) -> NDArray[np.str_]:
    """What each example's risk is, in words."""
    nature = "chance" if kind == "gaussian" and n_classes == 2 else "bound"
    names = np.full(len(data), f"{kind} {nature}" if data.knowledge else "exact data")
    if kind != "gaussian" or data.lean is None:
        return names
    correlated = isinstance(data.spread, FactorSpread)
    two_sided = "chebyshev bound" if correlated else f"split normal {nature}"
    return np.where(data.lean.any(axis=1), two_sided, names)


def _gaussian(lead: Lead, data: UncertainData) -> Floats:
    """Phi(-lead / sqrt(w'Sw)). Two-sided errors are split normal; if correlated, of any law."""
    from scipy.special import ndtr

    risks: Floats = ndtr(-_in_stds(lead, lead.at_mean, _variance(lead.gradient, data)))
    if data.lean is None:
        return risks
    if isinstance(data.spread, FactorSpread):
        return np.where(data.lean.any(axis=1), _chebyshev(lead, data), risks)
    g, minus, plus = lead.gradient, data.noise.minus, data.noise.plus
    falls, rises = np.abs(g) * against(g, minus, plus), np.abs(g) * against(g, plus, minus)
    rows = (falls != rises).any(axis=1)
    risks[rows] = chance_above(lead.at_mean[rows], rises[rows], falls[rows])
    return risks


def _chebyshev(lead: Lead, data: UncertainData) -> Floats:
    """1 / (1 + lead^2 / w'Sw): the one-sided bound behind Bhattacharyya's (8)."""
    matched, g = with_symmetric_errors(data), lead.gradient
    mean = lead.at_mean + row_dots(g, matched.mean - data.mean)
    stds: Floats = np.maximum(_in_stds(lead, mean, _variance(g, matched)), 0)
    return np.reciprocal(1 + stds * stds)


def _bernstein(lead: Lead, data: UncertainData, std: Floats | None = None) -> Floats:
    """exp(-lead^2 / (2 sum_j w_j^2 s_j^2)), or 0 if the hyperplane misses the box."""
    sets = BoxEllipsoids.bernstein(data.mean, *data.bounds, 1.0, std)
    scaled = lead.gradient * against(lead.gradient, sets.scales, sets.upward_scales)
    stds = np.maximum(_in_stds(lead, lead.at_mean, row_dots(scaled, scaled)), 0)
    bound = np.exp(-(stds**2) / 2)
    return np.where(lead.wins(lead.lowest(Boxes.between(*data.bounds))), 0.0, bound)


def _bennett(lead: Lead, data: UncertainData) -> Floats:
    """The same, with the smaller scales s that known variances allow."""
    return _bernstein(lead, data, data.std if data.spread else None)


def _variance(gradient: Floats, data: UncertainData) -> Floats:
    return data.spread.variance_along(gradient) if data.spread else np.zeros(len(data))


def _in_stds(lead: Lead, mean: Floats, variance: Floats) -> Floats:
    """The lead's mean over its standard deviation; +-infinity where it is certain."""
    certain = np.where(lead.wins(mean), np.inf, -np.inf)
    return np.where(variance > 0, ratio(mean, np.sqrt(variance)), certain)


RISKS: dict[RiskKind, Callable[[Lead, UncertainData], Floats]] = {
    "gaussian": _gaussian,
    "chebyshev": _chebyshev,
    "bernstein": _bernstein,
    "bennett": _bennett,
}
