"""What measuring a cell again is expected to gain: the value of its information.

The cell's true value is N(m, v), given what is known. A new measurement with the error bar s would
then be N(m, v + s^2). It is pooled with the old one, and the learner predicts from that.

Over all outcomes, those predictions should average to the present one. Their drift from it is the
learner's own error, and counts against the gain.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr, erfcx, ndtri, rel_entr, softmax

from hedgerow.arrays import Floats, ratio, row_blocks
from hedgerow.data.replicates import Replicates
from hedgerow.data.spread import AxisSpread, FactorSpread, Spread
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, suggest
from hedgerow.interfaces.predictions import Predictions
from hedgerow.shift.profile import Profile

_OUTCOMES = 5
#: Equally likely outcomes of a standard normal, with its variance.
_SCORES = ndtri((np.arange(_OUTCOMES) + 0.5) / _OUTCOMES)
_SCORES /= _SCORES.std()
_ONE_SIGMA = np.array([0.16, 0.84])


def new_error_bars(std: Any, names: Sequence[str], count: int) -> Floats:
    """The error bar of each cell's new measurement, (N, d). NaN for one that cannot be made."""
    try:
        if isinstance(std, Mapping) or hasattr(std, "keys"):
            given = {str(name): std[name] for name in std.keys()}  # noqa: SIM118
            if unknown := [name for name in given if name not in names]:
                problem = f"The model has no feature '{unknown[0]}'. {suggest(unknown[0], names)}"
                raise InputError(problem, ("remeasure",))
            columns = [np.broadcast_to(given.get(name, np.nan), count) for name in names]
            std = np.column_stack(columns)
        errors = np.broadcast_to(np.asarray(std, dtype=float), (count, len(names)))
    except InputError:
        raise
    except (TypeError, ValueError):
        errors = np.full((1, 1), np.nan)
    if np.isnan(errors).all() or (errors < 0).any():
        raise InputError(
            f"Give the error bars of a new measurement, 0 or more, as in {{{names[0]}: 0.02}}.",
            ("remeasure",),
        )
    return errors


def expected_gains(
    predict: Callable[[UncertainData], Predictions],
    data: UncertainData,
    errors: Floats,
    profile: Profile | None,
) -> Floats:
    """The expected fall in log loss, or for a number in CRPS, from each cell, (N, d)."""
    now = predict(data)
    if is_number := now.has("values"):
        widths = np.diff(now.quantiles(_ONE_SIGMA))[:, 0] / 2
    else:
        _ = now.probabilities  # A model that has none says so here.
    means, variances = _posterior(data, profile)
    gains = np.where(np.isnan(errors + variances), np.nan, 0.0)
    for j in range(data.shape[1]):
        rows = np.flatnonzero((variances[:, j] > 0) & np.isfinite(errors[:, j]))
        if not len(rows):
            continue
        again = _Remeasurement(data[rows], j, errors[rows, j])
        outcomes = means[rows, j] + np.outer(
            _SCORES, np.hypot(variances[rows, j] ** 0.5, again.std)
        )
        after = [predict(again.giving(values)) for values in outcomes]
        if is_number:
            gains[rows, j] = _crps_gain(now.values[rows], widths[rows], after)
        else:
            gains[rows, j] = _information(now.probabilities[rows], after)
    return np.maximum(gains, 0)


def _information(now: Floats, after: Sequence[Predictions]) -> Floats:
    """The mutual information of the outcome and the class, less the drift, in nats."""
    table = np.array([predictions.probabilities for predictions in after])
    mean = table.mean(axis=0)
    drift = rel_entr(now, np.maximum(mean, 1e-12))
    gain: Floats = (entr(mean) - entr(table).mean(axis=0) - drift).sum(axis=1)
    return gain


def _crps_gain(now: Floats, widths: Floats, after: Sequence[Predictions]) -> Floats:
    """A Gaussian's expected CRPS is its width over sqrt(pi), and the outcome explains a part."""
    values = np.array([predictions.values for predictions in after])
    explained, drift = values.var(axis=0), (values.mean(axis=0) - now) ** 2
    return ratio(explained - drift, 2 * np.sqrt(np.pi * (widths**2 + explained)))


