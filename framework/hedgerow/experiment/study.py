"""`Study`: one point of the top-level sweep, with its data and its splits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.config.grids import Point
from hedgerow.config.loading import Candidate, Search, SweepPoint
from hedgerow.config.models import ModelConfig
from hedgerow.config.schema import Config
from hedgerow.config.splits import Split
from hedgerow.data.dataset import Dataset
from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, under
from hedgerow.experiment.splits import Fold, as_tested, imbalance, outer_folds
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.measure import Measure
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.validation import build

_FEW_SPLITS = 3


@dataclass(frozen=True, eq=False)
class Study:
    """Models that all see the same examples and folds, so that their results can be paired.

    Attributes
    ----------
    swept : the values of the top-level sweep.
    searches : the constant model, and then the config's.
    digest : of the data.
    notes : what the user should know about the data and the splits.
    test_data : every example as it is when tested. It is the data set's, unless that is degraded.
    """

    swept: Point
    config: Config
    searches: list[Search]
    dataset: Dataset
    target: Target
    digest: str
    folds: list[Fold]
    notes: list[str]
    test_data: UncertainData

    @classmethod
    def of(cls, point: SweepPoint, dataset: Dataset, target: Target, digest: str) -> Self:
        config = point.config
        with under("split"):
            folds = outer_folds(config.split, dataset, target, config.seed)
            unit = "examples" if dataset.groups is None else "groups"
            _require_usable(config.split, folds, target, unit)
            test_data = as_tested(config.split, dataset.data, config.seed)
        notes = [*dataset.notes, *filter(None, [imbalance(config.split, folds, target)])]
        searches = [_constant(config), *point.searches]
        return cls(point.swept, config, searches, dataset, target, digest, folds, notes, test_data)

    def describe(self) -> str:
        count, features = self.dataset.data.shape
        kinds = ", ".join(sorted(self.dataset.data.knowledge)).replace("spread", "error bars")
        known = " and ".join(kinds.rsplit(", ", 1))
        size = f"{count:,} examples of {features:,} feature{'s' * (features > 1)}"
        return f"{size}, with {known or 'no uncertainty'}: {self.target.describe()}."

    @property
    def models(self) -> list[Search]:
        """The searches that the config asks for."""
        return [search for search in self.searches if search.role == "model"]

    @property
    def final_rows(self) -> Ints:
        """What a saved model is fitted on: every example, but for those given only to test on."""
        is_given = self.config.split.name == "given"
        return self.folds[0].train if is_given else np.arange(len(self.target))

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """The config's measures, by label."""
        return self.config.labelled_measures

    @property
    def test_measures(self) -> list[str]:
        """The labels of those that are taken on the test side, and so are evidence."""
        return [label for label, measure in self.measures.items() if measure.data == "test"]

    @property
    def ranking_measures(self) -> list[str]:
        """The labels of the test measures by which one model can be better than another."""
        return [label for label in self.test_measures if self.measures[label].ranks]

    @cached_property
    def noisiness(self) -> Floats:
        """Of each example, as it is when tested."""
        return self.test_data.noise.levels()

    @property
    def has_few_splits(self) -> bool:
        """Whether the splits alone say too little of chance, so that the rows must be asked."""
        return len(self.folds) <= _FEW_SPLITS

    @cached_property
    def n_tested(self) -> int:
        """How many examples at least one split tests."""
        return int(np.any([fold.is_test for fold in self.folds], axis=0).sum())

    @property
    def target_name(self) -> str:
        """The column of a number that is to be predicted, as far as the source names one."""
        column = self.config.data.get_params().get("target")
        return column if isinstance(column, str) else "target"

    @cached_property
    def overlap(self) -> float:
        """The ratio of test to training examples, by which standard errors are corrected."""
        tested = float(np.mean([fold.is_test.mean() for fold in self.folds]))
        return tested / (1 - tested)


def _constant(config: Config) -> Search:
    built_in = (e.plugin for e in default_registry().entries(Learner.kind) if e.origin.built_in)
    learner = next(cls for cls in built_in if getattr(cls, "role", None) == "constant")
    model = build(ModelConfig, {"learner": learner()})
    return Search("(constant)", {}, [Candidate({}, model)], config.tuning, role="constant")


def _require_usable(split: Split, folds: list[Fold], target: Target, unit: str) -> None:
    for fold in folds:
        if lacking := target[fold.train].lacking():
            where = "to be in every training set" if split.is_random else "outside the test set"
            raise InputError(f"{lacking} has too few {unit} {where}. Add some, or leave it out.")
        if not fold.is_test.any():
            count = target.groups.max() + 1
            cure = "Use fewer folds" if split.is_random else "Mark some test examples"
            raise InputError(f"With {count} {unit}, a split has nothing to test on. {cure}.")
