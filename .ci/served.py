"""Checks that a served model answers as `hedgerow predict` did.

python served.py MODEL_URI TABLE PREDICTIONS
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd


def answer(server, port, table):
    address, kind = f"http://127.0.0.1:{port}/invocations", {"Content-Type": "text/csv"}
    request = Request(address, Path(table).read_bytes(), kind)
    for _ in range(600):
        try:
            return json.load(build_opener(ProxyHandler({})).open(request))["predictions"]
        except URLError as error:
            if server.poll() is not None or not isinstance(error.reason, ConnectionRefusedError):
                raise
            time.sleep(0.2)
    raise TimeoutError("The server did not start.")


def main(uri, table, predictions):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as tools:
        # Nothing else is on its PATH: MLflow contacts any Docker daemon whose client it finds.
        Path(tools, "bash").symlink_to(shutil.which("bash"))
        local = {"PATH": f"{Path(sys.executable).parent}:{tools}", "MLFLOW_MODEL_CATALOG_URI": ""}
        command = ["mlflow", "models", "serve", "-m", uri, "--env-manager=local", f"--port={port}"]
        with subprocess.Popen(command, env=os.environ | local, start_new_session=True) as server:
            try:
                served = pd.DataFrame(answer(server, port, table))
            finally:
                os.killpg(server.pid, signal.SIGTERM)
    pd.testing.assert_frame_equal(served, pd.read_csv(predictions))


if __name__ == "__main__":
    main(*sys.argv[1:])
