"""What each run holds, as plain data: a parent for the execution, and a child per row."""

import math
import platform
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from hedgerow.experiment.outputs import cell
from hedgerow.experiment.plan import NUMERICAL_LIBRARIES, Setting
from hedgerow.experiment.results import Row
from hedgerow.plugin.registry import default_registry
from hedgerow.reports.comparison import Comparison, Section, numbers
from hedgerow.reports.tables import cause, flag, notes
from hedgerow.reports.verdict import verdict
from hedgerow.tracking.keys import Keys, markdown

_DESCRIPTION = "mlflow.note.content"
_PACKAGES = ("hedgerow", *NUMERICAL_LIBRARIES, "pandas", "mlflow")


@dataclass(frozen=True)
class Record:
    """`metrics` are (key, value, step)."""

    name: str
    params: dict[str, str]
    tags: dict[str, str]
    metrics: list[tuple[str, float, int]]


class Records:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._results = comparison, comparison.results
        self._metric, self._param = Keys(), Keys()
        for measure in self._results.measures:  # First, so that they keep their names.
            self._metric(measure)
        self._rank = self._metric("rank", "own")
        origin = default_registry().origin
        self._provenance = {
            "hedgerow.versions": ", ".join(
                [f"python {platform.python_version()}", *(f"{p} {version(p)}" for p in _PACKAGES)]
            ),
            "hedgerow.plugins": ", ".join(
                f"{p.kind} {p.name} from {origin(p)}" for p in self._results.plan.plugins
            ),
        }

    def parent(self) -> Record:
        """Its rank of 0 puts it at the head of the table."""
        settings = self._results.plan.settings
        digests = dict.fromkeys(setting.examples.digest for setting in settings)
        paragraphs = [verdict(self._comparison), *notes(self._comparison)[:-1]]
        tags = {
            _DESCRIPTION: "\n\n".join(map(markdown, paragraphs)),
            "hedgerow.data_sha256": ", ".join(digests),
        }
        params = self._params(_shared([_setting_params(setting) for setting in settings]))
        return Record(
            self._results.experiment.name, params, tags | self._provenance, [(self._rank, 0, 0)]
        )

    def children(self) -> Iterator[tuple[Row, Record]]:
        for section in self._comparison.sections:
            for rank, row in enumerate(section.rows, start=1):
                yield row, self._child(row, section, rank)

    def columns(self) -> list[tuple[str, str]]:
        """The table's columns, as (kind, key). Params sort as text, so numbers are metrics."""
        rows = self._results.rows
        swept = [
            ("metrics", self._swept(key))
            if all(key in numbers(row.swept) for row in rows if key in row.swept)
            else ("params", self._param(key))
            for key in dict.fromkeys(key for row in rows for key in row.swept)
        ]
        measures = [("metrics", self._metric(measure)) for measure in self._results.measures]
        return [("metrics", self._rank), *measures, *swept, ("tags", "hedgerow.status")]

    def _child(self, row: Row, section: Section, rank: int) -> Record:
        models = [_flat(candidate.model.spec()) for candidate in row.case.candidates]
        tuned = {f"tuned.{key}": value for key, value in row.refit.tuned.items()}
        params = {"model": row.case.name} | _setting_params(row.setting) | _shared(models)
        tags = {"hedgerow.status": row.status, "hedgerow.data_sha256": row.setting.examples.digest}
        name = " ".join(filter(None, [self._comparison.names.row(row), section.title]))
        if flag(row):
            name, tags[_DESCRIPTION] = f"{name} ({flag(row)})", markdown(cause(row))
        figures = [(self._rank, rank, 0), *self._metrics(row, section.partner(row))]
        metrics = [
            (key, float(value), step) for key, value, step in figures if math.isfinite(value)
        ]
        params = self._params(params | row.swept | tuned)
        return Record(name, params, tags | self._provenance, metrics)

    def _metrics(self, row: Row, partner: Row | None) -> Iterator[tuple[str, float, int]]:
        """A metric shows its last step, so the splits' values have a key apart from their mean."""
        for measure in self._results.measures:
            estimate = row.estimate(measure)
            yield self._metric(measure), estimate.mean, 0
            yield self._metric(f"{measure}_se", "own"), estimate.se, 0
            if partner:
                difference = row.difference(partner, measure)
                yield self._metric(f"{measure}_difference", "own"), difference.mean, 0
            key = self._metric(f"{measure}_by_split", "own")
            yield from ((key, value, step) for step, value in enumerate(row.values(measure)))
        yield self._metric("collapsed", "own"), row.count("collapsed") / len(row.splits), 0
        yield self._metric("seconds", "own"), sum(outcome.seconds for outcome in row.splits), 0
        yield from ((self._swept(key), value, 0) for key, value in numbers(row.swept).items())

    def _swept(self, key: str) -> str:
        return self._metric(self._comparison.names.key(key), "swept")

    def _params(self, values: Mapping[str, Any]) -> dict[str, str]:
        return {self._param(key): str(cell(value)) for key, value in values.items()}


def _setting_params(setting: Setting) -> dict[str, Any]:
    config = setting.variant.config
    steps = [step.spec() for step in config.prepare]
    shared = {"data": config.data.spec(), "split": config.split.spec(), "shared_prepare": steps}
    return _flat(shared | {"seed": config.seed})


def _flat(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Under dotted keys, as `--set` takes them, and without what is not set."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        elif value not in (None, []):
            flat[f"{prefix}{key}"] = value
    return flat


def _shared(points: list[dict[str, Any]]) -> dict[str, Any]:
    first = points[0]
    return {key: first[key] for key in first if all(p.get(key) == first[key] for p in points)}
