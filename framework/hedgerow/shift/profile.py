"""`Profile`: what a model keeps of its training table, which includes no row of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Ints, row_blocks
from hedgerow.data.state import State
from hedgerow.data.target import ClassTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.transform import Transform, apply_transforms
from hedgerow.shift.baselines import TargetSummary
from hedgerow.shift.coordinates import MIN_ROWS, Coordinates
from hedgerow.shift.groups import design_effects
from hedgerow.shift.marginals import Marginals, Positions, histograms
from hedgerow.shift.region import MAX_REACH, Region

#: A summary of fewer rows, or of a smaller class, would come too close to showing them.
MIN_TRAINING_ROWS = 2 * MIN_ROWS
#: Catalogues write this for a missing value, so it is far whatever a feature's range.
_FLAG = -9999
_MAX_ROWS, _MAX_CELLS, _ALWAYS_ROWS = 5000, 1 << 18, 300


class Profile(State):
    """A summary of the training rows, or of a random sample of them if they are many.

    Attributes
    ----------
    marginals : with each coordinate clipped to the region's range, which hides extreme cells.
    pools : (K,), which pool each class is in. A class too small to describe joins the largest.
    pool_counts, pool_outliers : (P, D, B) and (P, 2), as in `marginals` but for each pool.
    design_effects : (D + 2,), by how much groups inflate the variances of both of those.
    prepare : the fitted transforms that the rows had been through, if any.
    """

    coordinates: Coordinates
    region: Region
    marginals: Marginals
    pools: Ints
    pool_counts: NDArray[Any]
    pool_outliers: Ints
    design_effects: Floats
    target: TargetSummary
    feature_names: Sequence[str] | None
    prepare: Sequence[Transform] = ()

    @classmethod
    def of(cls, sample: UncertainData, target: Target, summary: TargetSummary) -> Self:
        """From a sample of the training rows, their targets, and the summary of all targets."""
        cells, groups = _cells(sample), target.groups
        distinct, copies = _distinct_rows(cells)
        if len(distinct) < MIN_TRAINING_ROWS:
            distinct = copies = np.arange(len(cells))
        coordinates = Coordinates.of(*np.hsplit(cells[distinct], 2))
        z = coordinates(*np.hsplit(cells, 2))
        # Groups are numbered in the order of their rows, so that their names do not matter.
        _, firsts, indices = np.unique(groups[distinct], return_index=True, return_inverse=True)
        region, reach = Region.fit(z[distinct], firsts[indices], np.random.default_rng(0))
        reach = reach[copies]

        z = np.clip(z, region.low, region.high)
        marginals = Marginals.of(Positions(cells, z, reach, reach > region.limit, reach))
        sizes = np.where(marginals.log_sizes[0] >= MIN_ROWS, marginals.log_sizes, 0)
        outliers = np.column_stack([reach > 1, reach > region.limit])
        pools, members = _pools(target)
        pooled = [members == pool for pool in range(pools.max() + 1)]
        effects = design_effects(np.column_stack([np.nan_to_num(z), outliers]), groups)
        effects[:-2] = np.maximum(effects[:-2], design_effects(np.isnan(z) * 1.0, groups))
        return cls(
            coordinates,
            region,
            replace(marginals, counts=marginals.counts.astype(np.int16), log_sizes=sizes),
            pools,
            np.array([histograms(z[pool]) for pool in pooled], np.int16),
            np.array([outliers[pool].sum(axis=0) for pool in pooled]),
            effects,
            summary,
            sample.feature_names,
        )

    def locate(self, data: UncertainData) -> Positions:
        """Where the examples lie. Each one's position depends on that example alone."""
        flagged = holds_flag(data)
        data, region = apply_transforms(self.prepare, data), self.region
        errors, cells = data.noise.std, np.empty((len(data), 2 * data.shape[1]), order="F")
        z, reach = np.empty((len(data), len(region.low)), order="F"), np.empty(len(data))
        for rows in row_blocks(*z.shape):
            np.concatenate([data.mean[rows], errors[rows]], axis=1, out=cells[rows])
            z[rows] = self.coordinates(*np.hsplit(cells[rows], 2))
            reach[rows] = region.reach(z[rows])
        unusual, remoteness = reach > region.limit, np.ones(len(data))
        if unusual.any():
            values_alone = np.where(np.arange(z.shape[1]) < data.shape[1], z[unusual], np.nan)
            remoteness[unusual] = np.maximum(region.reach(values_alone) / region.limit, 1)
        reach[flagged], remoteness[flagged] = MAX_REACH, MAX_REACH / region.limit
        return Positions(cells, z, reach, unusual | flagged, remoteness)


@dataclass(frozen=True, eq=False)
class PendingProfile:
    """A profile that is made when first needed, since it takes longer than a small SVM's fit.

    A copy or a pickle of this is the profile itself, and so holds none of the rows.
    """

    sample: UncertainData
    sample_target: Target
    target: Target

    @classmethod
    def of(cls, data: UncertainData, target: Target) -> Self | None:
        """None for a table that is too small, or is a few rows and some repeats of them."""
        counted = np.flatnonzero(target.weights)
        is_small = len(counted) < MIN_ROWS * MIN_TRAINING_ROWS
        if is_small and len(_distinct_rows(_cells(data[counted]))[0]) < MIN_TRAINING_ROWS:
            return None
        count = min(len(counted), _MAX_ROWS, max(_ALWAYS_ROWS, _MAX_CELLS // data.shape[1]))
        rows = np.random.default_rng(0).choice(counted, count, replace=False)
        return cls(data[rows], target[rows], target[counted])

    @cached_property
    def profile(self) -> Profile:
        return Profile.of(self.sample, self.sample_target, TargetSummary.of(self.target))

    def __reduce__(self) -> tuple[Any, ...]:
        return Profile, tuple(vars(self.profile).values())


def holds_flag(data: UncertainData) -> Bools:
    tables = [cells for cells in (data.mean, data.lower, data.upper) if cells is not None]
    flagged: Bools = np.any([(cells == _FLAG).any(axis=1) for cells in tables], axis=0)
    if data.replicates:
        flagged[data.replicates.owners[(data.replicates.values == _FLAG).any(axis=1)]] = True
    return flagged


def _cells(data: UncertainData) -> Floats:
    return np.hstack([data.mean, data.noise.std])


def _distinct_rows(cells: Floats) -> tuple[Ints, Ints]:
    """The distinct rows in sorted order, and each row's place among them.

    A region made of these is the same however the table's rows are ordered, repeated or weighted.
    """
    order = np.lexsort(cells.T[::-1])
    ordered = np.nan_to_num(cells[order], nan=np.inf)
    is_first = np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)]
    return order[is_first], (np.cumsum(is_first) - 1)[np.argsort(order)]


def _pools(target: Target) -> tuple[Ints, Ints]:
    """The pool of each class, and of each row. The rows of a numeric target are one pool."""
    if not isinstance(target, ClassTarget):
        return np.zeros(1, np.intp), np.zeros(len(target), np.intp)
    counts = target.counts
    hosts = np.where(counts >= MIN_TRAINING_ROWS, np.arange(len(counts)), counts.argmax())
    pools = np.unique(hosts, return_inverse=True)[1]
    return pools, pools[target.values]
