"""Counting a learner's votes over noisy copies of each example, in batches of bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from hedgerow import (
    FactorSpread,
    Floats,
    Ints,
    Learner,
    UncertainData,
    progress,
)
from hedgerow_plugins.learners.certified_noise import noisy_copies

# A batch that stays in the cache is made three times as fast as a larger one.
_CELLS_PER_BATCH = 1 << 17
_MIN_ROWS_PER_BATCH = 64


@dataclass(frozen=True)
class Draws:
    """Normal draws of standard deviation `scale`: the same for every example, if `shared`.

    If `mirrored`, each of the `count` draws comes with its opposite, and one more is zero. Their
    vote is far steadier, and exact for a straight boundary, but they are not independent.
    """

    seed: tuple[int, int]
    count: int
    scale: float
    mirrored: bool = True
    shared: bool = True

    def __len__(self) -> int:
        return 2 * self.count + 1 if self.mirrored else self.count

    def chunks(self, data: UncertainData, size: int) -> Iterator[Floats]:
        """All the draws, as arrays of shape (N or 1, about `size` at most, d)."""
        own = (np.random.PCG64([*self.seed, key]) for key in _keys(data))
        # NumPy keeps this generator's numbers the same in every version, as a saved model needs.
        generators = [np.random.RandomState(seed) for seed in ([self.seed] if self.shared else own)]
        step = max(1, size // 2) if self.mirrored else size
        for start in range(0, self.count, step):
            shape = min(step, self.count - start), data.shape[1]
            chunk = self.scale * np.array([each.standard_normal(shape) for each in generators])
            zeros = 0 * chunk[:, : int(start == 0)]
            yield np.hstack([zeros, chunk, -chunk]) if self.mirrored else chunk


def _keys(data: UncertainData) -> Iterator[int]:
    """A number for each example, from its values alone, which their last digits do not change."""
    cells = np.round(data.mean / np.where(data.std > 0, data.std, 1.0), 6)
    for row in np.nan_to_num(cells) + 0.0:  # The sum turns -0.0 into 0.0.
        yield int.from_bytes(blake2b(row.astype("<f8").tobytes(), digest_size=8).digest())


def count_votes(base: Learner, data: UncertainData, draws: Draws, description: str) -> Ints:
    """How many of the draws give each example each label, (N, K)."""
    (count, d), n_classes = data.shape, base.n_classes_ or 0
    rank = data.spread.factors.shape[1] if isinstance(data.spread, FactorSpread) else 0
    batch = max(_MIN_ROWS_PER_BATCH, _CELLS_PER_BATCH // (d * (1 + rank) + n_classes))
    step = max(1, batch // len(draws))
    votes = np.zeros((count, n_classes), dtype=np.intp)
    for start in progress(range(0, count, step), description):
        examples = data[start : start + step]
        for normals in draws.chunks(examples, batch):
            labels = base.predictions(noisy_copies(examples, normals)).labels
            chosen = labels.reshape(len(examples), -1, 1) == np.arange(n_classes)
            votes[start : start + step] += chosen.sum(axis=1)
    return votes
