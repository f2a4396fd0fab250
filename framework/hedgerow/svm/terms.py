"""The terms of the training loss."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, Ints
from hedgerow.data.target import NumericTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.interfaces.sets import owners_of
from hedgerow.plugin.checks import require
from hedgerow.svm.kernel import Kernel, adapt_kernel, feature_radii
from hedgerow.svm.sets import Ellipsoids, Points, Sets
from hedgerow.svm.settings import SVMSettings
from hedgerow.svm.uncertainty import sets_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Terms:
    """The M terms of the training loss. Each is a set, with what it takes from its example.

    Attributes
    ----------
    examples : (M,), each term's row in the data.
    sources, n_sources : which of the uncertainty model's sets it came from, and their number.
    weights : (M,), all positive.
    values : (M,), the class, or the number less `level`.
    error_bars : (M,), how many error bars wide its set is.
    level : a typical number, which the intercept absorbs; 0 for classes.
    n_leading : how many of the terms come before any that repeat a source.
    """

    sets: Sets
    examples: Ints
    sources: Ints
    n_sources: int
    weights: Floats
    values: NDArray[Any]
    error_bars: Floats
    level: float
    n_leading: int

    def shared_with(self, means: Floats, share: float) -> Self:
        """Keep a share of each weight, and give the rest to a term for the example's mean."""
        if share == 1:
            return self
        _, firsts = np.unique(self.examples, return_index=True)
        kept = np.arange(len(self.sets) if share else 0)
        rows = np.concatenate([kept, firsts])
        is_mean = np.arange(len(rows)) >= len(kept)
        centres = np.concatenate([self.sets.centres[kept], means[self.examples[firsts]]])
        shapes = self.sets.take(rows).shrink_rows(is_mean) if share else Points(centres)
        return replace(
            self,
            sets=replace(shapes, centres=centres),
            examples=self.examples[rows],
            sources=self.sources[rows],
            weights=self.weights[rows] * np.where(is_mean, 1 - share, share),
            values=self.values[rows],
            error_bars=self.error_bars[rows] * ~is_mean,
            n_leading=len(kept) or len(rows),
        )


def terms_of(svm: SVMSettings, data: UncertainData, target: Target) -> Terms:
    """A term for each set whose example has a weight."""
    svm._require_suitable(target)
    require(svm.rule, data)
    weights = svm.training_weights(target)
    if isinstance(target, NumericTarget) and target.std.any() and not data.knowledge:
        # Only the target has errors. They still count, by the uncertainty model's radius.
        mean = data.mean
        data = UncertainData(mean, std=0.0, lower=mean, upper=mean, extras=data.extras)
    stated = sets_of(data, svm.uncertainty)
    if svm.loss.smooth and not stated.gaussian:
        raise InputError(
            f"The loss '{svm.loss.name}' is smooth, so it needs ellipsoids or points."
            " Use `uncertainty: ellipsoid` on data with a spread, or `none`."
        )
    sources = np.flatnonzero(weights[owners_of(stated)] > 0)
    kept = stated if len(sources) == len(stated) else stated.take(sources)
    examples = owners_of(stated)[sources]
    level = float(np.median(target.values[examples])) if isinstance(target, NumericTarget) else 0
    return Terms(
        sets=_under_kernel(svm.kernel, kept, data, examples),
        examples=examples,
        sources=sources,
        n_sources=len(stated),
        weights=weights[examples],
        values=target.values[examples] - level,
        error_bars=kept.radii_in_errors(),
        level=level,
        n_leading=len(sources),
    ).shared_with(data.mean, svm.worst_case_share)


def _under_kernel(kernel: Kernel | None, sets: Sets, data: UncertainData, examples: Ints) -> Sets:
    """The spheres in feature space that hold the sets, with their centres not yet moved there."""
    if kernel is None or (kernel.linear and not kernel.feature_radius):
        return sets
    stated = data.per_example(kernel.feature_radius)
    if (stated < 0).any():
        raise InputError(f"`feature_radius` is negative at row {(stated < 0).argmax()}.")
    radii = feature_radii(adapt_kernel(kernel, sets.centres), sets.radii()) + stated[examples]
    return Ellipsoids.spheres(sets.centres, radii) if radii.any() else Points(sets.centres)
