"""Points that cover the training rows without being any of them, and the distance to those."""

import numpy as np

from hedgerow.arrays import Floats, Ints, row_blocks, row_dots, take_rows
from hedgerow.shift.coordinates import MIN_ROWS
from hedgerow.shift.groups import group_sums

_ROWS_PER_CENTRE, _MAX_CENTRES = 12, 256
_LLOYD_ROUNDS = 2
_MIN_GROUPS = 3


def fit_centres(z: Floats, groups: Ints, rng: np.random.Generator) -> Floats:
    """K-means centres, (C, D), each the mean of several different rows from several groups."""
    z = np.nan_to_num(z)
    distinct = np.unique(z @ rng.random(z.shape[1]), return_index=True)[1]
    z, groups = z[distinct], np.unique(groups[distinct], return_inverse=True)[1]
    n_groups = groups.max() + 1
    count = np.clip(len(z) // _ROWS_PER_CENTRE, 1, _MAX_CENTRES)
    centres = z[rng.choice(len(z), count, replace=False)]
    for _ in range(_LLOYD_ROUNDS):
        centres = _means(z, _nearest(z, centres))

    members = _nearest(z, centres)
    sizes = np.bincount(members, minlength=len(centres))
    pairs = np.unique(members * n_groups + groups)
    spans = np.bincount(pairs // n_groups, minlength=len(centres))
    is_kept = (sizes >= MIN_ROWS) & (spans >= min(_MIN_GROUPS, n_groups // 4))
    is_kept[sizes.argmax()] = True
    # Rows only join the centres that are kept, so none of those shrinks.
    moved = ~is_kept[members]
    members[moved] = np.flatnonzero(is_kept)[_nearest(z[moved], centres[is_kept])]
    return _means(z, members)


def distances(z: Floats, centres: Floats) -> Floats:
    """Each row's distance to its nearest centre, (N,), over the coordinates that it has."""
    offsets = z - take_rows(np.asfortranarray(centres), _nearest(z, centres))
    squares: Floats = np.fmax(offsets**2, 0).sum(axis=1)
    return np.sqrt(squares)


def _nearest(z: Floats, centres: Floats) -> Ints:
    """Minimizes |c|^2 - 2 z.c over the coordinates that each row has, as one matrix product."""
    columns, weights = [z.T, np.ones(len(z))], [-2 * centres.T, row_dots(centres, centres)]
    if (missing := np.isnan(z.T)).any():
        gappy = missing.any(axis=1)
        columns = [np.where(missing, 0, z.T), columns[1], missing[gappy]]
        weights.append(-(centres.T[gappy] ** 2))
    rows, matrix, nearest = np.vstack(columns).T, np.vstack(weights), np.empty(len(z), np.intp)
    for block in row_blocks(len(z), len(centres)):
        nearest[block] = (rows[block] @ matrix).argmin(axis=1)
    return nearest


def _means(z: Floats, members: Ints) -> Floats:
    sizes = np.bincount(members)
    means: Floats = group_sums(z, members) / sizes[sizes > 0, None]
    return means
