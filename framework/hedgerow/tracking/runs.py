"""Logging an execution, through MLflow's client."""

import hashlib
import socket
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from mlflow.entities import LoggedModelInput, Metric, Param
from mlflow.exceptions import MlflowException

from hedgerow.tracking.changes import numbered
from hedgerow.tracking.execution import DESCRIPTION, RECOMMENDED, Execution, Logged, RunRecord
from hedgerow.tracking.keys import model_name
from hedgerow.tracking.pyfunc import write_model
from hedgerow.tracking.store import Store
from hedgerow.tracking.view import EXECUTION, SOURCE, link, preset_table

_DAY_MS = 24 * 3600 * 1000


def log_execution(store: Store, execution: Execution, files: Iterable[str]) -> Logged:
    """The caller holds the folder's lock. `files` is read last, so it may be waited for."""
    folder = execution.folder
    cure = f"The results in {folder} are whole, and the same command logs them without fitting."
    with store.client(cure) as client:
        log = _Log(client, store.experiment_id(client, execution.parent.name), execution)
        log.end_abandoned()
        try:
            return log.family(files)
        except BaseException:
            with suppress(Exception):  # If the store is gone, the next execution does this.
                log.end_abandoned()
            raise


class _Log:
    def __init__(self, client: Any, experiment: str, execution: Execution) -> None:
        self._client, self._experiment, self._execution = client, experiment, execution
        self._id, self._began = uuid.uuid4().hex[:12], _now()
        # MLflow's own list has the latest run first, and stops at 100. So each run starts just
        # before the one logged before it, and that list opens on the recommended model.
        self._starts = count(self._began, -1)
        place = f"{socket.gethostname()}:{execution.folder.resolve()}"
        self._source = hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]

    def end_abandoned(self) -> None:
        """Mark as KILLED the runs that were left RUNNING.

        Runs that share an output folder take turns, so any from this folder is dead. One from
        elsewhere may be alive, unless it is a day old: a run is open only while it is being logged.
        """
        running = f"attributes.status = 'RUNNING' and tags.`{SOURCE}` != ''"
        for run in self._client.search_runs([self._experiment], running):
            if run.data.tags[SOURCE] == self._source or run.info.start_time < _now() - _DAY_MS:
                self._client.set_terminated(run.info.run_id, "KILLED")

    def family(self, files: Iterable[str]) -> Logged:
        client, execution, models = self._client, self._execution, []
        head = self._parent()
        with self._run(head) as parent:
            for child in execution.children:
                if uri := self._child(child.tagged({"mlflow.parentRunId": parent}), head.name):
                    models.append((child.name, uri))
            for name in map(PurePosixPath, files):
                inside = "/".join(name.parts[:-1]) or None
                client.log_artifact(parent, str(execution.folder / name), inside)
        longest = max(len(record.name) for record in [head, *execution.children])
        preset_table(client, self._experiment, self._id, execution.columns, longest, _now())
        return Logged(self._experiment, self._id, models)

    def _parent(self) -> RunRecord:
        """The parent, named for how it differs from the experiment's last, if there was one."""
        parents = f"metrics.`{self._execution.rank}` = 0 and tags.`{SOURCE}` != ''"
        newest = ["attributes.start_time DESC"]
        found = self._client.search_runs(
            [self._experiment], parents, max_results=1, order_by=newest
        )
        if not found:
            return self._execution.parent
        config = None
        with suppress(MlflowException, OSError), tempfile.TemporaryDirectory() as folder:
            path = self._client.download_artifacts(found[0].info.run_id, "config.yaml", folder)
            config = Path(path).read_text("utf-8")
        return numbered(self._execution, found[0].data.tags, config)

    def _child(self, record: RunRecord, title: str) -> str | None:
        """A recommended model is also listed under Models, and its URI is returned."""
        client = self._client
        with self._run(record) as run, tempfile.TemporaryDirectory() as folder:
            if not record.model:
                return None
            write_model(record.model, run, Path(folder))
            client.log_artifacts(run, folder, "model")
            if RECOMMENDED not in record.tags:
                return None
            name = model_name(f"{record.name} of {title}")
            tags, params = {RECOMMENDED: "true", EXECUTION: self._id}, record.clipped().params
            model = client.create_logged_model(self._experiment, name, run, tags, params)
            client.log_model_artifacts(model.model_id, folder)
            # With the model as an output, the run would be missing from MLflow's list of
            # "Evaluations", to which every other run's breadcrumb leads in a new browser.
            client.log_inputs(run, models=[LoggedModelInput(model.model_id)])
            client.log_batch(run, self._metrics(record, model.model_id))
            client.finalize_logged_model(model.model_id, "READY")
            return str(model.model_uri)

    @contextmanager
    def _run(self, record: RunRecord) -> Iterator[str]:
        """The id of a run that is open inside the block."""
        client, table = self._client, link("", self._experiment, self._id)
        # The link comes first, since a long description is folded.
        text = f"[Ranked table]({table}) {record.tags.get(DESCRIPTION, '')}".strip()
        marks = {DESCRIPTION: text, SOURCE: self._source, EXECUTION: self._id}
        record, start = record.tagged(marks).clipped(), next(self._starts)
        run = client.create_run(self._experiment, start, record.tags, record.name).info.run_id
        yield run
        client.log_batch(run, self._metrics(record), [Param(*p) for p in record.params.items()])
        client.set_terminated(run, record.status)

    def _metrics(self, record: RunRecord, model: str | None = None) -> list[Any]:
        """A model gets only the measures. Its run keeps one copy, since the times are the same."""
        return [
            Metric(key, value, self._began, step, model_id=model)
            for key, value, step in record.metrics
            if model is None or key in self._execution.measures
        ]


def _now() -> int:
    return int(time.time() * 1000)
