"""Pointing an embedded store at its files, after its folder was moved or copied.

MLflow records their places as absolute URIs, and its client cannot change those. So this is the one
place where Hedgerow writes to MLflow's tables itself.
"""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

from hedgerow.tracking import database

#: The folder for the runs' files, beside the database. It has a folder for each experiment.
ARTIFACTS = "mlartifacts"

_EXPERIMENT_FOLDER = re.compile(rf"(file:.*)/{ARTIFACTS}/([^/]+)")
_COLUMNS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
]


def follow_move(path: Path) -> None:
    """The database is written to only if it has moved."""
    here = path.parent.as_uri().rstrip("/")
    with database.connect(path) as connection:
        for table, column in _COLUMNS:
            for row, uri in connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
                found = _EXPERIMENT_FOLDER.match(uri or "")
                if found and found[1] != here and _has_left(path, *found.groups()):
                    new = here + uri[found.end(1) :]
                    connection.execute(f"UPDATE {table} SET {column}=? WHERE rowid=?", [new, row])


def _has_left(path: Path, old_uri: str, experiment: str) -> bool:
    """Whether the files came along, or stayed with the database of which this one is a copy.

    A copy must let go of the original's files, or `mlflow gc` on it would delete them.
    """
    old, folder = Path(url2pathname(urlparse(old_uri).path)), Path(ARTIFACTS, unquote(experiment))
    # Unlike `Path.exists`, this is False in a folder that may not be read, such as another's home.
    return os.path.exists(old / path.name) or (path.parent / folder).is_dir()  # noqa: PTH110
