"""The embedded SQLite store."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from urllib.parse import unquote

from filelock import FileLock

from hedgerow.errors import TrackingError
from hedgerow.files import write_atomically


def uri_of(path: Path) -> str:
    return "sqlite:///" + path.as_posix().replace("%", "%25").replace("?", "%3F")


def path_of(uri: str) -> Path | None:
    """The database that a tracking URI names, if it is embedded."""
    if not uri.startswith("sqlite:///"):
        return None
    return Path(unquote(uri.removeprefix("sqlite:///").partition("?")[0])).expanduser().resolve()


def exists(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def probe(path: Path) -> None:
    """Raise unless the database, if there is one, and its folder can be written to."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path.parent).close()
    if exists(path):
        with connect(path) as connection:
            connection.execute("DELETE FROM alembic_version WHERE 0")


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection whose changes are made at the end of the block: all of them, or none."""
    with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
        yield connection


def require_schema(path: Path) -> None:
    """Raise unless the schema is that of the installed MLflow, which works with no other."""
    with connect(path) as connection:
        [found] = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    newest, *older = _revisions()
    if found == newest:
        return
    installed = f"the installed {version('mlflow')}"
    if found in older:
        raise TrackingError(
            f"The store {path} is from an older MLflow than {installed}. Keep a copy of it, and"
            f' run: mlflow db upgrade "{uri_of(path)}"'
        )
    raise TrackingError(
        f"The store {path} is from a newer MLflow than {installed}. Choose another store with"
        " `--tracking-uri`, or run: pip install --upgrade mlflow"
    )


@cache
def _revisions() -> list[str]:
    """Those of the schema that MLflow knows, the newest first."""
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(str(files("mlflow.store.db_migrations")))
    return [script.revision for script in scripts.walk_revisions()]


def ensure(path: Path) -> None:
    """Create the database if there is none.

    MLflow's own way takes seconds, and is ruined by an interruption or by a second process. So it
    works on a draft, which appears at the path only when it is whole.
    """
    from mlflow import MlflowClient

    if exists(path):
        return
    with FileLock(path.with_name(f"{path.name}.lock")):
        if not exists(path):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                draft = Path(folder, "mlflow.db")
                MlflowClient(uri_of(draft)).search_experiments(max_results=1)
                write_atomically(path, draft.read_bytes())
