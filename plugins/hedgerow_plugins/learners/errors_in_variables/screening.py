"""Which features can have an effect of their own, and what to say of the others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hedgerow import Bools, Effects, Floats, Ints, UncertainData

#: A feature is redundant if the others leave less than this share of its variance.
_REDUNDANT = 1e-10


@dataclass(frozen=True, eq=False)
class Screen:
    """The features to fit, and their standardization.

    Attributes
    ----------
    names, notes, centre, scale : of all d features.
    kept : the features to fit. The others are constant, redundant or a reference category.
    unknown : (d,), true where the data cannot tell the effect.
    """

    names: Sequence[str]
    centre: Floats
    scale: Floats
    kept: Ints
    unknown: Bools
    notes: list[str]

    @classmethod
    def of(cls, data: UncertainData) -> Self:
        d = data.shape[1]
        names = data.feature_names or [f"x{j}" for j in range(d)]
        measured = data.mean if data.limits is None else np.where(data.limits, np.nan, data.mean)
        highest = np.nan_to_num(np.fmax.reduce(measured))
        varies = highest - np.fmin.reduce(measured) > 1e-13 * np.abs(highest)
        gaps = np.isnan(data.mean)
        offsets = data.mean - highest
        offsets[gaps | ~varies] = 0
        counts = np.maximum(len(data) - gaps.sum(axis=0), 1)
        centre = highest + offsets.sum(axis=0) / counts
        np.subtract(offsets, centre - highest, out=offsets, where=~gaps)
        products = offsets.T @ offsets
        scale = np.where(varies, np.sqrt(products.diagonal() / len(data)), 1.0)
        correlations = products / np.outer(scale, scale) / len(data)

        screen = cls(names, centre, scale, np.flatnonzero(varies), np.zeros(d, bool), [""] * d)
        screen = screen.flagged(np.flatnonzero(~varies), "Its measured values never vary.")
        return screen._without_references(correlations)._without_redundant(correlations)

    def flagged(self, features: Ints, reason: str) -> Self:
        """The screen, with the effects of these features unknown for a reason."""
        unknown = self.unknown | np.isin(np.arange(len(self.names)), features)
        notes = [reason if j in features else note for j, note in enumerate(self.notes)]
        return replace(self, unknown=unknown, notes=notes)

    def listed(self, features: Ints) -> str:
        return ", ".join(f"'{self.names[j]}'" for j in features)

    def expanded(self, fit: Effects) -> Effects:
        """The effects of all the features in the data's units, from a fit of the kept ones."""
        d = len(self.names)
        placing = np.eye(d + 1)[[*self.kept, d]]
        unknown = np.append(self.unknown, False)
        effects = replace(
            fit,
            estimates=np.where(unknown, np.nan, fit.estimates @ placing),
            covariance=placing.T @ fit.covariance @ placing,
            freedom=np.maximum(fit.freedom @ placing, 1),
            fieller=None if fit.fieller is None else fit.fieller @ placing,
        )
        return effects.rescaled(-self.centre, 1 / self.scale)

    def _without_references(self, correlations: Floats) -> Self:
        """Features named `column=value` that cover every example are compared with their first."""
        columns, notes, references = defaultdict(list), list(self.notes), []
        for j in self.kept:
            column, is_category, _ = self.names[j].partition("=")
            if is_category:
                columns[column].append(j)
        for first, *others in columns.values():
            own = np.ix_([first, *others], [first, *others])
            if np.linalg.eigvalsh(correlations[own])[0] < _REDUNDANT:
                references.append(first)
                notes[first] = "The reference category."
                for j in others:
                    notes[j] = f"Compared with {self.names[first]}."
        return replace(self, kept=np.setdiff1d(self.kept, references), notes=notes)

    def _without_redundant(self, correlations: Floats) -> Self:
        screen, kept = self, np.arange(0)
        for j in self.kept:
            weights = np.linalg.solve(correlations[np.ix_(kept, kept)], correlations[kept, j])
            if 1 - weights @ correlations[kept, j] > _REDUNDANT:
                kept = np.append(kept, j)
            else:
                tied = np.append(kept[np.abs(weights) > 1e-6], j)
                reason = f"The features {self.listed(tied)} are collinear: leave one out."
                screen = screen.flagged(tied, reason)
        return replace(screen, kept=kept)
