"""What MLflow calls to load a logged model. Those models name this module, so it cannot move."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.types import ParamSpec

from hedgerow.config.reading import parse_value
from hedgerow.errors import InputError, under
from hedgerow.models.layouts import layout_of
from hedgerow.models.model import Model
from hedgerow.plugin.registry import default_registry
from hedgerow.tracking.scoring import as_sent, current_request, with_nulls

MODEL_FILE = "model.json"
PLUGIN_FOLDER = "plugins"
#: The options of `Model.explain`. Text is YAML, as on the command line.
PARAMS = [
    ParamSpec("uncertainty", "string", None),
    ParamSpec("coverage", "double", None),
    ParamSpec("priors", "string", None),
    ParamSpec("quantiles", "double", [], shape=(-1,)),
]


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
