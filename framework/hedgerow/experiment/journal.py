"""The record of finished fits, from which a run resumes."""

import json
from collections.abc import Collection
from itertools import accumulate
from pathlib import Path

from hedgerow.experiment.trials import TrialResult
from hedgerow.files import write_atomically, writing

#: How much is kept of the fits that the current run does not need. The oldest go first.
SPARE_BYTES = 256 * 2**20

_CURE = "Finished fits are kept: the same command resumes."


class Journal:
    """A file with a line of JSON for each fit: its key and its result."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def resume(self, keys: Collection[str], fresh: bool = False) -> dict[str, TrialResult]:
        """The finished fits among `keys`. With `fresh`, those are forgotten instead.

        A line that a crash cut short is just a fit to do again.
        """
        lines = self._path.read_bytes().splitlines(keepends=True) if self._path.exists() else []
        wanted = {f"[{json.dumps(key)}".encode() for key in keys}
        results, own, spare = {}, [], []
        for line in lines:
            if line.partition(b",")[0] not in wanted:
                spare += [line] if line.endswith(b"\n") else []
            elif not fresh and (entry := _parsed(line)):
                results[entry[0]] = entry[1]
                own.append(line.rstrip() + b"\n")
        room = sum(size <= SPARE_BYTES for size in accumulate(map(len, reversed(spare))))
        if (kept := [*spare[len(spare) - room :], *own]) != lines:
            with writing(self._path, _CURE):
                write_atomically(self._path, b"".join(kept))
        return results

    def add(self, key: str, result: TrialResult) -> None:
        with writing(self._path, _CURE), self._path.open("ab") as file:
            file.write(json.dumps([key, vars(result)]).encode() + b"\n")


def _parsed(line: bytes) -> tuple[str, TrialResult] | None:
    try:
        key, fields = json.loads(line)
        return key, TrialResult(**fields)
    except (ValueError, TypeError):
        return None
