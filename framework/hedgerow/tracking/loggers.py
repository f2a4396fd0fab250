"""Who logs an execution: this process, or for a long one another. As a program, it is that other.

That process imports MLflow and creates a new store while the fits run, and then logs the children
while the report is drawn. Each of those takes seconds.
"""

import gc
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from hedgerow.errors import TrackingError
from hedgerow.tracking.execution import Execution, Logged
from hedgerow.tracking.store import Store

#: Begins to log an execution. What it returns finishes that, given the names of the result files.
Logger = Callable[[Execution], Callable[[list[str]], Logged]]

#: From this many fits on, they last long enough for another process to get ready meanwhile.
_LONG_RUN = 500


@contextmanager
def logger(store: Store, fits: int) -> Iterator[Logger]:
    """When the block ends, so has the logging, and no run is left open."""
    if not store.path or fits < _LONG_RUN:
        yield lambda execution: partial(_log_here, store, execution)
        return
    command, pipe = [sys.executable, "-P", "-m", __name__, store.uri], subprocess.PIPE
    process = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
    )

    def begin(execution: Execution) -> Callable[[list[str]], Logged]:
        assert process.stdin
        with suppress(OSError):  # If the process has died, `finish` says so.
            pickle.dump(execution, process.stdin)
            process.stdin.flush()
        return finish

    def finish(files: list[str]) -> Logged:
        answer = process.communicate(pickle.dumps(files))[0]
        logged = pickle.loads(answer) if answer else None
        if isinstance(logged, Logged):
            return logged
        raise logged or TrackingError(
            f"The process that logs to {store} died. The results are whole, and the same command"
            " logs them without fitting."
        )

    try:
        yield begin
    finally:
        if process.returncode is None:
            process.terminate()
            process.communicate()


def _log_here(store: Store, execution: Execution, files: list[str]) -> Logged:
    from hedgerow.tracking.runs import log_execution

    return log_execution(store, execution, files)


def _log_for_caller(store: Store) -> None:
    """If the caller stops, or is killed and so closes the pipe, the open runs end as KILLED."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(200_000)
    from hedgerow.tracking.runs import log_execution

    def files() -> Iterator[str]:
        yield from pickle.load(sys.stdin.buffer)

    with suppress(TrackingError), store.client(""):
        pass  # The store is now ready; or else logging meets the same fault, and reports it.
    answer: Logged | TrackingError
    try:
        answer = log_execution(store, pickle.load(sys.stdin.buffer), files())
    except TrackingError as error:
        answer = error
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _log_for_caller(Store.at(sys.argv[1]))
