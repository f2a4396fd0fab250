"""Keeping an embedded store whole when its folder is moved or copied.

MLflow records the place of each experiment's and each run's files as an absolute URI. Hedgerow's
commands bring those up to date. Until one has, MLflow finds the files through `local_repository`.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hedgerow.tracking import database
from hedgerow.tracking.view import SOURCE

#: The folder for the runs' files, beside the database.
ARTIFACTS = "mlartifacts"

_EXPERIMENT = re.compile(rf"file:.*/{ARTIFACTS}/([^/]+)")
#: With the id of a run or of a logged model, which no other run or model has.
_FILES = re.compile(
    rf"file:.*/{ARTIFACTS}/([^/]+/(?:models/m-)?[0-9a-f]{{32}}/artifacts)((?:/.*)?)"
)


def follow_move(path: Path) -> None:
    """Point the database at the files beside it. It is written to only if it has moved."""
    with database.connect(path) as connection:
        for table, key, column in [
            ("runs", "run_uuid", "artifact_uri"),
            ("logged_models", "model_id", "artifact_location"),
        ]:
            elsewhere = f"SELECT {key}, {column} FROM {table} WHERE instr({column}, ?) = 0"
            here = f"{(path.parent / ARTIFACTS).as_uri()}/"
            for name, old in connection.execute(elsewhere, [here]).fetchall():
                if (new := _files_beside(path, old)) != old:
                    update = f"UPDATE {table} SET {column} = ? WHERE {key} = ?"
                    connection.execute(update, [new, name])

        ours = """
            SELECT experiment_id, artifact_location FROM experiments WHERE experiment_id IN
            (SELECT experiment_id FROM runs JOIN tags USING (run_uuid) WHERE key = ?)"""
        for name, old in connection.execute(ours, [SOURCE]).fetchall():
            if (new := _experiment_beside(path, old)) != old:
                update = "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?"
                connection.execute(update, [new, name])


def local_repository(artifact_uri: str, tracking_uri: str | None = None, **options: Any) -> Any:
    """MLflow's own repository for `file:` URIs, given a run's new place if its store has moved.

    MLflow finds this through an entry point, and calls it in any program.
    """
    import mlflow
    from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository

    if _FILES.fullmatch(artifact_uri):
        path = database.path_of(tracking_uri or mlflow.get_tracking_uri())
        artifact_uri = _files_beside(path, artifact_uri) if path else artifact_uri
    return LocalArtifactRepository(artifact_uri, tracking_uri, **options)


def _files_beside(path: Path, uri: str) -> str:
    """A run whose files did not come along keeps its URI."""
    if found := _FILES.fullmatch(uri):
        folder = path.parent / ARTIFACTS / unquote(found[1])
        if folder.is_dir():
            return folder.as_uri() + found[2]
    return uri


def _experiment_beside(path: Path, uri: str) -> str:
    """It keeps a place that still exists and belongs to no other store, as one the user chose."""
    from mlflow.utils.file_utils import local_file_uri_to_path

    if not (found := _EXPERIMENT.fullmatch(uri)):
        return uri
    old, new = Path(local_file_uri_to_path(uri)), path.parent / ARTIFACTS / unquote(found[1])
    with suppress(OSError):  # The old place may be in someone else's home folder.
        if old.is_dir() and not new.is_dir() and not (old.parents[1] / path.name).exists():
            return uri
    return new.as_uri()
