"""Permutation importance: how much worse a measure gets when one feature is shuffled."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hedgerow.arrays import Ints
from hedgerow.data.shuffling import shuffled
from hedgerow.data.splitting import holdout
from hedgerow.data.uncertain import UncertainData
from hedgerow.experiment.predicted import Predicted
from hedgerow.experiment.prepared import PreparedSplit
from hedgerow.experiment.statistics import Estimate
from hedgerow.models.model import Model

#: It is measured on the first so many splits, and for at most so many features.
MAX_SPLITS, MAX_FEATURES = 5, 500
#: Each feature is shuffled among about so many rows. Fewer are shuffled several times.
_LEAST_ROWS, _MOST_ROWS = 200, 2000
_BLOCKS = 10


@dataclass(frozen=True)
class Importance:
    """Each feature's importance, greatest first, in the unit of the labelled `measure`."""

    measure: str
    features: dict[str, Estimate]

    @classmethod
    def of(cls, splits: Sequence[dict[str, Any]], overlap: float) -> Self | None:
        """From what `measure_importance` gave. A feature is 0 in a split that lacks it."""
        labels = Counter(split["measure"] for split in splits if split)
        if not labels:
            return None
        [(label, _)] = labels.most_common(1)
        found = [split["features"] for split in splits if split.get("measure") == label]
        features = {
            name: Estimate.of_splits([split.get(name, [0.0]) for split in found], overlap)
            for name in dict.fromkeys(name for split in found for name in split)
        }
        return cls(label, dict(sorted(features.items(), key=lambda item: -item[1].mean)))


def rows_predicted(split: PreparedSplit) -> int:
    """How many predictions `measure_importance` makes, roughly."""
    return (split.test_prepared.shape[1] + 1) * _sample_size(split)


def measure_importance(
    model: Model, split: PreparedSplit, labels: Sequence[str], jackknife: bool
) -> dict[str, Any]:
    """As plain data: the measure's label, and for each feature its importance and any jackknife.

    It takes the first of `labels`. It is empty without one, or if there are too many features or
    too few examples to shuffle.
    """
    if not labels or split.test_prepared.shape[1] > MAX_FEATURES or len(split.test_rows) < 2:
        return {}
    rng = np.random.default_rng([split.study.config.seed, 3])
    rows, donors = _sample(split, rng)
    data, target = split.test_prepared[rows], split.test_target[rows]
    measure = split.study.measures[labels[0]]

    def losses(seen: UncertainData) -> Any:
        predicted = Predicted.of(model, split.test_data[rows], seen, target)
        left_out = predicted.jackknife([measure], _BLOCKS)[0] if jackknife else []
        return np.array([measure.as_loss(v) for v in [predicted.measure(measure), *left_out]])

    before = losses(data)
    features = {
        name: (losses(shuffled(data, feature, donors)) - before).tolist()
        for feature, name in enumerate(split.feature_names)
    }
    return {} if math.isnan(before[0]) else {"measure": labels[0], "features": features}


def _sample_size(split: PreparedSplit) -> int:
    """So that all features together take about twice as many predictions as the fit had rows."""
    share = 2 * len(split.train_rows) // split.test_prepared.shape[1]
    return min(max(share, _LEAST_ROWS), _MOST_ROWS, max(len(split.test_rows), _LEAST_ROWS))


def _sample(split: PreparedSplit, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Rows of the test side, and for each the position among them of its donor."""
    size, strata = _sample_size(split), split.test_target.strata
    rows = np.arange(len(strata))
    if size < len(rows):
        rows = rows[holdout(strata, rows, size / len(rows), split.study.config.seed)]
    count, repeats = len(rows), max(1, size // len(rows))
    # A step of 1 or more around a shuffled circle makes no row its own donor.
    circle = rng.permutation(count)
    steps = 1 + np.arange(repeats)[:, None] % (count - 1)
    return np.tile(rows, repeats), circle[(np.argsort(circle) + steps) % count].ravel()
