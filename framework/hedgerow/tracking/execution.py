"""An execution of a config as plain data, which can be logged by this process or by another."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

#: On the child that the verdict recommends.
RECOMMENDED = "hedgerow.recommended"
DESCRIPTION = "mlflow.note.content"
DATA, CODE, VERSIONS = "hedgerow.data_sha256", "hedgerow.code_sha256", "hedgerow.versions"
#: Inside the `data` folder of an MLflow model.
MODEL_FILE, PLUGIN_FOLDER = "model.json", "plugins"

_MAX_PARAM, _MAX_TAG, _MAX_NAME = 6000, 8000, 250


class PackedModel(NamedTuple):
    """An MLflow model's files by path, all but `MLmodel`; and the columns that it reads."""

    files: dict[str, str | bytes]
    columns: Mapping[str, str]


@dataclass(frozen=True)
class RunRecord:
    """`metrics` are (key, value, step), in the order of their steps."""

    name: str
    params: dict[str, str]
    tags: dict[str, str]
    metrics: list[tuple[str, float, int]]
    status: str = "FINISHED"
    model: PackedModel | None = None

    def tagged(self, tags: Mapping[str, str]) -> Self:
        return replace(self, tags={**self.tags, **tags})

    def clipped(self) -> Self:
        """Within MLflow's limits."""
        return replace(
            self,
            name=self.name[:_MAX_NAME],
            params={key: text[:_MAX_PARAM] for key, text in self.params.items()},
            tags={key: _whole_lines(text) for key, text in self.tags.items()},
        )


def _whole_lines(text: str) -> str:
    """As much as a tag holds. A cut inside a line of a table would show a wrong number."""
    if len(text) <= _MAX_TAG:
        return text
    return text[: _MAX_TAG - 3].rsplit("\n", 1)[0] + "\n\n…"


class Execution(NamedTuple):
    """A parent run, which is named for the experiment, and its children.

    Attributes
    ----------
    folder, config : where its result files are, and the text of their `config.yaml`.
    rank, measures : the keys of those metrics.
    columns : those of the ranked table, as (kind, key).
    """

    parent: RunRecord
    children: list[RunRecord]
    folder: Path
    config: str
    rank: str
    measures: list[str]
    columns: list[tuple[str, str]]


class Logged(NamedTuple):
    """The ids of the experiment and execution, and the name and URI of each recommended model."""

    experiment: str
    execution: str
    models: list[tuple[str, str]]
