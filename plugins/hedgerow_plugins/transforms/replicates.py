"""Replicates after a transform that maps them one by one."""

import warnings
from collections.abc import Iterable

import numpy as np

from hedgerow import DataWarning, Floats, UncertainData


def with_replicates(
    data: UncertainData, values: Floats, names: Iterable[str] | None
) -> UncertainData:
    """The examples, with these `values` in place of all their replicates' own."""
    assert data.replicates
    stacks = np.split(values, data.replicates.starts[1:])
    # Whoever made the data was already told of examples with a single replicate.
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        return UncertainData.from_replicates(stacks, feature_names=names, extras=data.extras)
