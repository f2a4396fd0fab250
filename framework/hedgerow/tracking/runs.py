"""Logging an execution whose files are on disk."""

import hashlib
import socket
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from mlflow.entities import LoggedModelOutput, Metric, Param
from mlflow.exceptions import MlflowException

from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison
from hedgerow.tracking.keys import model_name
from hedgerow.tracking.packing import pack_model
from hedgerow.tracking.records import RECOMMENDED, Earlier, Record, Records
from hedgerow.tracking.store import Store
from hedgerow.tracking.view import EXECUTION, SOURCE, link, preset_table

_DAY_MS = 24 * 3600 * 1000


class Logged(NamedTuple):
    """`models` has the name and URI of each recommended model."""

    experiment: str
    execution: str
    models: list[tuple[str, str]]


def log_execution(
    store: Store, comparison: Comparison, folder: Path, files: Iterable[str]
) -> Logged:
    """Log a parent run with the folder's files, and its children.

    The caller holds the folder's lock.
    """
    records = Records(comparison)
    children = list(records.children())
    cure = f"The results in {folder} are whole, and the same command logs them without fitting."
    with store.client(cure) as client:
        experiment = store.experiment_id(client, comparison.results.experiment.name)
        log = _Log(client, experiment, folder, records.measures)
        log.end_abandoned()
        table = link("", experiment, log.execution)
        head = records.parent(log.earlier(records.rank), table)
        with log.run(head) as parent:
            for name in map(PurePosixPath, files):
                client.log_artifact(parent, str(folder / name), "/".join(name.parts[:-1]) or None)
            family = {"mlflow.parentRunId": parent}
            uris = [log.child(row, r.linked(table).tagged(family), head) for row, r in children]
        models = [(r.name, uri) for (_, r), uri in zip(children, uris, strict=True) if uri]
        longest = max(len(record.name) for record in [head, *dict(children).values()])
        preset_table(client, experiment, log.execution, records.columns(), longest, _now())
    return Logged(experiment, log.execution, models)


class _Log:
    def __init__(self, client: Any, experiment: str, folder: Path, measures: list[str]) -> None:
        self._client, self._experiment, self._measures = client, experiment, measures
        self._began = _now()
        self.execution = uuid.uuid4().hex[:12]
        # MLflow's own list has the latest run first, and stops at 100. So each starts a little
        # earlier than the one logged before it, and the list opens on the recommended model.
        self._starts = count(self._began, -1)
        place = f"{socket.gethostname()}:{folder.resolve()}"
        self._source = hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]

    def end_abandoned(self) -> None:
        """Mark as KILLED the runs that a dead process left RUNNING.

        Runs that share an output folder take turns, so any other from this folder is dead. One from
        elsewhere may be alive, unless it is a day old: a run is open only while it is being logged.
        """
        running = f"attributes.status = 'RUNNING' and tags.`{SOURCE}` != ''"
        for run in self._client.search_runs([self._experiment], running):
            if run.data.tags[SOURCE] == self._source or run.info.start_time < _now() - _DAY_MS:
                self._client.set_terminated(run.info.run_id, "KILLED")

    def earlier(self, rank: str) -> Earlier | None:
        """The experiment's last execution, if it has had one."""
        parents = f"metrics.`{rank}` = 0 and tags.`{SOURCE}` != ''"
        newest = ["attributes.start_time DESC"]
        found = self._client.search_runs(
            [self._experiment], parents, max_results=1, order_by=newest
        )
        if not found:
            return None
        config = None
        with suppress(MlflowException, OSError), tempfile.TemporaryDirectory() as folder:
            path = self._client.download_artifacts(found[0].info.run_id, "config.yaml", folder)
            config = Path(path).read_text("utf-8")
        return Earlier(found[0].data.tags, config)

    def child(self, row: CVResult, record: Record, parent: Record) -> str | None:
        """Log a row's run. A recommended model is also put under Models, and its URI returned."""
        client = self._client
        with self.run(record) as run, tempfile.TemporaryDirectory() as folder:
            if not row.refit.model:
                return None
            pack_model(row, run, Path(folder))
            client.log_artifacts(run, folder, "model")
            if RECOMMENDED not in record.tags:
                return None
            name = model_name(f"{record.name} of {parent.name}")
            tags, params = {RECOMMENDED: "true", EXECUTION: self.execution}, record.clipped().params
            model = client.create_logged_model(self._experiment, name, run, tags, params)
            client.log_model_artifacts(model.model_id, folder)
            client.log_outputs(run, [LoggedModelOutput(model.model_id, 0)])
            client.log_batch(run, self._metrics(record, model.model_id))
            client.finalize_logged_model(model.model_id, "READY")
            return str(model.model_uri)

    @contextmanager
    def run(self, record: Record) -> Iterator[str]:
        """The id of a run that is open inside the block, and ends whatever happens there."""
        client, start = self._client, next(self._starts)
        record = record.tagged({SOURCE: self._source, EXECUTION: self.execution}).clipped()
        run = client.create_run(self._experiment, start, record.tags, record.name).info.run_id
        try:
            yield run
            client.log_batch(
                run, self._metrics(record), [Param(*pair) for pair in record.params.items()]
            )
            client.set_terminated(run, record.status)
        except BaseException:
            with suppress(Exception):  # If the store is gone, the next execution does this.
                client.set_terminated(run, "KILLED")
            raise

    def _metrics(self, record: Record, model: str | None = None) -> list[Any]:
        """A model gets only the measures. Its run keeps one copy, since the times are the same."""
        return [
            Metric(key, value, self._began, step, model_id=model)
            for key, value, step in record.metrics
            if model is None or key in self._measures
        ]


def _now() -> int:
    return int(time.time() * 1000)
