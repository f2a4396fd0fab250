"""The embedded SQLite store. As a program, it creates the one at the given path."""

import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from hedgerow.files import write_atomically


def uri_of(path: Path) -> str:
    return "sqlite:///" + path.as_posix().replace("%", "%25").replace("?", "%3F")


def exists(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def probe(path: Path) -> None:
    """Raise unless the database can be read, or else its folder written to."""
    if exists(path):
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute("SELECT version_num FROM alembic_version")
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()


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


def ensure_soon(path: Path) -> None:
    """Start `ensure` in another process. It is only a head start, so its failure is ignored."""
    if not exists(path):
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", __name__, str(path)]
        helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
        threading.Thread(target=helper.wait, daemon=True).start()


if __name__ == "__main__":
    ensure(Path(sys.argv[1]))
