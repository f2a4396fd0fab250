"""A run's output folder: its lock, its journal, and the files that it owns."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from hedgerow.config.loading import Experiment
from hedgerow.errors import InputError
from hedgerow.experiment.journal import Journal
from hedgerow.files import move_all, write_synced, writing

_OUTPUTS = ("summary.csv", "splits.csv", "config.yaml", "report.html", "models", "figures")
_STATE = ".hedgerow"
#: The names of the files that the last run wrote, and the config that it ran.
_MANIFEST, _OWNER = f"{_STATE}/outputs.json", f"{_STATE}/config.json"


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = path / _STATE
        self.journal = Journal(self._state / "fits.jsonl")

    @contextmanager
    def claimed(self, on_wait: Callable[[], object]) -> Iterator[None]:
        """Hold the folder for one run at a time. The lock goes when its process does."""
        if not self._state.exists():
            self._refuse_foreign([name for name in _OUTPUTS if (self.path / name).exists()])
        lock = FileLock(self._state / "lock")
        try:
            self._state.mkdir(parents=True, exist_ok=True)
            for folder in self.path, self._state:
                tempfile.TemporaryFile(dir=folder).close()
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
        except OSError as error:
            message = f"Cannot write to {self.path}: {error.strerror}. Choose another `--out`."
            raise InputError(message) from None
        try:
            yield
        finally:
            lock.release()

    def require_owner(self, experiment: Experiment) -> None:
        """Refuse to replace the results of another config that has the same name."""
        owner, config = self._read(_OWNER), experiment.document.path
        if not owner or set(owner) & set(self._spellings(config)) or self._holds(config):
            return
        with suppress(OSError):
            if (self.path / "config.yaml").read_bytes() == experiment.resolved.encode():
                return  # The same experiment, in a file that was renamed.
        raise InputError(
            f"{self.path} holds the results of another config, {(self.path / owner[0]).resolve()}."
            f" Give {config} a `name` of its own, or replace them with `--out {self.path}`."
        )

    def publish(self, files: Mapping[str, str | bytes], config: Path) -> None:
        """Replace the last run's files with these, by relative path: all of them, or none.

        They are written aside first. Then every old file moves out before a new one moves in, so
        that not even a kill leaves the files of two runs side by side.
        """
        earlier = self._read(_MANIFEST)
        own = set(map(str.casefold, earlier))  # Some disks ignore case.
        self._refuse_foreign(
            [name for name in files if name.casefold() not in own and (self.path / name).exists()]
        )
        owner = self._read(_OWNER) if self._holds(config) else []
        records = {_MANIFEST: list(files), _OWNER: owner or self._spellings(config)}
        contents = {name: json.dumps(record) for name, record in records.items()} | dict(files)

        swap = self._state / "swap"
        new, old = swap / "new", swap / "old"
        paths = {name: self.path / name for name in [*earlier, *records]}
        leaving = [name for name, path in paths.items() if path.exists() and self._holds(path)]
        cure = "The folder is as it was, and the same command writes the results without fitting."
        shutil.rmtree(swap, ignore_errors=True)
        try:
            for name, content in contents.items():
                with writing(self.path / name, cure):
                    write_synced(new / name, content)
            with writing(None, cure):
                move_all(
                    [(self.path / name, old / name) for name in leaving]
                    + [(new / name, self.path / name) for name in contents]
                )
        finally:
            shutil.rmtree(swap, ignore_errors=True)

    def _read(self, record: str) -> list[str]:
        path = self.path / record
        return list(json.loads(path.read_bytes())) if path.exists() else []

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.path.resolve())

    def _spellings(self, config: Path) -> list[str]:
        """The config's path from here, which holds if both move; and in full, if only this does."""
        full = config.resolve()
        try:
            return [Path(os.path.relpath(full, self.path.resolve())).as_posix(), str(full)]
        except ValueError:  # On another Windows drive.
            return [str(full)]

    def _refuse_foreign(self, names: list[str]) -> None:
        if names:
            raise InputError(
                f"{self.path / names[0]} was not written by a run here, and would be overwritten."
                " Choose another `--out`, or move it away."
            )
