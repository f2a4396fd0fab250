"""The work that a config asks for: its data, its splits, and a task for each fit."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Ints
from hedgerow.config.loading import Case, Experiment, Variant
from hedgerow.data.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.experiment.splits import Fold, make_folds
from hedgerow.plugin.base import Plugin, plugins_in
from hedgerow.plugin.calls import load_dataset
from hedgerow.plugin.kinds import DataSource
from hedgerow.plugin.origins import code_digest

#: The libraries whose versions can change a result.
NUMERICAL_LIBRARIES = ("numpy", "scipy", "cvxpy", "clarabel", "scs", "scikit-learn")


@dataclass(frozen=True, eq=False)
class Examples:
    """A loaded data set, with its labels and groups as indices."""

    dataset: Dataset
    classes: NDArray[Any]
    labels: Ints
    groups: Ints
    digest: str

    @classmethod
    def of(cls, dataset: Dataset) -> "Examples":
        classes, labels = dataset.encoded()
        groups = np.arange(len(labels))
        if dataset.groups is not None:
            groups = np.unique(np.asarray(dataset.groups, dtype=str), return_inverse=True)[1]
        return cls(dataset, classes, labels, groups, dataset.digest())


@dataclass(frozen=True, eq=False)
class Setting:
    """One point of the top-level sweep. Its models all see these examples and folds."""

    variant: Variant
    examples: Examples
    folds: list[Fold]

    @cached_property
    def overlap(self) -> float:
        """The ratio of test to training examples, by which standard errors are corrected."""
        tested = float(np.mean([fold.is_test.mean() for fold in self.folds]))
        return tested / (1 - tested)


class Task(NamedTuple):
    """Indices of one unit of work.

    A `case` of None is the constant classifier. A `fold` of None is the refit on all the data.
    """

    setting: int
    case: int | None
    fold: int | None


@dataclass(frozen=True, eq=False)
class Plan:
    settings: list[Setting]

    def tasks(self) -> list[Task]:
        """Ordered by fold, so that neighbours share their prepared data."""
        return [
            Task(index, case, fold)
            for index, setting in enumerate(self.settings)
            for fold in [*range(len(setting.folds)), None]
            for case in [None, *range(len(setting.variant.cases))]
            if (case, fold) != (None, None)
        ]

    def count_fits(self) -> int:
        """All fits: on each fold, on all the data, and inside tuning."""
        return sum(
            (len(setting.folds) + 1) * _fits_per_fold(case)
            for setting in self.settings
            for case in setting.variant.cases
        )

    @cached_property
    def plugins(self) -> list[type[Any]]:
        """The class of every plugin that the plan uses."""
        return list(dict.fromkeys(map(type, self._instances())))

    def _instances(self) -> Iterator[Plugin]:
        variants = [setting.variant for setting in self.settings]
        models = [c.model for v in variants for case in v.cases for c in case.candidates]
        return plugins_in([[variant.config for variant in variants], models])

    def _file_digests(self) -> list[str]:
        """Of the files that plugins' parameters name. A source's are in the digest of its data."""
        params = [p.get_params() for p in self._instances() if not isinstance(p, DataSource)]
        files = sorted({path for path in _paths_in(params) if path.is_file()})
        return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]

    def keys(self) -> dict[Task, str]:
        """For each task, a digest of all that its result depends on, code included."""
        code = [code_digest(*self.plugins), *self._file_digests()]
        libraries = [version(library) for library in NUMERICAL_LIBRARIES]
        stems: dict[tuple[int, int | None], str] = {}
        for index, setting in enumerate(self.settings):
            config, dataset = setting.variant.config.spec(), setting.examples.dataset
            shared = [config[key] for key in ("seed", "prepare", "split", "measures")]
            layout = dataset.layout and dataset.layout.spec()
            stem = stems[index, None] = _digest(
                code, libraries, setting.examples.digest, shared, layout
            )
            for number, case in enumerate(setting.variant.cases):
                candidates = [(c.tuned, c.model.spec()) for c in case.candidates]
                stems[index, number] = _digest(stem, candidates, case.tuning.spec())
        return {task: f"{stems[task[:2]]}:{task.fold}" for task in self.tasks()}


def make_plan(experiment: Experiment) -> Plan:
    loaded: dict[str, Examples] = {}
    settings = []
    for variant in experiment.variants:
        config = variant.config
        key = _digest(config.data.spec(), config.seed)
        try:
            if key not in loaded:
                loaded[key] = Examples.of(load_dataset(config.data, config.seed))
        except InputError as error:
            raise experiment.document.locate(error.under("data")) from None
        examples = loaded[key]
        folds = make_folds(config.split, examples.labels, examples.groups, (config.seed, 1))
        if problem := _unusable(folds, examples):
            raise experiment.document.locate(InputError(problem, ("split",)))
        settings.append(Setting(variant, examples, folds))
    return Plan(settings)


def _unusable(folds: list[Fold], examples: Examples) -> str | None:
    unit = "examples" if examples.dataset.groups is None else "groups"
    for fold in folds:
        trained = np.bincount(examples.labels[fold.train], minlength=len(examples.classes))
        if not trained.all():
            return (
                f"The class {examples.classes.tolist()[trained.argmin()]!r} has too few {unit} to"
                " be in every training set. Add some, or leave the class out."
            )
        if not fold.is_test.any():
            count = examples.groups.max() + 1
            return f"With {count} {unit}, a split has nothing to test on. Use fewer folds."
    return None


def _fits_per_fold(case: Case) -> int:
    inner = case.tuning.folds * case.tuning.repeats
    return 1 + (len(case.candidates) * inner if len(case.candidates) > 1 else 0)


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:32]
