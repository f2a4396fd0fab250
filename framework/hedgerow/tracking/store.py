"""Where runs are logged, and how MLflow's failures there become messages."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hedgerow.errors import InputError, TrackingError
from hedgerow.tracking import database
from hedgerow.tracking.moving import ARTIFACTS, follow_move

#: MLflow's defaults would wait four minutes for a server that is gone. The user's settings win.
_WHILE_LOGGING = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
_WHILE_CHECKING = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0", "MLFLOW_HTTP_REQUEST_TIMEOUT": "8"}


@dataclass(frozen=True)
class Store:
    """A tracking URI, with the database's `path` if it is embedded."""

    uri: str
    path: Path | None = None

    @classmethod
    def at(cls, given: str | None) -> Self:
        uri = given or os.environ.get("MLFLOW_TRACKING_URI") or "mlflow.db"
        if path := database.path_of(uri):
            _, mark, options = uri.partition("?")
            return cls(database.uri_of(path) + mark + options, path)
        if "://" not in uri and uri.endswith((".db", ".sqlite")):
            path = Path(uri).expanduser().resolve()
            return cls(database.uri_of(path), path)
        if uri.startswith(("file:", "sqlite:")) or not ("://" in uri or uri == "databricks"):
            raise InputError(
                f"Cannot track to '{_redacted(uri)}', from `--tracking-uri` or MLFLOW_TRACKING_URI."
                " Give a database such as sqlite:///mlflow.db, or a server such as"
                " http://localhost:5000."
            )
        return cls(uri)

    def __str__(self) -> str:
        return str(self.path or _redacted(self.uri))

    @property
    def address(self) -> str | None:
        """Where a browser finds it, if it is a server."""
        return str(self).rstrip("/") if self.uri.startswith(("http://", "https://")) else None

    def check(self, experiment: str) -> None:
        """Fail within seconds if logging would, so that nobody finds out after hours of fits."""
        cure = "Nothing was fitted. Mend it, or choose another store with `--tracking-uri`."
        if self.path:
            with self._blamed(cure):
                database.probe(self.path)
            if not database.exists(self.path):
                return
        with _defaults(_WHILE_CHECKING), self.client(cure) as client:
            # Only a write shows that a server allows one.
            (self._existing if self.path else self.experiment_id)(client, experiment)

    @contextmanager
    def client(self, cure: str) -> Iterator[Any]:
        """An `MlflowClient`. Whatever fails while it is in use becomes a `TrackingError`."""
        from mlflow import MlflowClient

        logger = logging.getLogger("mlflow")
        level = logger.level
        logger.setLevel(logging.CRITICAL)
        try:
            with _defaults(_WHILE_LOGGING), self._blamed(cure):
                if self.path:
                    database.ensure(self.path)
                    database.require_schema(self.path)
                    follow_move(self.path)
                yield MlflowClient(self.uri)
        finally:
            logger.setLevel(level)

    def experiment_id(self, client: Any, name: str) -> str:
        """The experiment of this name, which is created if there is none."""
        from mlflow.exceptions import MlflowException

        from hedgerow.experiment.results import file_name

        if found := self._existing(client, name):
            return found
        # Left to itself, MLflow would put the files under the working folder.
        beside = self.path and (self.path.parent / ARTIFACTS / file_name(name)).as_uri()
        try:
            return str(client.create_experiment(name, beside))
        except MlflowException:
            if found := self._existing(client, name):  # Another run was quicker.
                return found
            raise

    def _existing(self, client: Any, name: str) -> str | None:
        experiment = client.get_experiment_by_name(name)
        if experiment is None:
            return None
        if experiment.lifecycle_stage != "active":
            raise TrackingError(
                f"The experiment '{name}' was deleted from {self}, and keeps its name. Give the"
                " config another `name`, or bring it back with `mlflow experiments restore"
                f" --experiment-id {experiment.experiment_id}`."
            )
        return str(experiment.experiment_id)

    @contextmanager
    def _blamed(self, cure: str) -> Iterator[None]:
        try:
            yield
        except TrackingError:
            raise
        except Exception as error:
            why = _redacted(str(_root(error))).strip().partition("\n")[0][:300].rstrip(".")
            raise TrackingError(f"Cannot use the MLflow store at {self}: {why}. {cure}") from error


def _root(error: BaseException) -> BaseException:
    """The system's own error, such as "Connection refused", from under MLflow's wrappings."""
    chain = [error]
    while (inner := chain[-1].__cause__ or chain[-1].__context__) and inner not in chain:
        chain.append(inner)
    return next((link for link in reversed(chain) if isinstance(link, OSError)), error)


def _redacted(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


@contextmanager
def _defaults(variables: Mapping[str, str]) -> Iterator[None]:
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
