"""A run's output folder: its lock, its journal, and the files that it owns."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hedgerow.config.loading import Experiment
from hedgerow.errors import InputError
from hedgerow.experiment.journal import Journal
from hedgerow.files import move_all, require_replaceable, write_synced, writing

#: Files that every run writes, so that a clash is found before the fits.
_OUTPUTS = ("summary.csv", "splits.csv", "config.yaml", "report.html")
_STATE = ".hedgerow"
#: The files that the last run wrote, with their digests; and the config that it ran.
_MANIFEST, _OWNER = f"{_STATE}/outputs.json", f"{_STATE}/config.json"


class OutputFolder:
    """Unless forced, it never replaces one of the `inputs`, or a file that no run left as it is."""

    def __init__(self, path: Path, inputs: Sequence[Path] = (), force: bool = False) -> None:
        self.path, self._inputs, self._force = path, inputs, force
        self._state = path / _STATE
        self.journal = Journal(self._state / "fits.jsonl")

    @contextmanager
    def claimed(self, on_wait: Callable[[], object]) -> Iterator[None]:
        """Hold the folder for one run at a time. The lock goes when its process does."""
        if not self._state.exists():  # So that a refusal leaves nothing behind.
            self._require_replaceable(_OUTPUTS)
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
            self._require_replaceable(_OUTPUTS)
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
        self._require_replaceable(files)
        owner = self._read(_OWNER) if self._holds(config) else []
        digests = {name: _digest(content) for name, content in files.items()}
        records = {_MANIFEST: digests, _OWNER: owner or self._spellings(config)}
        contents = {name: json.dumps(record) for name, record in records.items()} | dict(files)

        swap = self._state / "swap"
        targets = {name: (self.path / name).resolve() for name in contents}  # A link stays a link.
        renewed = set(map(str.casefold, contents))  # Some disks ignore case.
        stale = [self.path / n for n in self._read(_MANIFEST) if n.casefold() not in renewed]
        places = [*targets.values(), *filter(self._holds, stale)]
        leaving = [path for path in places if path.is_file()]
        cure = "The folder is as it was, and the same command writes the results without fitting."
        shutil.rmtree(swap, ignore_errors=True)
        try:
            for name, content in contents.items():
                with writing(self.path / name, cure):
                    write_synced(swap / "new" / name, content)
                    if targets[name].is_file():
                        shutil.copymode(targets[name], swap / "new" / name)
            with writing(None, cure):
                move_all(
                    [(path, swap / str(i)) for i, path in enumerate(leaving)]
                    + [(swap / "new" / name, target) for name, target in targets.items()]
                )
        finally:
            shutil.rmtree(swap, ignore_errors=True)

    def _require_replaceable(self, names: Iterable[str]) -> None:
        """Check these files, and those of the last run, which leave."""
        manifest = self._read(_MANIFEST)
        if isinstance(manifest, list):  # The first two releases kept no digests.
            manifest = dict.fromkeys(manifest)
        own = {str(self.path / name).casefold(): digest for name, digest in manifest.items()}

        def is_own(path: Path) -> bool:
            return own.get(str(path).casefold(), "") in (None, _digest(path.read_bytes()))

        for name in dict.fromkeys([*names, *manifest]):
            require_replaceable(self.path / name, self._inputs, is_own, self._force)

    def _read(self, record: str) -> Any:
        path = self.path / record
        return json.loads(path.read_bytes()) if path.exists() else []

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.path.resolve())

    def _spellings(self, config: Path) -> list[str]:
        """The config's path from here, which holds if both move; and in full, if only this does."""
        full = config.resolve()
        try:
            return [Path(os.path.relpath(full, self.path.resolve())).as_posix(), str(full)]
        except ValueError:  # On another Windows drive.
            return [str(full)]


def _digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()
