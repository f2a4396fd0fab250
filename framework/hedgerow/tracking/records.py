"""What each run holds, as plain data: a parent for the execution, and a child per row."""

import math
import platform
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any, NamedTuple, Self

from hedgerow.config.reading import parse_value
from hedgerow.experiment.outputs import cell
from hedgerow.experiment.plan import NUMERICAL_LIBRARIES
from hedgerow.experiment.results import CVResult
from hedgerow.experiment.study import Study
from hedgerow.plugin.origins import code_digest
from hedgerow.plugin.registry import default_registry
from hedgerow.reports.comparison import Comparison, Ranking, numbers
from hedgerow.reports.names import listing, printable
from hedgerow.reports.tables import cause, flag, notes
from hedgerow.reports.verdict import verdict
from hedgerow.tracking.changes import config_changes
from hedgerow.tracking.keys import Keys, markdown

#: On the child that the verdict recommends.
RECOMMENDED = "hedgerow.recommended"

_DESCRIPTION, _NUMBER = "mlflow.note.content", "hedgerow.number"
_DATA, _CODE, _VERSIONS = "hedgerow.data_sha256", "hedgerow.code_sha256", "hedgerow.versions"
_MAX_PARAM, _MAX_TAG, _MAX_NAME = 6000, 8000, 250
_PACKAGES = ("hedgerow", *NUMERICAL_LIBRARIES, "pandas", "mlflow")


@dataclass(frozen=True)
class Record:
    """`metrics` are (key, value, step), in the order of their steps."""

    name: str
    params: dict[str, str]
    tags: dict[str, str]
    metrics: list[tuple[str, float, int]]
    status: str = "FINISHED"

    def tagged(self, tags: Mapping[str, str]) -> Self:
        return replace(self, tags={**self.tags, **tags})

    def linked(self, table: str) -> Self:
        """With a link to the ranked table at the start of its description, which folds."""
        text = f"[Ranked table]({table}) {self.tags.get(_DESCRIPTION, '')}"
        return self.tagged({_DESCRIPTION: text.strip()})

    def clipped(self) -> Self:
        """Within MLflow's limits."""
        return replace(
            self,
            name=self.name[:_MAX_NAME],
            params={key: text[:_MAX_PARAM] for key, text in self.params.items()},
            tags={key: text[:_MAX_TAG] for key, text in self.tags.items()},
        )


class Earlier(NamedTuple):
    """The tags of the last execution's parent, and its `config.yaml` if that can be read."""

    tags: Mapping[str, str]
    config: str | None


class Records:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._results = comparison, comparison.results
        self._metric, self._param = Keys(), Keys()
        # First, so that they keep their names.
        self.measures = [self._metric(measure) for measure in self._results.measures]
        self.rank = self._metric("rank", "own")
        origin = default_registry().origin
        self._provenance = {
            _VERSIONS: ", ".join(
                [f"python {platform.python_version()}", *(f"{p} {version(p)}" for p in _PACKAGES)]
            ),
            "hedgerow.plugins": ", ".join(
                f"{p.kind} {p.name} from {origin(p)}" for p in self._results.plan.plugins
            ),
        }

    def parent(self, earlier: Earlier | None, table: str) -> Record:
        """Its rank of 0 puts it at the head of the table."""
        studies = self._results.plan.studies
        digests = dict.fromkeys(study.digest for study in studies)
        paragraphs = [verdict(self._comparison), *notes(self._comparison)[:-1]]
        code = code_digest(*self._results.plan.plugins)
        tags = self._provenance | {_DATA: ", ".join(digests), _CODE: code, _NUMBER: "1"}
        name = self._results.experiment.name
        if earlier:
            tags[_NUMBER] = str(int(earlier.tags.get(_NUMBER, 1)) + 1)
            changes = self._changes(earlier, tags)
            name = f"{name} #{tags[_NUMBER]} ({listing(changes, 3)})"
            paragraphs.append(f"Since the execution before: {'; '.join(changes)}.")
        tags[_DESCRIPTION] = "\n\n".join(map(markdown, paragraphs))
        params = self._params(_shared([_study_params(study) for study in studies]))
        return Record(name, params, tags, [(self.rank, 0, 0)]).linked(table)

    def _changes(self, earlier: Earlier, tags: Mapping[str, str]) -> list[str]:
        """In the config; and in what else decides the results, where the config does not say so."""
        if earlier.config is None:
            return ["no earlier config to compare with"]
        configs = map(parse_value, [earlier.config, self._results.experiment.resolved])
        changes = [printable(change) for change in config_changes(*configs)]
        differs = {key: earlier.tags.get(key, tags[key]) != tags[key][:_MAX_TAG] for key in tags}
        if differs[_DATA] and not any(
            c.lstrip("+-").startswith(("data", "seed", "sweep")) for c in changes
        ):
            changes.append("other data")
        if differs[_VERSIONS]:
            changes.append("other versions")
        elif differs[_CODE] and not changes:
            changes.append("other code")
        return changes or ["no change"]

    def children(self) -> Iterator[tuple[CVResult, Record]]:
        """The recommended rows first, and then the others by their rank in their setting."""
        places = [
            (rank, row, ranking)
            for ranking in self._comparison.rankings
            for rank, row in enumerate(ranking.rows, start=1)
        ]
        for rank, row, ranking in sorted(
            places, key=lambda at: (at[1] is not at[2].recommended, at[0])
        ):
            yield row, self._child(row, ranking, rank)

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

    def _child(self, row: CVResult, ranking: Ranking, rank: int) -> Record:
        models = [_flat(candidate.model.spec()) for candidate in row.search.candidates]
        tuned = {f"tuned.{key}": value for key, value in row.refit.tuned.items()}
        params = {"model": row.search.name} | _study_params(row.study) | _shared(models)
        tags = {"hedgerow.status": row.status, _DATA: row.study.digest}
        if row is ranking.recommended:
            tags[RECOMMENDED], tags[_DESCRIPTION] = "true", "This is the recommended model."
        name = " ".join(filter(None, [self._comparison.names.row(row), ranking.title]))
        if flag(row):
            name, tags[_DESCRIPTION] = f"{name} ({flag(row)})", markdown(cause(row))
        figures = [(self.rank, rank, 0), *self._metrics(row, ranking.partner(row))]
        metrics = [
            (key, float(value), step) for key, value, step in figures if math.isfinite(value)
        ]
        params = self._params(params | row.swept | tuned)
        status = "FAILED" if row.status == "failed" else "FINISHED"
        return Record(name, params, tags | self._provenance, metrics, status)

    def _metrics(self, row: CVResult, partner: CVResult | None) -> Iterator[tuple[str, float, int]]:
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

    def _swept(self, key: str) -> str:
        return self._metric(self._comparison.names.key(key), "swept")

    def _params(self, values: Mapping[str, Any]) -> dict[str, str]:
        return {self._param(key): str(cell(value)) for key, value in values.items()}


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
