"""What MLflow calls to load a logged model. Those models name this module, so it cannot move."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException

from hedgerow.errors import InputError
from hedgerow.models.model import Model
from hedgerow.plugin.registry import default_registry

MODEL_FILE = "model.json"
PLUGIN_FOLDER = "plugins"


class _Pyfunc:
    def __init__(self, model: Model) -> None:
        self._model = model

    def predict(self, examples: Any, params: Any = None) -> Any:
        """The columns of `hedgerow predict`."""
        try:
            table = pd.DataFrame(examples) if isinstance(examples, dict | list) else examples
            return self._model.explain(table)
        except InputError as error:  # A server answers this kind with the message alone.
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def get_raw_model(self) -> Model:
        return self._model


def _load_pyfunc(path: str) -> _Pyfunc:
    default_registry().add_files(sorted(Path(path, PLUGIN_FOLDER).glob("*/*.*")))
    return _Pyfunc(Model.load(Path(path, MODEL_FILE)))
