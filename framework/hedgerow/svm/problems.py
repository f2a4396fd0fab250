"""Every task of the SVM, stated as `Problem`s or as a `JointProblem`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, Ints
from hedgerow.data.target import NumericTarget, Target
from hedgerow.errors import InputError
from hedgerow.svm.joint import JointProblem
from hedgerow.svm.problem import Problem
from hedgerow.svm.sets import Points, Sets

if TYPE_CHECKING:
    from hedgerow.svm.learner import SVM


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

    @classmethod
    def of(cls, sets: Sets, error_bars: Floats, target: Target, weights: Floats) -> Self:
        """A term for each set whose example has a weight."""
        owners = np.arange(len(sets)) if sets.owners is None else sets.owners
        sources = np.flatnonzero(weights[owners] > 0)
        examples = owners[sources]
        values = target.values[examples]
        level = float(np.median(values)) if isinstance(target, NumericTarget) else 0
        return cls(
            sets=sets if len(sources) == len(sets) else sets.take(sources),
            examples=examples,
            sources=sources,
            n_sources=len(sets),
            weights=weights[examples],
            values=values - level,
            error_bars=error_bars[sources],
            level=level,
            n_leading=len(sources),
        )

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


def problems_of(svm: "SVM", terms: Terms, target: Target) -> Iterator[Problem | JointProblem]:
    """One problem, except that one against the rest takes one for each class."""
    sets, margins, costs = terms.sets, np.ones(len(terms.sets)), terms.weights * (svm.C or 1.0)
    form: dict[str, Any] = {"loss": svm.loss, "norm_bound": svm.norm_bound, "tol": svm.tol}
    if isinstance(target, NumericTarget):
        # Each set once under each label: its predictions must be high enough, and low enough.
        twice, signs = np.tile(np.arange(len(sets)), 2), np.repeat([1.0, -1.0], len(sets))
        errors = target.std[terms.examples] * terms.error_bars
        margins = signs * terms.values[twice] + errors[twice] - svm.tube
        yield Problem(
            sets=sets.take(twice), signs=signs, costs=costs[twice], margins=margins, **form
        )
        return

    if svm.margin == "radius":
        sets, margins, form["norm_bound"] = Points(sets.centres), _radii_as_margins(sets), 1.0
    form |= {"sets": sets, "costs": costs, "margins": margins}
    n_classes = terms.values.max() + 1
    if n_classes > 2 and svm.multiclass == "joint":
        yield JointProblem(labels=terms.values, **form)
        return
    for positive in [1] if n_classes == 2 else range(n_classes):
        yield Problem(signs=np.where(terms.values == positive, 1.0, -1.0), **form)


def dual_coefficients(problem: Problem | JointProblem, duals: Floats, terms: Terms) -> Floats:
    """How much each source set adds to each hyperplane's w: a row for each hyperplane."""
    if isinstance(problem, JointProblem):
        signed = np.eye(problem.n_classes)[problem.labels].T * duals.sum(axis=1) - duals.T
    else:
        signed = (problem.signs * duals).reshape(1, -1, len(terms.sets)).sum(axis=1)
    return np.array([np.bincount(terms.sources, row, terms.n_sources) for row in signed])


def _radii_as_margins(sets: Sets) -> Floats:
    """The margins of Bhattacharyya's (16)."""
    radii = sets.sphere_radii()
    if radii is None:
        raise InputError(
            "`margin: radius` needs spheres: ellipsoids whose std is the same for every feature."
            " Use `C` or `norm_bound` for other sets.",
            ("margin",),
        )
    if not radii.any():
        raise InputError(
            "`margin: radius` needs a sphere of positive radius, or w = 0 would have no loss."
            " Use `C` or `norm_bound` for exact data.",
            ("margin",),
        )
    return radii
