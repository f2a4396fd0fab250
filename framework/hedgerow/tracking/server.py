"""A light MLflow server that never outlives its caller. As a program, it is its keeper."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

import psutil

from hedgerow.errors import InputError, TrackingError
from hedgerow.tracking.store import Store

_HOST = "127.0.0.1"
_USUAL_PORT = 5000
#: With one worker, these cut MLflow's sixteen processes to two, and keep it off the network.
_LIGHT = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}


@dataclass(frozen=True)
class Server:
    port: int
    _process: subprocess.Popen[bytes]
    _log: IO[bytes]

    @property
    def address(self) -> str:
        return f"http://{_HOST}:{self.port}"

    def wait_until_ready(self) -> None:
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection((_HOST, self.port), timeout=1):
                return
            time.sleep(0.2)
        self.wait()

    def wait(self) -> None:
        """Block while it serves. It has no reason to stop by itself."""
        self._process.wait()
        self._log.seek(0)
        last = self._log.read().decode(errors="replace").strip().splitlines()[-5:]
        raise TrackingError("\n".join(["The MLflow server stopped. It last said:", *last]))


@contextmanager
def serving(store: Store, port: int | None) -> Iterator[Server]:
    """Start a server on this machine alone; by default on the usual port, or else any."""
    port = _free(port) if port is not None else _free(_USUAL_PORT, 0)
    options = ["--host", _HOST, "--port", str(port), "--workers", "1"]
    quick = "--log-level warning --timeout-graceful-shutdown 2"
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *options, "--uvicorn-opts", quick],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            cwd=store.path and store.path.parent,
            env=_environment(store),
            start_new_session=True,
        ) as process,
    ):
        try:
            yield Server(port, process, log)
        finally:
            process.communicate()  # Closes the pipe, and waits.


def _environment(store: Store) -> dict[str, str]:
    """The PATH has no `docker`, or MLflow would start by asking its daemon to remove containers."""
    folders = [folder for folder in os.get_exec_path() if not shutil.which("docker", path=folder)]
    own = {"PATH": os.pathsep.join(folders), "MLFLOW_BACKEND_STORE_URI": store.uri}
    return _LIGHT | dict(os.environ) | own


def _free(*ports: int) -> int:
    for port in ports:
        with suppress(OSError), socket.create_server((_HOST, port)) as probe:
            return int(probe.getsockname()[1])
    raise InputError(f"Cannot listen on port {ports[0]}. Choose another `--port`, or leave it out.")


def _keep(options: list[str]) -> None:
    """Run the server until it stops, or the caller's pipe closes, as it does even after SIGKILL.

    The server is another process for the sake of Windows. There, importing NumPy hangs while a
    thread reads standard input, and a process that is told to stop leaves its children running.
    """
    command = [sys.executable, "-P", "-m", "mlflow", "server", *options]
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    ended = threading.Event()

    def watch(wait: Callable[[], object]) -> None:
        wait()
        ended.set()

    for wait in server.wait, lambda: os.read(sys.stdin.fileno(), 1):
        threading.Thread(target=watch, args=[wait], daemon=True).start()
    ended.wait()
    family = psutil.Process().children(recursive=True)
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    for process in psutil.wait_procs(family, timeout=5)[1]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


if __name__ == "__main__":
    _keep(sys.argv[1:])
