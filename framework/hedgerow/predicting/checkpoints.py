"""Which files of a folder a job has finished, so that it can go on after being killed."""

import hashlib
import json
import uuid
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from hedgerow.files import remove_drafts, write_atomically, writing
from hedgerow.models.encoding import Encoder, decode
from hedgerow.models.model import Model
from hedgerow.plugin.declared import plain
from hedgerow.plugin.origins import code_digest
from hedgerow.predicting.jobs import Job, Summary
from hedgerow.predicting.table import NewTable, visible_files


def job_key(table: NewTable, job: Job) -> str:
    """A digest of all that a file's result depends on, code included, but for the file."""

    def described(value: Any) -> Any:
        if isinstance(value, Job):
            return [type(value).__name__, vars(value)]
        if isinstance(value, Model):  # One that cannot be saved cannot be recognized either.
            return value.to_json() if value.learner.saves else uuid.uuid4().hex
        return plain(value)

    code = [code_digest(Model, *job.plugins), version("numpy"), version("scipy")]
    parts = json.dumps([job, table.layout.spec(), table.settings, code], default=described)
    return hashlib.sha256(parts.encode()).hexdigest()


@dataclass(frozen=True)
class Checkpoints:
    """The `folder` has each file's part under the file's own name, and a hidden record of it.

    A record counts only while the job, the file's content and the part's are all as it says.
    """

    folder: Path
    table: NewTable
    key: str

    @classmethod
    def of(cls, folder: Path, table: NewTable, job: Job) -> Self:
        return cls(folder.absolute(), table, job_key(table, job))

    def part_of(self, file: Path) -> Path:
        return self.folder / self.table.name_of(file)

    def version_of(self, file: Path) -> str:
        return f"{self.key}:{_digest(file)}"

    def record(self, file: Path, version: str, summary: Summary) -> None:
        part, fields = self.part_of(file), Encoder().encode(vars(summary))
        record = {"version": version, "part": _digest(part), "summary": fields}
        with writing(path := self._record_of(part), "Choose another `--out`."):
            write_atomically(path, json.dumps(record))

    def resume(self) -> dict[Path, Summary]:
        """The finished files. The parts that other jobs left are removed, so that none mix in."""
        finished = {}
        for file in self.table.files:
            record = self._read(self.part_of(file))
            if record and record["version"] == self.version_of(file):
                finished[file] = Summary(**decode(record["summary"]))
        if self.folder.is_dir():
            remove_drafts(self.folder)
            for part in set(visible_files(self.folder)) - set(map(self.part_of, finished)):
                if self._read(part) and not part.is_symlink():
                    part.unlink()
                    self._record_of(part).unlink()
        return finished

    def strangers(self) -> list[Path]:
        """The files that a reader of the folder would take for parts. They may be a user's."""
        return sorted(set(visible_files(self.folder)) - set(map(self.part_of, self.table.files)))

    def _record_of(self, part: Path) -> Path:
        return self.folder / ".finished" / f"{part.relative_to(self.folder)}.json"

    def _read(self, part: Path) -> dict[str, Any] | None:
        """The record of a part that is still as it was written."""
        path = self._record_of(part)
        record = json.loads(path.read_bytes()) if path.exists() else None
        return record if record and record["part"] == _digest(part) else None


def _digest(path: Path) -> str | None:
    if not path.exists():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
