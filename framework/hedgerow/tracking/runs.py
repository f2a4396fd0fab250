"""Logging an execution whose files are on disk."""

import hashlib
import socket
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from mlflow.entities import LoggedModelOutput, Metric, Param
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison
from hedgerow.tracking import bulk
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
        log = _Log(store, client, experiment, folder)
        log.end_abandoned()
        table = link("", experiment, log.execution)
        head = records.parent(log.earlier(records.rank), table)
        with log.run(head) as parent:
            artifacts = get_artifact_repository(parent.artifact_uri, store.uri)
            for name in map(PurePosixPath, files):
                artifacts.log_artifact(str(folder / name), "/".join(name.parts[:-1]) or None)
            models = log.children(parent, head.name, children, table)
        longest = max(len(record.name) for record in [head, *dict(children).values()])
        preset_table(client, experiment, log.execution, records.columns(), longest, _now())
    return Logged(experiment, log.execution, models)


class _Log:
    def __init__(self, store: Store, client: Any, experiment: str, folder: Path) -> None:
        self._store, self._client, self._experiment = store, client, experiment
        self.execution = uuid.uuid4().hex[:12]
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
            artifacts = get_artifact_repository(found[0].info.artifact_uri, self._store.uri)
            config = Path(artifacts.download_artifacts("config.yaml", folder)).read_text("utf-8")
        return Earlier(found[0].data.tags, config)

    def children(
        self, parent: Any, title: str, children: Sequence[tuple[CVResult, Record]], table: str
    ) -> list[tuple[str, str]]:
        """Log a run for each row. Returns the name and URI of each recommended model."""
        path, models, batch = self._store.path, [], []
        in_bulk = path and bulk.knows_schema(path)
        for row, own in children:
            record = own.linked(table).tagged({"mlflow.parentRunId": parent.run_id})
            if in_bulk and RECOMMENDED not in record.tags:
                run = uuid.uuid4().hex
                uri = parent.artifact_uri.replace(parent.run_id, run)
                self._log_files(row, run, uri)
                batch.append(bulk.NewRun(run, uri, self._marked(record)))
                continue
            with self.run(record) as child:
                self._log_files(row, child.run_id, child.artifact_uri)
                if RECOMMENDED in record.tags and row.refit.model:
                    models.append((record.name, self._list_model(row, record, child.run_id, title)))
        if path and batch:
            bulk.insert_runs(path, self._experiment, batch, _now())
        return models

    @contextmanager
    def run(self, record: Record) -> Iterator[Any]:
        """The info of a run that is open inside the block, and ends whatever happens there."""
        client, now, record = self._client, _now(), self._marked(record)
        info = client.create_run(self._experiment, now, record.tags, record.name).info
        run = info.run_id
        try:
            yield info
            metrics = [Metric(key, value, now, step) for key, value, step in record.metrics]
            client.log_batch(run, metrics, [Param(*pair) for pair in record.params.items()])
            client.set_terminated(run, record.status)
        except BaseException:
            with suppress(Exception):  # If the store is gone, the next execution does this.
                client.set_terminated(run, "KILLED")
            raise

    def _marked(self, record: Record) -> Record:
        return record.tagged({SOURCE: self._source, EXECUTION: self.execution}).clipped()

    def _log_files(self, row: CVResult, run: str, artifact_uri: str) -> None:
        if row.refit.model:
            with tempfile.TemporaryDirectory() as folder:
                pack_model(row, run, Path(folder))
                # The client's `log_artifacts` would first fetch the run again.
                get_artifact_repository(artifact_uri, self._store.uri).log_artifacts(
                    folder, "model"
                )

    def _list_model(self, row: CVResult, record: Record, run: str, title: str) -> str:
        """Put the run's model under Models too. Returns its URI."""
        client, record = self._client, self._marked(record)
        tags = {RECOMMENDED: "true", EXECUTION: self.execution}
        name = model_name(f"{record.name} of {title}")
        try:
            model = client.create_logged_model(self._experiment, name, run, tags, record.params)
        except MlflowException as error:
            if error.error_code != "ENDPOINT_NOT_FOUND":  # A server from before MLflow 3.
                raise
            return f"runs:/{run}/model"
        with tempfile.TemporaryDirectory() as folder:
            pack_model(row, run, Path(folder))
            client.log_model_artifacts(model.model_id, folder)
        client.log_outputs(run, [LoggedModelOutput(model.model_id, 0)])
        client.finalize_logged_model(model.model_id, "READY")
        return str(model.model_uri)


def _now() -> int:
    return int(time.time() * 1000)
