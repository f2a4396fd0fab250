"""A saved model as an MLflow model: the same JSON file, and no pickle.

Logged models name this module as their loader, so it cannot move.
"""

import json
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import Model as MLflowModel
from mlflow.models import ModelSignature
from mlflow.pyfunc import add_to_model
from mlflow.types import ParamSchema, ParamSpec

from hedgerow.config.reading import parse_value
from hedgerow.errors import InputError, under
from hedgerow.models.layouts import layout_of
from hedgerow.models.model import Model
from hedgerow.plugin.registry import default_registry
from hedgerow.tracking.execution import MODEL_FILE, PLUGIN_FOLDER, PackedModel
from hedgerow.tracking.scoring import as_sent, current_request, with_nulls

#: The options of `Model.explain`. Text is YAML, as on the command line.
_PARAMS = [
    ParamSpec("uncertainty", "string", None),
    ParamSpec("coverage", "double", None),
    ParamSpec("priors", "string", None),
    ParamSpec("quantiles", "double", [], shape=(-1,)),
]


def write_model(packed: PackedModel, run: str, folder: Path) -> None:
    """`mlflow.pyfunc.save_model` takes ten times as long, which a sweep would pay for every row."""
    # The columns are not in the signature: MLflow would refuse whole numbers or CSV requests.
    signature = ModelSignature(params=ParamSchema(_PARAMS))
    model = MLflowModel("model", run, signature=signature, metadata={"columns": packed.columns})
    add_to_model(model, __name__, data="data", conda_env="conda.yaml", python_env="python_env.yaml")
    for name, content in (
        packed.files | {"MLmodel": json.dumps(model.to_dict(), indent=2)}
    ).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


class _Pyfunc:
    def __init__(self, model: Model) -> None:
        self._model = model

    def predict(self, examples: Any, params: dict[str, Any] | None = None) -> Any:
        """The columns of `hedgerow predict`."""
        try:
            table = pd.DataFrame(examples) if isinstance(examples, dict | list) else examples
            options = _options(params or {})
            if (request := current_request()) is None:
                return self._model.explain(table, **options)
            layout = layout_of(self._model.inputs)
            table = as_sent(request, table, layout.replicates or layout.id)
            return with_nulls(self._model.explain(table, **options))
        except InputError as error:  # A server answers this kind with the message alone.
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def get_raw_model(self) -> Model:
        return self._model


def _options(params: dict[str, Any]) -> dict[str, Any]:
    options = {name: value for name, value in params.items() if value is not None}
    for name, value in options.items():
        with under("params", name):
            options[name] = parse_value(value) if isinstance(value, str) else value
    return options


def _load_pyfunc(path: str) -> _Pyfunc:
    default_registry().add_files(sorted(Path(path, PLUGIN_FOLDER).glob("*/*.*")))
    return _Pyfunc(Model.load(Path(path, MODEL_FILE)))