def _posterior(data: UncertainData, profile: Profile | None) -> tuple[Floats, Floats]:
    """The mean and variance of each cell's true value, (N, d). NaN where they cannot be told.

    Without a summary of the training rows, each measurement speaks for itself.
    """
    limits = np.zeros(data.shape) if data.limits is None else data.limits
    unknown = np.isnan(data.mean) | (limits != 0)
    values, noise = data.mean + data.noise.shift, np.where(unknown, np.nan, data.noise.std**2)
    if profile is None or profile.prepare:
        return values, noise
    d, region = data.shape[1], profile.region
    centre, scale = profile.coordinates.centre[:d], profile.coordinates.scale[:d]
    centres = centre + scale * np.sinh(region.centres[:, :d])
    blurs = (region.radius * scale * np.cosh(region.centres[:, :d])) ** 2 / region.centres.shape[1]
    means, variances = np.empty((2, *data.shape))
    for rows in row_blocks(len(data), centres.size):
        means[rows], variances[rows] = _given_centres(values[rows], noise[rows], centres, blurs)
    if (cut := limits != 0).any():  # The moments of a normal that is cut off at the limit.
        width = np.sqrt(variances[cut])
        edge = limits[cut] * (data.mean[cut] - means[cut]) / width
        hazard = np.sqrt(2 / np.pi) / erfcx(edge / np.sqrt(2))
        means[cut] += limits[cut] * hazard * width
        variances[cut] *= np.maximum(1 + edge * hazard - hazard**2, 0)
    return means, np.where(noise == 0, 0, variances)


def _given_centres(
    values: Floats, noise: Floats, centres: Floats, blurs: Floats
) -> tuple[Floats, Floats]:
    """The posterior under a prior of one Gaussian, N(centre, blur), for each of C centres, (C, d).

    `noise` is NaN for a cell that tells nothing. The blurs grow for a row that is far from every
    centre, so that it is not taken for a badly measured training row.
    """
    known = ~np.isnan(noise[:, None])
    misses, noise = np.where(known, values[:, None] - centres, 0), np.nan_to_num(noise[:, None])
    least = (misses**2 / (blurs + noise)).sum(axis=2, keepdims=True).min(axis=1, keepdims=True)
    blurs = blurs * np.maximum(1, ratio(least, known.sum(axis=2, keepdims=True)))
    totals = blurs + noise
    weights = softmax(-(misses**2 / totals + known * np.log(totals)).sum(axis=2) / 2, axis=1)
    trust = known * blurs / totals
    own = centres + trust * misses
    means = np.einsum("nc,ncd->nd", weights, own)
    spreads = (1 - trust) * blurs + (own - means[:, None]) ** 2
    return means, np.einsum("nc,ncd->nd", weights, spreads)


@dataclass(frozen=True, eq=False)
class _Remeasurement:
    """The examples' feature j, measured again with the error bars `std`, (N,)."""

    data: UncertainData
    j: int
    std: Floats

    def giving(self, values: Floats) -> UncertainData:
        """The examples if those values came out, each pooled with the old one by its precision."""
        data, j = self.data, self.j
        old, old_std = data.mean[:, j], data.noise.std[:, j]
        is_new = np.isnan(old) | (False if data.limits is None else data.limits[:, j] != 0)
        kept = np.where(is_new, 0, ratio(self.std**2, self.std**2 + old_std**2))
        mean = kept * np.nan_to_num(old) + (1 - kept) * values
        shrink, std = np.sqrt(kept), np.sqrt(1 - kept) * self.std

        def put(table: Any, column: Any) -> Any:
            if table is not None:
                table = np.array(table)
                table[:, j] = column
            return table

        fields = {"mean": put(data.mean, mean), "limits": put(data.limits, 0)}
        fields["lean"] = None if data.lean is None else put(data.lean, kept * data.lean[:, j])
        if data.replicates:
            own, owners = data.replicates.values, data.replicates.owners
            moved = mean[owners] + shrink[owners] * (own[:, j] - old[owners])
            moved = np.where(is_new[owners], mean[owners], moved)
            replicates = Replicates(put(own, moved), data.replicates.counts)
            lower, upper = replicates.bounds()
            fields |= {"replicates": replicates, "spread": replicates.spread()}
            return data._with(**fields, lower=lower, upper=upper)
        for name, side in ("lower", -1), ("upper", 1):
            if (bound := getattr(data, name)) is not None:
                reach = np.where(is_new, side * np.sqrt(3) * std, shrink * (bound[:, j] - old))
                fields[name] = put(bound, mean + reach)
        return data._with(**fields, spread=data.spread and self._spread(kept, std))

    def _spread(self, kept: Floats, std: Floats) -> Spread:
        """The old error keeps its correlations, and the new one has none."""
        data, j = self.data, self.j
        if not isinstance(data.spread, FactorSpread):
            return AxisSpread(np.where(np.arange(data.shape[1]) == j, std[:, None], data.std))
        old = data.spread.factors
        factors = np.zeros((len(data), old.shape[1] + 1, data.shape[1]))
        factors[:, :-1] = old
        factors[:, :-1, j] *= kept[:, None]
        factors[:, -1, j] = (1 - kept) * self.std
        return FactorSpread(factors)
