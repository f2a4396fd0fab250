"""`Units`: how the features after some transforms relate to the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Units:
    """Feature j is `(x + shift[j]) * scale[j]`, where x is what the user knows as `names[j]`.

    Parameters
    ----------
    names : d names.
    shift, scale : (d,).
    """

    names: Sequence[str]
    shift: Floats
    scale: Floats

    @classmethod
    def of(cls, names: Sequence[str]) -> Self:
        """Describe features that are as the user knows them.

        Parameters
        ----------
        names : d names.

        Returns
        -------
        Their units.
        """
        return cls(names, np.zeros(len(names)), np.ones(len(names)))

    def map_features(
        self, *, keep: Ints | None = None, shift: Floats | float = 0.0, scale: Floats | float = 1.0
    ) -> Self:
        """Follow `UncertainData.map_features`.

        Parameters
        ----------
        keep, shift, scale : as given to that method.

        Returns
        -------
        The units of the mapped features.
        """
        kept = np.arange(len(self.names)) if keep is None else keep
        names, before = [self.names[j] for j in kept], self.scale[kept]
        return type(self)(names, self.shift[kept] + shift / before, before * scale)
