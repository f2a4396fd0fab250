"""What each run holds, as plain data: a parent for the execution, and a child per row."""

import math
import platform
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hedgerow.experiment.outputs import cell
from hedgerow.experiment.plan import NUMERICAL_LIBRARIES
from hedgerow.experiment.results import CVResult
from hedgerow.experiment.study import Study
from hedgerow.plugin.origins import code_digest
from hedgerow.plugin.registry import default_registry
from hedgerow.reports.comparison import Comparison, Ranking, numbers
from hedgerow.reports.tables import flag
from hedgerow.tracking import descriptions
from hedgerow.tracking.execution import (
    CODE,
    DATA,
    DESCRIPTION,
    RECOMMENDED,
    VERSIONS,
    Execution,
    RunRecord,
)
from hedgerow.tracking.keys import Keys
from hedgerow.tracking.packing import pack_model

_PACKAGES = ("hedgerow", *NUMERICAL_LIBRARIES, "pandas", "mlflow")

_Figure = tuple[str, float, int]


def execution_of(comparison: Comparison, folder: Path) -> Execution:
    records, config = _Records(comparison), comparison.results.experiment.resolved
    parent, children, columns = records.parent(), records.children(), records.columns()
    return Execution(parent, children, folder, config, records.rank, records.measures, columns)


class _Records:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._results = comparison, comparison.results
        self._metric, self._param = Keys(), Keys()
        # First, so that they keep their names.
        self.measures = [self._metric(measure) for measure in self._results.measures]
        self.rank = self._metric("rank", "own")
        origin = default_registry().origin
        self._provenance = {
            VERSIONS: ", ".join(
                [f"python {platform.python_version()}", *(f"{p} {version(p)}" for p in _PACKAGES)]
            ),
            "hedgerow.plugins": ", ".join(
                f"{p.kind} {p.name} from {origin(p)}" for p in self._results.plan.plugins
            ),
        }

    def parent(self) -> RunRecord:
        """Its rank of 0 puts it at the head of the table."""
        plan, comparison, figures = self._results.plan, self._comparison, [(self.rank, 0.0, 0)]
        tags = self._provenance | {
            DATA: ", ".join(dict.fromkeys(study.digest for study in plan.studies)),
            CODE: code_digest(*plan.plugins),
            DESCRIPTION: descriptions.of_parent(comparison),
        }
        if warnings := comparison.data_warnings:
            tags["hedgerow.data_warnings"] = "\n".join(warnings)
        if found := comparison.new_table and comparison.new_table.found:
            tags["hedgerow.new_table"] = found.comparison.verdict
            figures += self._intervals("new_table", found.estimates, ["quantity"])
        params = self._params(_shared([_study_params(study) for study in plan.studies]))
        return RunRecord(self._results.experiment.name, params, tags, _finite(figures))

    def children(self) -> list[RunRecord]:
        """The recommended rows first, and then the others by their rank in their setting."""
        ranked = [
            (rank, self._child(row, ranking, rank))
            for ranking in self._comparison.rankings
            for rank, row in enumerate(ranking.rows, start=1)
        ]
        ranked.sort(key=lambda pair: 0 if RECOMMENDED in pair[1].tags else pair[0])
        return [child for _, child in ranked]

    def columns(self) -> list[tuple[str, str]]:
        """The table's columns, as (kind, key). Params sort as text, so numbers are metrics."""
        rows = self._results.rows
        swept = [
            ("metrics", self._swept(key))
            if all(key in numbers(row.swept) for row in rows if key in row.swept)
            else ("params", self._param(key))
            for key in dict.fromkeys(key for row in rows for key in row.swept)
        ]
        measures = [("metrics", key) for key in self.measures]
        marks = [("tags", RECOMMENDED), ("tags", "hedgerow.status")]
        return [("metrics", self.rank), *measures, *swept, *marks]

    def _child(self, row: CVResult, ranking: Ranking, rank: int) -> RunRecord:
        models = [_flat(candidate.model.spec()) for candidate in row.search.candidates]
        tuned = {f"tuned.{key}": value for key, value in row.refit.tuned.items()}
        params = {"model": row.search.name} | _study_params(row.study) | _shared(models)
        tags = {"hedgerow.status": row.status, DATA: row.study.digest}
        tags[DESCRIPTION] = descriptions.of_child(row, ranking, self._comparison)
        if row is ranking.recommended:
            tags[RECOMMENDED] = "true"
        words = [self._comparison.names.row(row), ranking.title, flag(row) and f"({flag(row)})"]
        name = " ".join(filter(None, words))
        metrics = _finite([(self.rank, rank, 0), *self._metrics(row, ranking.partner(row))])
        params = self._params(params | row.swept | tuned)
        status = "FAILED" if row.status == "failed" else "FINISHED"
        return RunRecord(name, params, tags | self._provenance, metrics, status, pack_model(row))

    def _metrics(self, row: CVResult, partner: CVResult | None) -> Iterator[_Figure]:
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
        yield self._metric("seconds", "own"), sum(fit.seconds for fit in row.splits), 0
        yield from ((self._swept(key), value, 0) for key, value in numbers(row.swept).items())
        if row.refit.effects:
            effects = row.effects[(row.effects["upper"] - row.effects["lower"]) < math.inf]
            yield from self._intervals("effect", effects, ["class", "feature"])

    def _intervals(self, prefix: str, frame: Any, names: list[str]) -> Iterator[_Figure]:
        """Each row's estimate and its ends, named by those of these columns that the frame has."""
        seen: Counter[str] = Counter()  # A class or a feature may share a name with the last row.
        for _, line in frame.iterrows():
            name = ".".join([prefix, *(str(line[column]) for column in names if column in line)])
            seen[name] += 1
            for suffix, column in [("", "estimate"), ("_lower", "lower"), ("_upper", "upper")]:
                yield self._metric(name + suffix, f"{column} {seen[name]}"), line[column], 0

    def _swept(self, key: str) -> str:
        return self._metric(self._comparison.names.key(key), "swept")

    def _params(self, values: Mapping[str, Any]) -> dict[str, str]:
        return {self._param(key): str(cell(value)) for key, value in values.items()}


def _finite(figures: Iterable[_Figure]) -> list[_Figure]:
    return [(key, float(value), step) for key, value, step in figures if math.isfinite(value)]


def _study_params(study: Study) -> dict[str, Any]:
    config = study.config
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
