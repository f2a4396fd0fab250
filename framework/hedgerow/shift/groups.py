"""What rows that come in groups are worth, beside independent ones."""

import numpy as np

from hedgerow.arrays import Floats, Ints, ratio


def group_sums(columns: Floats, groups: Ints) -> Floats:
    """The sums of each group's rows, (G, D), in the order of the groups that occur."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=groups.min() - 1))
    return np.add.reduceat(columns[order], starts)


def design_effects(columns: Floats, groups: Ints) -> Floats:
    """How many times larger the variance of each column's mean is than with independent rows."""
    n_groups = len(np.unique(groups))
    if n_groups in (1, len(groups)):
        return np.ones(columns.shape[1])
    centred = columns - columns.mean(axis=0)
    effects = ratio((group_sums(centred, groups) ** 2).sum(axis=0), (centred**2).sum(axis=0))
    # A variance from few groups is itself in doubt, as Student's t allows for.
    return np.maximum(effects * n_groups / max(n_groups - 3, 1), 1)


def effective_rows(rows: float, training_rows: float, effects: Floats) -> Floats:
    """What a new table's rows are worth, if they are grouped as the training rows were."""
    return rows / (1 + (effects - 1) * min(1, rows / training_rows))
