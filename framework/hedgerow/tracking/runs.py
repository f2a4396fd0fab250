"""Logging an execution whose files are on disk."""

import hashlib
import socket
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from mlflow.entities import Metric, Param
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison
from hedgerow.tracking.packing import pack_model
from hedgerow.tracking.records import Record, Records
from hedgerow.tracking.store import Store
from hedgerow.tracking.view import EXECUTION, SOURCE, preset_table

_MAX_PARAM, _MAX_TAG, _MAX_NAME = 6000, 8000, 250
_DAY_MS = 24 * 3600 * 1000


def log_execution(store: Store, comparison: Comparison, folder: Path, files: Iterable[str]) -> str:
    """Log a parent run with the folder's files, and its children. Returns the experiment's id.

    The caller holds the folder's lock.
    """
    records = Records(comparison)
    children = list(records.children())
    cure = f"The results in {folder} are whole, and the same command logs them without fitting."
    with store.client(cure) as client:
        experiment = store.experiment_id(client, comparison.results.experiment.name)
        log = _Log(client, experiment, folder)
        log.end_abandoned()
        with log.run(records.parent(), {}) as parent:
            artifacts = get_artifact_repository(parent.artifact_uri, store.uri)
            for name in map(PurePosixPath, files):
                artifacts.log_artifact(str(folder / name), "/".join(name.parts[:-1]) or None)
            for row, record in children:
                status = "FAILED" if row.status == "failed" else "FINISHED"
                with log.run(record, {"mlflow.parentRunId": parent.run_id}, status) as child:
                    if row.refit.model:
                        _log_model(row, child, store)
        longest = max(len(record.name) for _, record in children)
        preset_table(client, experiment, log.execution, records.columns(), longest)
    return experiment


def _log_model(row: CVResult, run: Any, store: Store) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pack_model(row, run.run_id, Path(folder))
        # The client's `log_artifacts` would first fetch the run again.
        get_artifact_repository(run.artifact_uri, store.uri).log_artifacts(folder, "model")


class _Log:
    def __init__(self, client: Any, experiment: str, folder: Path) -> None:
        self._client, self._experiment = client, experiment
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

    @contextmanager
    def run(self, record: Record, tags: dict[str, str], status: str = "FINISHED") -> Iterator[Any]:
        """The info of a run that is open inside the block, and ends whatever happens there."""
        client, now = self._client, _now()
        tags = {key: text[:_MAX_TAG] for key, text in (record.tags | tags).items()}
        tags |= {SOURCE: self._source, EXECUTION: self.execution}
        info = client.create_run(self._experiment, now, tags, record.name[:_MAX_NAME]).info
        run = info.run_id
        try:
            yield info
            metrics = [Metric(key, value, now, step) for key, value, step in record.metrics]
            params = [Param(key, text[:_MAX_PARAM]) for key, text in record.params.items()]
            client.log_batch(run, metrics, params)
            client.set_terminated(run, status)
        except BaseException:
            with suppress(Exception):  # If the store is gone, the next execution does this.
                client.set_terminated(run, "KILLED")
            raise


def _now() -> int:
    return int(time.time() * 1000)
