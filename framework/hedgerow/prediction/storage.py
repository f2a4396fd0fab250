"""The file format of saved models: JSON that holds only names and numbers."""

import hashlib
import json
import warnings
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from hedgerow.data.inputs import Inputs
from hedgerow.errors import CollapsedModelWarning, InputError
from hedgerow.plugin.base import Plugin, fault, plugins_in
from hedgerow.plugin.declared import plain
from hedgerow.plugin.kinds import Kernel, Transform
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.validation import build
from hedgerow.prediction.boundary import Boundary, Expansion
from hedgerow.prediction.predictor import Predictor
from hedgerow.training.recipe import Recipe

FORMAT = "hedgerow-model"
FORMAT_VERSION = 1
MAX_BYTES = 1 << 30


def dump_predictor(predictor: Predictor) -> str:
    boundary, expansion = predictor.boundary, predictor.boundary.expansion
    recipe = predictor.recipe.spec()
    if isinstance(weights := recipe["class_weight"], dict):
        recipe["class_weight"] = {str(label): weight for label, weight in weights.items()}
    model = {
        "classes": _labels(predictor),
        "status": predictor.status,
        "inputs": predictor.inputs.spec(),
        "layout": predictor.layout and predictor.layout.spec(),
        "recipe": recipe,
        "plugins": [
            {"kind": p.kind, "name": p.name, "origin": str(default_registry().origin(type(p)))}
            for p in plugins_to_predict(predictor)
        ],
        "prepare": [dump_transform(step) for step in predictor.prepare],
        "own_prepare": [dump_transform(step) for step in boundary.transforms],
        "expansion": expansion and plain(vars(expansion)),
        "w": boundary.w.tolist(),
        "b": boundary.b.tolist(),
    }
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "hedgerow": version("hedgerow")}
    return json.dumps({**header, "sha256": _checksum(model), "model": model}) + "\n"


def restore_predictor(text: str | bytes) -> Predictor:
    return _predictor(_opened(json.loads(text)))


def load_predictor(path: Path) -> Predictor:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"It is larger than the limit of {MAX_BYTES >> 20} MiB.")
        predictor = restore_predictor(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"Cannot load the model {path}. {error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(
            f"Cannot load the model {path}. It is damaged ({error}). Copy or save it again."
        ) from None
    if predictor.status == "collapsed":
        message = f"The model {path} collapsed in training, so its labels may ignore the data."
        warnings.warn(f"{message} Choose another.", CollapsedModelWarning, stacklevel=3)
    return predictor


def plugins_to_predict(predictor: Predictor) -> Iterator[Plugin]:
    """The plugins that a saved model needs: all that made it, but for the solver."""
    recipe = predictor.recipe.get_params() | {"solver": None}
    return plugins_in([predictor.prepare, predictor.boundary.transforms, recipe])


def _opened(document: Any) -> dict[str, Any]:
    """The model inside a file's envelope, if this version of Hedgerow can vouch for it."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("It is not a Hedgerow model. Pass a file from a run's `models` folder.")
    if document["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"It has format version {document['format_version']}, from a newer Hedgerow; this one"
            f" reads up to {FORMAT_VERSION}. Upgrade Hedgerow."
        )
    model: dict[str, Any] = document["model"]
    if _checksum(model) != document["sha256"]:
        raise ValueError("its checksum does not match")
    loaded = {(entry.plugin.kind, entry.plugin.name) for entry in default_registry().entries()}
    absent = dict.fromkeys(
        f"the {plugin['kind']} plugin '{plugin['name']}' from {plugin['origin']}"
        for plugin in model["plugins"]
        if (plugin["kind"], plugin["name"]) not in loaded
    )
    if absent:
        raise InputError(
            f"It needs {' and '.join(absent)}, not loaded here. Install or register each, or pass"
            " its file with `--plugin`."
        )
    return model


def _predictor(model: dict[str, Any]) -> Predictor:
    from hedgerow.tables import Layout

    expansion = model["expansion"] and Expansion(
        build(Kernel, model["expansion"]["kernel"]),
        np.array(model["expansion"]["landmarks"], dtype=np.float64),
        np.array(model["expansion"]["coefficients"], dtype=np.float64),
    )
    boundary = Boundary(
        np.array(model["w"], dtype=np.float64),
        np.array(model["b"], dtype=np.float64),
        expansion,
        [_load_transform(step) for step in model["own_prepare"]],
    )
    return Predictor(
        inputs=Inputs(**model["inputs"]),
        layout=model["layout"] and build(Layout, model["layout"]),
        prepare=[_load_transform(step) for step in model["prepare"]],
        boundary=boundary,
        recipe=build(Recipe, model["recipe"] | {"solver": "auto"}),
        classes=np.array(model["classes"]),
        status=model["status"],
    )


def _checksum(model: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(model, sort_keys=True).encode()).hexdigest()


def _labels(predictor: Predictor) -> list[Any]:
    """The classes; as text if JSON has no such type, as with dates."""
    classes = predictor.classes
    labels = plain(classes.astype(str) if classes.dtype.kind in "Mm" else classes.tolist())
    return [label if isinstance(label, str | int | float) else str(label) for label in labels]


def dump_transform(transform: Transform) -> dict[str, Any]:
    """Its parameters, and the numbers in the attributes that end in an underscore."""
    learned, given = {}, {"inputs_", *vars(build(Transform, transform))}
    for name, value in vars(transform).items():
        if name not in given:
            if not name.endswith("_"):
                raise fault(
                    transform, f"keeps `{name}`, which a saved model loses. Call it `{name}_`"
                )
            array = np.asarray(value)
            if array.dtype.kind not in "biuf":
                raise fault(transform, f"cannot be saved: `{name}` is not a number or an array")
            learned[name] = {
                "dtype": array.dtype.name,
                "shape": array.shape,
                "values": plain(array),
            }
    return {"spec": transform.spec(), "inputs": transform.inputs_.spec(), "learned": learned}


def _load_transform(saved: dict[str, Any]) -> Transform:
    transform = build(Transform, saved["spec"])
    for name, entry in saved["learned"].items():
        array = np.array(entry["values"], dtype=entry["dtype"]).reshape(entry["shape"])
        vars(transform)[name] = array if array.ndim else array.item()
    transform.inputs_ = Inputs(**saved["inputs"])
    return transform
