"""The work that a config asks for: its studies, and a trial for each fit."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from hedgerow.config.loading import Experiment, Search
from hedgerow.data.dataset import Dataset
from hedgerow.data.target import Target
from hedgerow.errors import InputError, under
from hedgerow.experiment.splits import load_for
from hedgerow.experiment.study import Study
from hedgerow.interfaces.source import DataSource
from hedgerow.plugin.base import Plugin, plugins_in
from hedgerow.plugin.origins import code_digest

#: The libraries whose versions can change a result.
NUMERICAL_LIBRARIES = ("numpy", "scipy", "cvxpy", "clarabel", "scs", "scikit-learn")


class Trial(NamedTuple):
    """The indices of one unit of work. A `fold` of None is the refit that is saved."""

    study: int
    search: int
    fold: int | None


@dataclass(frozen=True, eq=False)
class Plan:
    """`warnings` are those that reading and checking the config and its data gave."""

    studies: list[Study]
    warnings: Sequence[str] = ()

    def trials(self) -> list[Trial]:
        """Ordered by fold, so that neighbours share their prepared data."""
        return [
            Trial(index, number, fold)
            for index, study in enumerate(self.studies)
            for fold in [*range(len(study.folds)), None]
            for number, search in enumerate(study.searches)
            if fold is not None or search.role == "model"
        ]

    def search_of(self, trial: Trial) -> Search:
        return self.studies[trial.study].searches[trial.search]

    def count_fits(self) -> int:
        """All fits of the config's models: on each fold, for saving, and inside tuning."""
        return sum(
            (len(study.folds) + 1) * _fits_per_fold(search)
            for study in self.studies
            for search in study.models
        )

    @cached_property
    def plugins(self) -> list[type[Any]]:
        """The class of every plugin that the plan uses."""
        return list(dict.fromkeys(map(type, self._instances())))

    def _instances(self) -> Iterator[Plugin]:
        searches = [search for study in self.studies for search in study.searches]
        learners = [candidate.model.whole for search in searches for candidate in search.candidates]
        return plugins_in([[study.config for study in self.studies], learners])

    def _file_digests(self) -> list[str]:
        """Of the files that plugins' parameters name. A source's are in the digest of its data."""
        params = [p.get_params() for p in self._instances() if not isinstance(p, DataSource)]
        files = sorted({path for path in _paths_in(params) if path.is_file()})
        return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]

    def keys(self) -> dict[Trial, str]:
        """For each trial, a digest of all that its result depends on, code included."""
        code = [code_digest(*self.plugins), *self._file_digests()]
        libraries = [version(library) for library in NUMERICAL_LIBRARIES]
        stems: dict[tuple[int, int], str] = {}
        for index, study in enumerate(self.studies):
            config, layout = study.config.spec(), study.dataset.layout
            shared = [config[key] for key in ("seed", "prepare", "split", "measures")]
            stem = _digest(code, libraries, study.digest, shared, layout and layout.spec())
            for number, search in enumerate(study.searches):
                candidates = [(c.tuned, c.model.spec()) for c in search.candidates]
                stems[index, number] = _digest(stem, search.role, candidates, search.tuning.spec())
        return {trial: f"{stems[trial[:2]]}:{trial.fold}" for trial in self.trials()}


def make_plan(experiment: Experiment) -> Plan:
    loaded: dict[str, tuple[Dataset, Target, str]] = {}
    studies = []
    try:
        for point in experiment.points:
            source, split, seed = point.config.data, point.config.split, point.config.seed
            key = _digest(source.spec(), seed, split.path, split.column, split.test)
            if key not in loaded:
                dataset = load_for(split, source, seed)
                with under("data"):
                    loaded[key] = dataset, dataset.as_target(), dataset.digest()
            studies.append(Study.of(point, *loaded[key]))
    except InputError as error:
        raise experiment.document.locate(error) from None
    return Plan(studies)


def _fits_per_fold(search: Search) -> int:
    count = len(search.candidates)
    return 1 + (count * search.tuning.folds * search.tuning.repeats if count > 1 else 0)


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:32]
