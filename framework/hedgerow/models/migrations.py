"""Bringing a saved model up to the current format, one version at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hedgerow.models.encoding import encode_array

Saved = dict[str, Any]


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
MIGRATIONS: dict[int, Callable[[Saved], Saved]] = {1: _from_format_1}
