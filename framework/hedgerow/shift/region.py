"""Where the training rows lie, and how far from there a row is."""

from dataclasses import replace
from typing import Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.data.state import State
from hedgerow.shift.centres import distances, fit_centres
from hedgerow.shift.coordinates import smooth_quantiles

#: The shares of held-out training rows that have a reach above 1, and that are unusual.
BEYOND_SHARE, UNUSUAL_SHARE = 0.1, 0.01
MAX_REACH = 1000.0

_ERROR_WEIGHT = 0.5
#: With one or two features the centres lie so close that a small step would count as far.
_MIN_RADIUS = 0.3
_MIN_LIMIT = 1.2
_MIN_MARGIN, _MIN_NOISE_MARGIN = 1.0, 0.75
_FOLDS = 3
#: Further digits would differ between a model and a pipeline that scales the rows first.
_DECIMALS = 4


class Region(State):
    """A row's reach is its distance to the nearest centre, over `radius`.

    Among many features, that distance hardly shows one wild cell, or errors that are all a little
    too large. So a cell that is m margins out of range, or a noise level that is m margins above
    the usual, gives a reach of m times `limit`, and next to none if m is well below 1.

    Attributes
    ----------
    centres : (C, D), with each coordinate times its weight. Error bars count half.
    low, high : (D,), the range of each coordinate, less its few most extreme cells.
    usual_noise : the median noise level, which is the mean of a row's error coordinates.
    noise_margin : how far above that a training row's level seldom is.
    radius : the distance that 90% of held-out training rows stay within.
    limit : the reach that 99% of them stay within. A row beyond it is unusual.
    margin : how far out of that range a training row's worst cell seldom is.
    """

    centres: Floats
    low: Floats
    high: Floats
    usual_noise: float
    noise_margin: float
    radius: float = 1.0
    limit: float = 1.0
    margin: float = 1.0

    @classmethod
    def fit(cls, z: Floats, groups: Ints, rng: np.random.Generator) -> tuple[Self, Floats]:
        """The region of the rows z, and the reach that each has when its group is held out."""
        held, overshoots, noise = np.empty((3, len(z)))
        for fold in _folds(groups, rng):
            others = cls._unscaled(z[~fold], groups[~fold], rng)
            held[fold], overshoots[fold], noise[fold] = others._distances(z[fold])
        region = cls._unscaled(z, groups, rng)
        # Rounding blurs what the mean of a few rows tells of any one of them.
        step = _radius(held) / np.sqrt(z.shape[1]) / 3
        region = replace(region, centres=np.rint(region.centres / step) * step)
        # Where rows take few values, it can move a centre away from most of them at once.
        held = max(held, region._distances(z)[0], key=_radius)
        rare = np.quantile(held, 1 - UNUSUAL_SHARE, method="weibull")
        margin = float(np.ceil(4 * np.quantile(overshoots, 1 - UNUSUAL_SHARE / 2)) / 4)
        region = replace(
            region,
            radius=_radius(held),
            limit=max(_MIN_LIMIT, round(float(rare) / _radius(held), _DECIMALS)),
            margin=max(_MIN_MARGIN, margin),
        )
        return region, region._reach(held, overshoots, noise)

    def reach(self, z: Floats) -> Floats:
        """Each row's reach, (N,), over the coordinates that are not NaN."""
        return self._reach(*self._distances(z))

    @classmethod
    def _unscaled(cls, z: Floats, groups: Ints, rng: np.random.Generator) -> Self:
        lowest, highest = np.nan_to_num(smooth_quantiles(z, [0, 1]))
        low, high = np.floor(8 * lowest + 1e-6) / 8, np.ceil(8 * highest - 1e-6) / 8
        centres = fit_centres(_raise_small_errors(z, low) * _weights(z), groups, rng)
        levels = _noise_levels(z)[:, None]
        usual, rare = np.nan_to_num(smooth_quantiles(levels, [0.5, 1 - UNUSUAL_SHARE / 2])[:, 0])
        return cls(centres, low, high, float(usual), max(_MIN_NOISE_MARGIN, float(rare - usual)))

    def _distances(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        """To the nearest centre; from the range to the worst cell; and the noise in margins."""
        noise = (_noise_levels(z) - self.usual_noise) / self.noise_margin
        z = _raise_small_errors(z, self.low)
        overshoots = np.fmax.reduce(np.maximum(self.low - z, z - self.high), axis=1, initial=0)
        return distances(z * _weights(z), self.centres), overshoots, noise

    def _reach(self, distance: Floats, overshoot: Floats, noise: Floats) -> Floats:
        margins = np.fmax(overshoot / self.margin, noise)
        by_margins = self.limit * margins * np.minimum(margins, 1) ** 2
        reach: Floats = np.minimum(np.maximum(distance / self.radius, by_margins), MAX_REACH)
        return reach.round(_DECIMALS)


def _radius(distances: Floats) -> float:
    usual = np.quantile(distances, 1 - BEYOND_SHARE, method="weibull")
    return max(_MIN_RADIUS, float(usual) * (1 + 1e-6))


def _folds(groups: Ints, rng: np.random.Generator) -> list[Bools]:
    """Groups stay whole, unless they are too few."""
    labels, indices = np.unique(groups, return_inverse=True)
    if len(labels) < _FOLDS:
        indices = np.arange(len(groups))
    folds = (rng.permutation(indices.max() + 1) % _FOLDS)[indices]
    return [folds == fold for fold in range(_FOLDS)]


def _noise_levels(z: Floats) -> Floats:
    """The mean of each row's error coordinates, (N,), in which a gap counts as the median."""
    errors = z[:, z.shape[1] // 2 : -1]
    levels: Floats = np.where(np.isnan(errors), 0, errors).mean(axis=1)
    return levels


def _raise_small_errors(z: Floats, low: Floats) -> Floats:
    """A row that is measured better than any training row is no harder to predict."""
    return np.maximum(z, np.where(_weights(z) < 1, low, -np.inf))


def _weights(z: Floats) -> Floats:
    d = z.shape[1] // 2
    return np.repeat([1, _ERROR_WEIGHT, 1], [d, d, 1])
