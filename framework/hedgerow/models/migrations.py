"""Bringing a saved model up to the current format, one version at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hedgerow.models.encoding import encode_array

Saved = dict[str, Any]

#: What the framework itself keeps in each kind of fitted plugin.
_FRAMEWORK_STATES = {
    "learner": ("summary_", "hedgerow.FitSummary"),
    "transform": ("inputs_", "hedgerow.Inputs"),
}


def _from_format_1(old: Saved) -> Saved:
    """Format 1 held an SVM's settings and hyperplanes where format 2 holds a learner."""
    fitted = {"n_classes_": len(old["classes"]), "summary_": {"status": old["status"]}}
    expansion = old["expansion"] and {
        "kernel": _plugin("kernel", old["expansion"]["kernel"]),
        "landmarks": _floats(old["expansion"]["landmarks"]),
        "coefficients": _floats(old["expansion"]["coefficients"]),
    }
    boundary = {
        "coef_": _floats(old["w"]),
        "intercept_": _floats(old["b"]),
        "expansion_": expansion,
    }
    svm = {"name": "svm", **old["recipe"], "solver": "auto"}
    learner = _plugin("learner", svm, fitted | boundary)
    if own := old["own_prepare"]:
        pipeline = {"name": "pipeline", "prepare": [step["spec"] for step in own], "learner": svm}
        parts = {"transforms_": [_transform(step) for step in own], "learner_": learner}
        learner = _plugin("learner", pipeline, fitted | parts)
    kept = {key: old[key] for key in ("classes", "inputs", "layout", "plugins")}
    return kept | {"prepare": [_transform(step) for step in old["prepare"]], "learner": learner}


def _from_format_2(old: Saved) -> Saved:
    """Format 3 writes every fitted dataclass as a `$state`. Format 2 had a way for each."""
    training = old.get("training", {})
    if novelty := training.get("novelty"):
        fields = novelty["summary"] | {"prepare": novelty["prepare"]}
        training = training | {"novelty": _state("hedgerow.Novelty", fields)}
    states = {
        "inputs": _state("hedgerow.Inputs", old["inputs"]),
        "training": _state("hedgerow.TrainingRecord", training),
    }
    return {key: _with_states(part) for key, part in (old | states).items()}


def _with_states(node: Any) -> Any:
    """The node, with the dataclasses inside its plugins in the form of format 3."""
    match node:
        case list():
            return [_with_states(item) for item in node]
        case {"$plugin": {"state": dict(state), "built_in": built_in} as plugin}:
            key, name = _FRAMEWORK_STATES[plugin["kind"]]
            own = {key: _state(name, state[key])} if key in state else {}
            inside = _with_states(_with_parts(state) if built_in else state)
            return {"$plugin": plugin | {"state": inside | own}}
        case dict():
            return {key: _with_states(item) for key, item in node.items()}
    return node


def _with_parts(node: Any) -> Any:
    """The parts of `auto`, `boosting` and `network` had a serialiser of their own."""
    match node:
        case list():
            return [_with_parts(item) for item in node]
        case {"part": "SmoothColumns", "fields": {"denoised": True}}:
            kept = {key: item for key, item in node["fields"].items() if key != "denoised"}
            return _state("hedgerow_plugins.SmoothColumns", kept)
        case {"part": name, "fields": fields}:
            return _state(f"hedgerow_plugins.{name}", _with_parts(fields))
        case dict() if "$plugin" not in node:
            return {key: _with_parts(item) for key, item in node.items()}
    return node


def _state(name: str, fields: Saved) -> Saved:
    return {"$state": {"name": name, "fields": fields}}


def _transform(step: Saved) -> Saved:
    state = {"inputs_": step["inputs"]}
    for name, entry in step["learned"].items():
        array = np.array(entry["values"], dtype=entry["dtype"]).reshape(entry["shape"])
        state[name] = encode_array(array) if array.ndim else array.item()
    return _plugin("transform", step["spec"], state)


def _plugin(kind: str, spec: Saved, state: Saved | None = None) -> Saved:
    params = {key: value for key, value in spec.items() if key != "name"}
    fields = {"kind": kind, "name": spec["name"], "built_in": None, "params": params}
    return {"$plugin": fields | {"state": state}}


def _floats(values: Any) -> Saved:
    return encode_array(np.array(values, dtype=np.float64))


#: For each released version, the function that gives the next.
MIGRATIONS: dict[int, Callable[[Saved], Saved]] = {1: _from_format_1, 2: _from_format_2}
