"""Where tasks run: in this process, in local worker processes, or on a Dask cluster.

Every task runs with one BLAS thread. That keeps workers from crowding each other, and makes the
order of floating-point sums, and so each result, the same for any number of them.
"""

import functools
import io
import os
import pickle
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable, Sized
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
import psutil
from threadpoolctl import threadpool_limits

from hedgerow.errors import HedgerowError, InputError
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.origins import code_digest, package_of
from hedgerow.plugin.registry import default_registry

Task = TypeVar("Task")
Result = TypeVar("Result")
Finished = Generator[tuple[int, Result], None, None]

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    """As many local processes as `jobs`, -1 being one per core; or the cluster at `scheduler`."""

    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs == 0:
            raise InputError("`jobs` is 0. Give 1 or more, or -1 for one per core.")

    def run(
        self,
        start: Callable[[], Callable[[Task], Result]],
        tasks: Iterable[Task],
        plugins: Collection[type[Plugin]],
        on_failure: Callable[[Exception], Result] | None = None,
    ) -> Finished[Result]:
        """Each task's position and result, as it finishes. Closing this abandons the rest.

        Each worker calls `start` once, for the function that does a task, and is sent the code of
        those `plugins` that it could not import. Tasks from an iterator are taken as they are
        needed. `on_failure` gives the result of a task that a cluster could not finish.
        """
        count = len(tasks) if isinstance(tasks, Sized) else sys.maxsize
        if self.scheduler and count:
            return _on_dask(_pack(start, plugins), tasks, self.scheduler, on_failure)
        if self.jobs != 1 and count > 1:
            return _on_joblib(_pack(start, plugins), tasks, self.jobs)
        return _here(start(), tasks)


def _here(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Finished[Result]:
    with _one_thread():
        yield from enumerate(map(work, tasks))


def _on_joblib(parcel: bytes, tasks: Iterable[Any], jobs: int) -> Finished[Any]:
    from concurrent.futures.process import BrokenProcessPool

    from joblib import Parallel, delayed, parallel_config

    with tempfile.TemporaryDirectory() as folder, parallel_config("loky", inner_max_num_threads=1):
        path = Path(folder, "parcel")  # A file, so that it goes to each worker only once.
        path.write_bytes(parcel)
        calls = (
            delayed(_from_file)(path, os.getpid(), position, _pickled(task))
            for position, task in enumerate(tasks)
        )
        try:
            yield from Parallel(jobs, return_as="generator_unordered")(calls)
        except BrokenProcessPool:
            raise HedgerowError(
                "A worker process died, perhaps for lack of memory. Finished work is kept: run"
                " the same command again, with fewer `--jobs`."
            ) from None


def _on_dask(
    packed: bytes,
    tasks: Iterable[Any],
    scheduler: str,
    on_failure: Callable[[Exception], Any] | None,
) -> Finished[Any]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError("`--scheduler` needs Dask. Install Hedgerow's `dask` extra.") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        # Submitted, not scattered: the scheduler can then make it again if a worker dies.
        parcel = client.submit(bytes, packed, pure=False)
        submitted = (
            (client.submit(_from_parcel, parcel, _pickled(task), pure=False), position)
            for position, task in enumerate(tasks)
        )
        ahead = None if isinstance(tasks, Sized) else 2 * sum(client.nthreads().values()) + 1
        positions = dict(islice(submitted, ahead))
        running = as_completed(positions, loop=client.loop)
        for future in running:
            following = dict(islice(submitted, 1))
            positions |= following
            running.update(following)
            try:
                result = future.result()
            except Exception as error:
                if on_failure is None:
                    raise
                result = on_failure(error)
            yield positions.pop(future), result


def _pack(start: object, plugins: Collection[type[Plugin]]) -> bytes:
    """`start`, with the code of the plugins that a worker may not be able to import."""
    origins = {plugin: default_registry().origin(plugin) for plugin in plugins}
    installed = {p: code_digest(p) for p, origin in origins.items() if origin.version}
    homes = {package_of(plugin.__module__) for plugin in installed}
    loose = {p.__module__ for p in origins if package_of(p.__module__) not in homes}
    modules = [sys.modules[name] for name in loose if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return _pickled((start, origins, installed))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _pickled(value: object) -> bytes:
    packed = io.BytesIO()
    _PortablePickler(packed).dump(value)
    return packed.getvalue()


class _PortablePickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        """A `WindowsPath` would not load on a Linux worker, nor a `PosixPath` on Windows."""
        if isinstance(value, Path):
            return Path, (value.as_posix(),)
        return super().reducer_override(value)


@functools.lru_cache(maxsize=1)
def _unpack(parcel: bytes) -> Any:
    start, origins, installed = pickle.loads(parcel)
    for plugin, origin in origins.items():
        if plugin not in installed:
            default_registry().adopt(plugin, origin)
        elif code_digest(plugin) != installed[plugin]:
            raise HedgerowError(
                f"A worker runs other code for Hedgerow or for {origin} than this machine does."
                " Install the same versions there, and restart the workers."
            )
    _one_thread()
    return start()


def _from_parcel(parcel: bytes, task: bytes) -> Any:
    return _unpack(parcel)(pickle.loads(task))


def _from_file(path: Path, parent: int, position: int, task: bytes) -> tuple[int, Any]:
    _exit_with(parent)
    return position, _from_parcel(_read(path), task)


_read = functools.lru_cache(maxsize=1)(Path.read_bytes)


@functools.cache
def _exit_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers, so they watch for it."""

    def watch() -> None:
        # Not by `os.getppid`, which on Windows goes on naming a parent that has died.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    if os.getpid() != parent:
        threading.Thread(target=watch, daemon=True).start()


def _one_thread() -> Any:
    import scipy.linalg  # noqa: F401  # SciPy has a BLAS of its own, which must be loaded first.

    return threadpool_limits(1)
