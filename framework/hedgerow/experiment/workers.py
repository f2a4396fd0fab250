"""Where trials run: in this process, in local worker processes, or on a Dask cluster.

Every trial runs with one BLAS thread. That keeps workers from crowding each other, and makes the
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
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle
import psutil
from threadpoolctl import threadpool_limits

from hedgerow.errors import HedgerowError, InputError
from hedgerow.experiment.plan import Plan, Trial
from hedgerow.experiment.trials import TrialResult, TrialRunner
from hedgerow.plugin.origins import code_digest
from hedgerow.plugin.registry import default_registry

Finished = Generator[tuple[Trial, TrialResult], None, None]

_CONNECT_SECONDS = 10


def run_trials(plan: Plan, trials: Sequence[Trial], jobs: int, scheduler: str | None) -> Finished:
    """Each trial with its result, as it finishes. Closing the generator abandons the rest."""
    if scheduler and trials:
        return _on_dask(plan, trials, scheduler)
    return _on_joblib(plan, trials, jobs) if jobs != 1 and len(trials) > 1 else _here(plan, trials)


def _here(plan: Plan, trials: Sequence[Trial]) -> Finished:
    runner = TrialRunner(plan)
    with _one_thread():
        for trial in trials:
            yield trial, runner(trial)


def _on_joblib(plan: Plan, trials: Sequence[Trial], jobs: int) -> Finished:
    from concurrent.futures.process import BrokenProcessPool

    from joblib import Parallel, delayed, parallel_config

    with tempfile.TemporaryDirectory() as folder, parallel_config("loky", inner_max_num_threads=1):
        parcel = Path(folder, "plan")  # A file, so that the data goes to each worker only once.
        parcel.write_bytes(_pack(plan))
        parallel = Parallel(jobs, return_as="generator_unordered")
        try:
            yield from parallel(delayed(_from_file)(parcel, os.getpid(), trial) for trial in trials)
        except BrokenProcessPool:
            raise HedgerowError(
                "A worker process died, perhaps for lack of memory. Finished fits are kept: run"
                " the same command again, with fewer `--jobs`."
            ) from None


def _on_dask(plan: Plan, trials: Sequence[Trial], scheduler: str) -> Finished:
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
        parcel = client.submit(bytes, _pack(plan), pure=False)
        futures = client.map(_from_parcel, [tuple(t) for t in trials], parcel=parcel, pure=False)
        trial_of = dict(zip(futures, trials, strict=True))
        for future in as_completed(futures, loop=client.loop):
            try:
                result = future.result()
            except Exception as error:
                result = TrialResult.of_failure(error)
            yield trial_of[future], result


def _pack(plan: Plan) -> bytes:
    """The plan, with the code of the plugins that a worker may not be able to import."""
    registry = default_registry()
    origins = {plugin: registry.origin(plugin) for plugin in plan.plugins}
    installed = {p: code_digest(p) for p, origin in origins.items() if origin.version}
    homes = {plugin.__module__.partition(".")[0] for plugin in installed}
    loose = {p.__module__ for p in origins if p.__module__.partition(".")[0] not in homes}
    modules = [sys.modules[name] for name in loose if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    packed = io.BytesIO()
    try:
        _PortablePickler(packed).dump((plan, origins, installed))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return packed.getvalue()


class _PortablePickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        """A `WindowsPath` would not load on a Linux worker, nor a `PosixPath` on Windows."""
        if isinstance(value, Path):
            return Path, (value.as_posix(),)
        return super().reducer_override(value)


@functools.lru_cache(maxsize=1)
def _unpack(parcel: bytes) -> TrialRunner:
    plan, origins, installed = pickle.loads(parcel)
    for plugin, origin in origins.items():
        if plugin not in installed:
            default_registry().adopt(plugin, origin)
        elif code_digest(plugin) != installed[plugin]:
            raise HedgerowError(
                f"A worker runs other code for Hedgerow or for {origin} than this machine does."
                " Install the same versions there, and restart the workers."
            )
    _one_thread()
    return TrialRunner(plan)


def _from_parcel(trial: tuple[Any, ...], parcel: bytes) -> TrialResult:
    return _unpack(parcel)(Trial(*trial))


def _from_file(path: Path, parent: int, trial: Trial) -> tuple[Trial, TrialResult]:
    _exit_with(parent)
    return trial, _unpack(_read(path))(trial)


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
