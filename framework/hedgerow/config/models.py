"""The keys of a model in a config. Those of its learner may stand beside its own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from functools import cached_property
from typing import Any, Self

from hedgerow.errors import InputError, suggest, under
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.transform import Transform
from hedgerow.models.calibration import CalibratedLearner
from hedgerow.models.pipeline import PipelineLearner
from hedgerow.plugin.declared import Declared, param
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.validation import Context, build, split_name
from hedgerow.svm.learner import SVM

Grid = dict[str, Any] | list[dict[str, Any]] | None


class Tuning(Declared):
    """The cross-validation inside each training set, by which `tune` chooses."""

    measure: str | None = param("The label of the measure. Default: the first.", default=None)
    folds: int = param("The inner folds.", default=3, ge=2, le=100_000)
    repeats: int = param("How many times, each shuffled anew.", default=1, ge=1, le=1000)


class ModelConfig(Declared):
    """One model to compare. Its learner's parameters may be given beside these keys."""

    learner: Learner = param("What fits the model.", default=SVM.name)
    prepare: list[Transform] = param("Its own transforms, after the top-level ones.", default=[])
    calibrate: bool = param(
        "Fit probabilities, or a number's intervals, on examples held out of each training set.",
        default=False,
    )
    sweep: Grid = param("Values to try, each reported in a row of its own.", default=None)
    tune: Grid = param("Values to choose among, inside each training set.", default=None)
    tuning: Tuning | None = param("Replaces the top-level `tuning`.", default=None)

    #: The learner's parameters that stand beside `learner`. None: it is named alone, so all do.
    _beside = None

    @classmethod
    def of(cls, given: Mapping[str, Any], context: Context) -> Self:
        """Build a model from its mapping in a config."""
        own = [field.name for field in fields(cls)]
        beside = {key: value for key, value in given.items() if key not in own}
        with under("learner"):
            name, inside = split_name(given.get("learner", SVM.name), Learner.noun)
            learner = default_registry().find(Learner.kind, name)
        known = [*(field.name for field in fields(learner)), *own]
        for key in beside:
            if key not in known:
                owner = f" for '{name}'" if "learner" in given else ""
                raise InputError(f"Unknown key{owner}. {suggest(key, known)}", (key,))
            if key in inside:
                raise InputError("This is also given under `learner`. Keep one.", (key,))

        model = build(cls, {key: given[key] for key in own[1:] if key in given}, context)
        vars(model)["_beside"] = set(beside) if isinstance(given.get("learner"), Mapping) else None
        with model.locating():
            model.learner = build(Learner, {"name": name, **inside, **beside}, context)
        return model

    @cached_property
    def whole(self) -> Learner:
        """The learner, with all that the model puts around it."""
        learner = self.learner
        if self.prepare:
            learner = PipelineLearner(prepare=self.prepare, learner=learner)
        return CalibratedLearner(base=learner) if self.calibrate else learner

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Place a mistake in one of the learner's parameters where the config has that."""
        try:
            yield
        except InputError as error:
            key = error.path[0] if error.path else None
            raise (error if self._is_beside(key) else error.under("learner")) from None

    def spec(self) -> dict[str, Any]:
        """The keys, with each of the learner's parameters in the place that the config uses."""
        own = super().spec()
        inside = own.pop("learner")
        movable = [key for key in inside if key not in ("name", "learner", *own)]
        beside = {key: inside.pop(key) for key in movable if self._is_beside(key)}
        return {"learner": inside if len(inside) > 1 else inside["name"], **beside, **own}

    def _is_beside(self, key: object) -> bool:
        return self._beside is None or key in self._beside
