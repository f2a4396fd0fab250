"""A run's output folder: its lock, its journal of finished fits, and the files that it owns."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hedgerow.errors import InputError
from hedgerow.experiment.trials import TrialResult
from hedgerow.files import write_atomically

_OUTPUTS = ("summary.csv", "splits.csv", "config.yaml", "report.html", "models", "figures")


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = path / ".hedgerow"
        self._journal = self._state / "fits.jsonl"
        self._manifest = self._state / "outputs.json"

    @contextmanager
    def claimed(self, on_wait: Callable[[], object]) -> Iterator[None]:
        """Hold the folder for one run at a time. The lock goes when its process does."""
        foreign = [name for name in _OUTPUTS if (self.path / name).exists()]
        if foreign and not self._state.exists():
            raise InputError(
                f"{self.path / foreign[0]} was not written by a run here, and would be overwritten."
                " Choose another `--out`, or move it away."
            )
        try:
            self._state.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"Cannot write to {self.path}: {error.strerror}. Choose another `--out`."
            raise InputError(message) from None
        lock = FileLock(self._state / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def finished(self) -> dict[str, TrialResult]:
        """The journal, by trial key. A line that a crash cut short is just a fit to do again."""
        results = {}
        for line in self._journal.read_bytes().splitlines() if self._journal.exists() else []:
            try:
                key, fields = json.loads(line)
                results[key] = TrialResult(**fields)
            except (ValueError, TypeError):
                continue
        return results

    @contextmanager
    def journal(
        self, kept: Mapping[str, TrialResult]
    ) -> Iterator[Callable[[str, TrialResult], object]]:
        """Start the journal again from `kept`, and give a function that adds to it."""

        def line(key: str, result: TrialResult) -> str:
            return json.dumps([key, vars(result)]) + "\n"

        write_atomically(self._journal, "".join(map(line, kept, kept.values())))
        with self._journal.open("a", buffering=1) as file:
            yield lambda key, result: file.write(line(key, result))

    def publish(self, files: Mapping[str, str | bytes]) -> None:
        """Write the files, by relative path, and remove those that only an earlier run wrote."""
        earlier = json.loads(self._manifest.read_bytes()) if self._manifest.exists() else []
        for name in set(earlier) - set(files):
            if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink(missing_ok=True)
        write_atomically(self._manifest, json.dumps(list(files)))
        for name, content in files.items():
            write_atomically(self.path / name, content)
