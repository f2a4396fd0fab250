"""The keys of a model in a config. Those of its learner may stand beside its own."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from typing import Any, Self

from hedgerow.errors import InputError, suggest, under
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.transform import Transform
from hedgerow.models.calibration import CalibratedLearner
from hedgerow.models.pipeline import PipelineLearner
from hedgerow.plugin.declared import Declared, default_of, param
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

    learner: Learner = param(
        "What fits the model. Default: the learner that the model is named after, or else `svm`.",
        default=SVM.name,
    )
    prepare: list[Transform] = param("Its own transforms, after the top-level ones.", default=[])
    calibrate: bool = param(
        "Fit probabilities, or a number's intervals, on examples held out of each training set.",
        default=False,
    )
    sweep: Grid = param("Values to try, each reported in a row of its own.", default=None)
    tune: Grid = param("Values to choose among, inside each training set.", default=None)
    tuning: Tuning | None = param("Replaces the top-level `tuning`.", default=None)

    @classmethod
    def of(cls, given: Mapping[str, Any], context: Context, name: str) -> Self:
        """Build a model from its mapping in a config, and the name that it has there."""
        own = [field.name for field in fields(cls)]
        beside = {key: value for key, value in given.items() if key not in own}
        with under("learner"):
            chosen, inside = split_name(given.get("learner", default_learner(name)), Learner.noun)
            learner = default_registry().find(Learner.kind, chosen)
            # Only a parameter that shares its name with one of the model's keys stands inside.
            if misplaced := [key for key in inside if key not in own]:
                message = f"Write `learner: {chosen}`, and put this beside it."
                raise InputError(message, (misplaced[0],))
        known = [*(field.name for field in fields(learner)), *own]
        if unknown := [key for key in beside if key not in known]:
            cure = suggest(unknown[0], known)
            if "learner" not in given and chosen != SVM.name:
                cure += f" For an SVM that is named '{name}', add `learner: svm`."
            raise InputError(f"Unknown key for '{chosen}'. {cure}", (unknown[0],))
        model = build(cls, {key: given[key] for key in own[1:] if key in given}, context)
        model.learner = build(Learner, {"name": chosen, **inside, **beside}, context)
        return model

    @cached_property
    def whole(self) -> Learner:
        """The learner, with all that the model puts around it."""
        learner = self.learner
        if self.prepare:
            learner = PipelineLearner(prepare=self.prepare, learner=learner)
        return CalibratedLearner(base=learner) if self.calibrate else learner

    def spec(self) -> dict[str, Any]:
        """The keys as a config gives them, with the learner's parameters beside the others."""
        own = super().spec()
        inside = own.pop("learner")
        beside = {key: inside.pop(key) for key in [*inside] if key not in ("name", "learner", *own)}
        return {"learner": inside if len(inside) > 1 else inside["name"], **beside, **own}


def default_learner(name: str) -> str:
    """The learner of a model that names none: the one that the model is named after, or `svm`.

    A learner that only wraps another is passed over, so `calibrated` is free to name an SVM.
    """
    for entry in default_registry().entries(Learner.kind):
        wraps = any(f.type is Learner and default_of(f) is ... for f in fields(entry.plugin))
        if entry.plugin.name == name.casefold() and not wraps:
            return entry.plugin.name
    return SVM.name
