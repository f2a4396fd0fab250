"""Data sources."""

from abc import abstractmethod
from dataclasses import replace
from pathlib import Path

import numpy as np

from hedgerow.data.dataset import Dataset
from hedgerow.data.target import TargetKind
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.checks import fault


class DataSource(Plugin):
    """A plugin that loads or generates the examples of an experiment."""

    kind = "source"
    noun = "data source"

    @property
    def target_kind(self) -> TargetKind:
        """What its examples have, "classes" (the default) or "numbers", for default measures."""
        return "classes"

    @abstractmethod
    def load(self, rng: np.random.Generator) -> Dataset:
        """Load the examples.

        Parameters
        ----------
        rng : the only source of randomness to use. The config's seed fixes it.

        Returns
        -------
        The examples, with their labels or numbers.
        """

    def load_given(
        self, rng: np.random.Generator, path: Path | None, column: str | None, test: list[str]
    ) -> Dataset:
        """Load training and test examples together, for the split `given`. Default: refuse.

        Parameters
        ----------
        rng : as for `load`.
        path : a file of test examples, or None.
        column, test : in place of `path`, the column and its values that mark the test examples.

        Returns
        -------
        All the examples, with `is_test` set.
        """
        raise InputError(
            f"The data source '{self.name}' cannot read test examples from a file or a column. Use"
            " the source `table`, or another split."
        )


def load_dataset(source: DataSource, seed: int) -> Dataset:
    """The source's examples, indexed by their ids, by which a learner's notes can name them."""
    dataset = checked_dataset(source, source.load(np.random.default_rng(seed)))
    data = dataset.data
    index = np.arange(len(data)) if dataset.ids is None else np.asarray(dataset.ids)
    return replace(dataset, data=data._with(index=index, layout=data.layout))


def checked_dataset(source: DataSource, dataset: Dataset) -> Dataset:
    if not isinstance(dataset, Dataset) or not isinstance(dataset.data, UncertainData):
        raise fault(source, "must return a Dataset whose `data` is UncertainData")
    shape = (len(dataset.data),)
    for name, values in dataset.per_example().items():
        if np.shape(values) != shape:
            raise fault(source, f"returned {name} of shape {np.shape(values)}, not {shape}")
    return dataset
