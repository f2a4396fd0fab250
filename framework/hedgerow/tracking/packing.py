"""The files that go with a saved model in MLflow: what to install, and its loose plugins."""

import functools
import json
import platform
import sys
from importlib import metadata
from pathlib import Path

from hedgerow.experiment.results import CVResult
from hedgerow.models.layouts import layout_of
from hedgerow.models.model import Model
from hedgerow.plugin.base import plugins_in
from hedgerow.plugin.origins import LOOSE_PREFIX
from hedgerow.plugin.registry import default_registry
from hedgerow.tracking.execution import MODEL_FILE, PLUGIN_FOLDER, PackedModel

_PINNED = ("mlflow", "numpy", "scipy", "pandas")
_FROM_FILE = ["-r requirements.txt"]


def pack_model(row: CVResult) -> PackedModel | None:
    """The row's refitted model, if it has one."""
    if not row.refit.model:
        return None
    models = [candidate.model for candidate in row.search.candidates]
    plugins = {type(p) for p in plugins_in([row.study.config.prepare, models])}
    origins = {default_registry().origin(plugin) for plugin in plugins}
    installed = sorted({"hedgerow", *(origin.name for origin in origins if origin.version)})
    requirements = [*map(_pin, _PINNED), *map(_requirement, installed)]
    python = platform.python_version()
    files: dict[str, str | bytes] = {  # JSON is YAML, and quicker to write.
        f"data/{MODEL_FILE}": row.refit.model,
        "requirements.txt": "\n".join(requirements) + "\n",
        "python_env.yaml": json.dumps(
            {"python": python, "build_dependencies": ["pip"], "dependencies": _FROM_FILE}
        ),
        "conda.yaml": json.dumps(
            {"dependencies": [f"python={python}", "pip", {"pip": _FROM_FILE}]}
        ),
    }
    loose = sorted({p.__module__ for p in plugins if p.__module__.startswith(LOOSE_PREFIX)})
    for index, module in enumerate(loose):
        path = Path(str(sys.modules[module].__file__))
        files[f"data/{PLUGIN_FOLDER}/{index}/{path.name}"] = path.read_bytes()
    return PackedModel(files, layout_of(Model.from_json(row.refit.model).inputs).columns())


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
