"""The columns that each kind of model is given."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Self

import numpy as np

from hedgerow import Floats, Ints, State
from hedgerow_plugins.learners.ensemble.noise import Features

_MAX_AXES, _ROWS_PER_AXIS = 24, 20
_MAX_PAIRED_FEATURES, _PAIRED_CORRELATION = 64, 0.7
_MAX_DEVIATIONS = 4.0


class ColumnMap(State, ABC):
    """A map from `Features` to a table of numbers.

    Each is fitted on blocks: the real rows, and any degraded copy of them. A column is kept if it
    varies over all of those, as an error bar does that is the same in every real row.
    """

    @abstractmethod
    def of(self, features: Features) -> Floats:
        """The table, (N, columns)."""


class TreeColumns(ColumnMap):
    """Values, error bars, principal axes, and the differences of closely correlated features.

    A tree cuts one column at a time, so it is given the combinations that it could not find: the
    colours of a star, for one. A missing cell is below every threshold. A two-sided error bar is
    given by its size and by its mean, which together fix both sides.

    Attributes
    ----------
    denoised : whether the values are posterior means, or as measured.
    combinations : (d, C), the axes and the differences.
    kept : the columns that vary.
    """

    denoised: bool
    combinations: Floats
    kept: Ints | None = None

    @classmethod
    def fit(cls, blocks: list[Features], denoised: bool) -> Self:
        values = blocks[0].denoised
        columns = cls(denoised, np.hstack([_axes(values)[0], _differences(values)]))
        return replace(columns, kept=_varying(np.vstack([columns.of(own) for own in blocks])))

    def of(self, features: Features) -> Floats:
        values = features.denoised if self.denoised else features.measured
        combined = features.denoised @ self.combinations
        shifts = features.skews * np.nan_to_num(features.errors)
        table = np.hstack([values, combined, features.errors, features.limits, shifts])
        table = table if self.kept is None else table[:, self.kept]
        return np.where(np.isnan(table), -np.inf, table.clip(-1e30, 1e30))


class SmoothColumns(ColumnMap):
    """Denoised values, whitened principal axes, log error bars, gaps, limits and skews.

    Attributes
    ----------
    axes : (d, A).
    floors : (d,), added to the error bars before the logarithm. None leaves out all but the values.
    kept, centre, scale : the columns that vary, and how they are standardized.
    """

    axes: Floats
    floors: Floats | None
    kept: Ints
    centre: Floats
    scale: Floats

    @classmethod
    def fit(cls, blocks: list[Features], errors: bool = True) -> Self:
        axes, variances = _axes(blocks[0].denoised)
        axes = axes / np.sqrt(variances + 1e-3 * variances.sum() / max(1, len(variances)))
        floors = _error_floors(blocks[0].errors) if errors else None
        parts, *of_copies = (_smooth_parts(own, axes, floors) for own in blocks)
        table, every_row = np.hstack(parts), np.block([parts, *of_copies])
        kept = _varying(np.where(np.isnan(every_row), _column_means(table), every_row))
        # Error bars that hardly vary, and gaps that are rare, are not blown up to unit variance.
        least = np.repeat([0, 1, 0.5, 1, 1, 0.5][: len(parts)], [part.shape[1] for part in parts])
        scale = np.maximum(np.nanstd(table[:, kept], axis=0), least[kept]) + 1e-12
        return cls(axes, floors, kept, np.nanmean(table[:, kept], axis=0), scale)

    def of(self, features: Features) -> Floats:
        table = np.hstack(_smooth_parts(features, self.axes, self.floors))
        standardized: Floats = np.nan_to_num((table[:, self.kept] - self.centre) / self.scale)
        return standardized.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)


def _smooth_parts(features: Features, axes: Floats, floors: Floats | None) -> list[Floats]:
    values, missing = features.denoised, np.isnan(features.values)
    if floors is None:
        return [values]
    log_errors = np.log(features.errors + floors)
    return [values, values @ axes, log_errors, 1.0 * missing, features.limits, features.skews]


def _axes(values: Floats) -> tuple[Floats, Floats]:
    """As many principal axes as the rows can estimate, (d, A), and the variance along each."""
    centred = values - values.mean(axis=0)
    wide = len(values) < values.shape[1]
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    count = min(_MAX_AXES, len(values) // _ROWS_PER_AXIS, (squares > 1e-10 * squares[-1]).sum())
    squares, vectors = squares[::-1][:count], vectors[:, ::-1][:, :count]
    return centred.T @ vectors / np.sqrt(squares) if wide else vectors, squares / len(values)


def _differences(values: Floats) -> Floats:
    """Each feature less each of the two that it is most correlated with, as columns (d, P)."""
    d = values.shape[1]
    if d > _MAX_PAIRED_FEATURES:
        return np.zeros((d, 0))
    standardized = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)
    correlations = standardized.T @ standardized / len(values) * (1 - np.eye(d))
    closest = np.argsort(-np.abs(correlations), axis=1)[:, :2]
    pairs = {(min(i, j), max(i, j)) for i in range(d) for j in closest[i]}
    identity = np.eye(d)
    differences = [
        identity[i] - np.sign(correlations[i, j]) * identity[j]
        for i, j in sorted(pairs)
        if abs(correlations[i, j]) > _PAIRED_CORRELATION
    ]
    return np.reshape(differences, (-1, d)).T


def _error_floors(errors: Floats) -> Floats:
    """A tenth of each feature's typical error bar."""
    logs = np.log(np.where(errors > 0, errors, np.nan))
    return 0.1 * np.exp(_column_means(logs))


def _column_means(table: Floats) -> Floats:
    """The mean of each column's numbers, or 0 if it has none."""
    means: Floats = np.nansum(table, axis=0) / np.maximum((~np.isnan(table)).sum(axis=0), 1)
    return means


def _varying(table: Floats) -> Ints:
    """The columns that vary by more than rounding, or the first if there are none."""
    varying = np.flatnonzero(table.max(axis=0) > table.min(axis=0) + 1e-9)
    return varying if len(varying) else np.zeros(1, dtype=np.intp)
