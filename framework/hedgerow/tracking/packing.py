"""A saved model as an MLflow model: the same JSON file, and no pickle.

`mlflow.pyfunc.save_model` takes ten times as long, which a sweep would pay for every row.
"""

import functools
import json
import platform
import sys
from importlib import metadata
from pathlib import Path

from mlflow.models import Model as MLflowModel
from mlflow.models import ModelSignature
from mlflow.pyfunc import add_to_model
from mlflow.types import ParamSchema

from hedgerow.experiment.results import CVResult
from hedgerow.models.layouts import layout_of
from hedgerow.models.model import Model
from hedgerow.plugin.base import plugins_in
from hedgerow.plugin.origins import LOOSE_PREFIX
from hedgerow.plugin.registry import default_registry
from hedgerow.tracking import pyfunc

_PINNED = ("mlflow", "numpy", "scipy", "pandas")
_FROM_FILE = ["-r requirements.txt"]


def pack_model(row: CVResult, run: str, folder: Path) -> None:
    """Write the row's refitted model into an empty folder."""
    assert row.refit.model
    models = [candidate.model for candidate in row.search.candidates]
    plugins = {type(p) for p in plugins_in([row.study.config.prepare, models])}
    origins = {default_registry().origin(plugin) for plugin in plugins}
    installed = sorted({"hedgerow", *(origin.name for origin in origins if origin.version)})
    requirements = [*map(_pin, _PINNED), *map(_requirement, installed)]
    python = platform.python_version()
    files = {  # JSON is YAML, and quicker to write.
        f"data/{pyfunc.MODEL_FILE}": row.refit.model,
        "requirements.txt": "\n".join(requirements) + "\n",
        "python_env.yaml": json.dumps(
            {"python": python, "build_dependencies": ["pip"], "dependencies": _FROM_FILE}
        ),
        "conda.yaml": json.dumps(
            {"dependencies": [f"python={python}", "pip", {"pip": _FROM_FILE}]}
        ),
    }
    contents = {name: text.encode() for name, text in files.items()}
    loose = sorted({p.__module__ for p in plugins if p.__module__.startswith(LOOSE_PREFIX)})
    for index, module in enumerate(loose):
        path = Path(str(sys.modules[module].__file__))
        contents[f"data/{pyfunc.PLUGIN_FOLDER}/{index}/{path.name}"] = path.read_bytes()
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

    # The columns are not in the signature: MLflow would refuse whole numbers or CSV requests.
    columns = layout_of(Model.from_json(row.refit.model).inputs).columns()
    signature = ModelSignature(params=ParamSchema(pyfunc.PARAMS))
    model = MLflowModel("model", run, signature=signature, metadata={"columns": columns})
    add_to_model(
        model, pyfunc.__name__, data="data", conda_env="conda.yaml", python_env="python_env.yaml"
    )
    (folder / "MLmodel").write_text(json.dumps(model.to_dict(), indent=2), "utf-8")


@functools.cache
def _pin(name: str) -> str:
    return f"{name}=={metadata.version(name)}"


@functools.cache
def _requirement(name: str) -> str:
    """Where a distribution was installed from. By name alone, pip might fetch a stranger's."""
    source = json.loads(metadata.distribution(name).read_text("direct_url.json") or "{}")
    if "url" not in source:
        return f"# Also install {_pin(name)}, from a source that you trust."
    vcs = source.get("vcs_info")
    url = f"{vcs['vcs']}+{source['url']}@{vcs['commit_id']}" if vcs else source["url"]
    inside = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
    return f"{name} @ {url}{inside}"
