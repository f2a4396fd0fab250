"""A model's twin: the same learner, kernel, tuning and splits, on the values alone."""

import copy
from dataclasses import replace

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.config.loading import Candidate, Search
from hedgerow.config.models import ModelConfig
from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.experiment.prepared import PreparedSplit
from hedgerow.experiment.study import Study
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.transform import Transform, fit_transform_step
from hedgerow.interfaces.wrapper import Wrapper
from hedgerow.models.pipeline import PipelineLearner, behind
from hedgerow.plugin.base import plugins_in
from hedgerow.plugin.declared import param
from hedgerow.plugin.validation import build


def has_uncertainty(study: Study) -> bool:
    """Whether there is more to the study's data than its values."""
    data, target = study.dataset.data, study.target
    if data.knowledge or data.n_limits or data.extras or target.without_errors() is not target:
        return True
    rows = np.arange(len(data))
    return bool(PreparedSplit(study, rows, rows).training.prepared.knowledge)


def uses_uncertainty(study: Study, search: Search) -> bool:
    """Whether the model reads it, or a top-level transform does so for it."""
    own = any(candidate.model.whole.uses_uncertainty for candidate in search.candidates)
    return own or any(step.estimates for step in study.config.prepare)


def is_twin(study: Study, search: Search, of: Search) -> bool:
    """Whether one of the config's searches is already the twin of another."""
    own, wanted = ([learner.spec() for _, learner in _learners(one)] for one in (search, of))
    same_tuning = len(wanted) == 1 or search.tuning.spec() == of.tuning.spec()
    return not uses_uncertainty(study, search) and same_tuning and own == wanted


def twin_study(study: Study, search: Search) -> Study:
    """The study with just the twin of the search in it.

    Top-level transforms move inside the twin from the first that `estimates`, so that they too see
    the values alone.
    """
    steps = study.config.prepare
    first = next((index for index, step in enumerate(steps) if step.estimates), len(steps))
    config, candidates = copy.copy(study.config), []
    config.prepare, own = steps[:first], steps[first:]
    for candidate, learner in _learners(search):
        inside = PipelineLearner(prepare=own, learner=_ValuesOnly(learner=learner))
        twin = _ValuesOnly(learner=inside if own else learner, same_sets=not own)
        candidates.append(Candidate(candidate.tuned, build(ModelConfig, {"learner": twin})))
    twins = [replace(search, candidates=candidates, role="twin")]
    return replace(study, config=config, searches=twins)


def _learners(search: Search) -> list[tuple[Candidate, Learner]]:
    """The candidates that still differ without the uncertainty, each with its twin's learner."""
    distinct: dict[str, tuple[Candidate, Learner]] = {}
    for candidate in search.candidates:
        learner = candidate.model.whole.without_uncertainty()
        distinct.setdefault(repr(learner.spec()), (candidate, learner))
    return list(distinct.values())


class _DropErrors(Transform):
    """Keeps the values alone. What a later plugin `needs` is there, with a width of 0."""

    name = "drop_errors"

    keep: list[str] = param("What the data must still have.", default=[])

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        pass

    def apply(self, data: UncertainData) -> UncertainData:
        names, extras = data.feature_names, data.extras
        if "replicates" in self.keep:
            twice = np.stack([data.mean, data.mean], axis=1)
            return UncertainData.from_replicates(twice, feature_names=names, extras=extras)
        std, bounds = 0.0 if "spread" in self.keep else None, None
        if "bounds" in self.keep:
            bounds = data.mean
        return UncertainData(
            data.mean, std=std, lower=bounds, upper=bounds, feature_names=names, extras=extras
        )

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        return directions


class _ValuesOnly(Wrapper):
    """A learner that never sees the errors, yet is measured over the data's real sets."""

    name = "values_only"
    uses_limits = True
    uses_uncertainty = False

    learner: Learner = param("The learner that gets the values.")
    same_sets: bool = param("Whether its sets are those of the other models.", default=True)

    @property
    def inner(self) -> Learner:
        return self.learner

    @property
    def inner_(self) -> Learner:
        return self.learner_

    def check(self, data: UncertainData, target: Target) -> None:
        """The learner inside is checked when it is fitted, on the values that it then gets."""

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        needs = {need for plugin in plugins_in(self.learner) for need in plugin.needs}
        self.drop_ = fit_transform_step(_DropErrors(keep=sorted(needs)), data, None)
        self.learner_ = self.learner.fitted(self.drop_.apply(data), target.without_errors(), seed)
        self.summary_ = self.learner_.summary_

    def predict(self, data: UncertainData) -> Predictions:
        # It never saw the target's errors, so its intervals already include them.
        given = self.learner_.predictions(self.drop_.apply(data)).replace(of_true_target=False)
        if not self.same_sets:
            return given.replace(boundary=None, guarantee=None)
        return behind(given, [self.drop_], data)
