"""Writing files safely: never over a user's work, whole or not at all, and with text as text."""

import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from hedgerow.errors import HedgerowError, InputError

_OPERATORS = tuple("=+-@\t\r")
# What a spreadsheet would evaluate: a leading operator, unless the cell is just a number or signs.
_FORMULA = re.compile(r"(?![+-]+\Z|[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)[=+\-@\t\r]")


def require_replaceable(
    path: Path,
    inputs: Iterable[Path],
    is_own: Callable[[Path], bool],
    force: bool = False,
) -> None:
    """Refuse an output that would cost the user a file, unless told to `force` it.

    Every command calls this before it writes. `inputs` are the files and folders that the command
    reads. `is_own` says whether an existing file is just as the command could have written it.
    """
    if force:
        return
    cure = "Choose another `--out`, or pass `--force` to write it anyway."
    for source in filter(Path.exists, inputs):
        if path.exists() and path.samefile(source):
            raise InputError(f"{path} is also an input, and would be lost. {cure}")
    if not is_replaceable(path, is_own):
        raise InputError(
            f"{path} exists, and was edited or not written by this command, so it would be lost."
            f" {cure}"
        )


def is_replaceable(path: Path, is_own: Callable[[Path], bool]) -> bool:
    try:
        return not (path.is_file() and path.stat().st_size) or is_own(path)
    except (OSError, ValueError):  # A file that cannot be read as the command's own is not.
        return False


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def write_synced(path: Path, content: str | bytes) -> None:
    with _synced(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A crash leaves the old version of the file or the new one, never half of either.

    The new version has the old one's mode. If `path` is a link, the file behind it is replaced.
    """
    if path.is_char_device() or path.is_fifo():  # Such as /dev/null, which must stay what it is.
        with path.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with _synced(draft) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def _synced(path: Path) -> Iterator[IO[bytes]]:
    """The block ends only when the disk has the content, or has said that it is full."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def remove_drafts(folder: Path) -> None:
    """Clear away what `replacing` had begun in processes that were killed."""
    for draft in folder.rglob(f".{'[0-9a-f]' * 32}.tmp"):
        draft.unlink(missing_ok=True)


def move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """Make each move, from and to. If one fails or is interrupted, undo those before it."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


@contextmanager
def writing(path: Path | None, cure: str = "") -> Iterator[None]:
    """Turn the system's refusal into a plain message. Without a path, it names the system's."""
    try:
        yield
    except OSError as error:
        # That is how Windows reports a file that is open, as in Excel.
        hint = " Close it, if another program has it open." * isinstance(error, PermissionError)
        message = f"Cannot write {path or error.filename}: {error.strerror}.{hint} {cure}"
        raise HedgerowError(message.strip()) from error


def csv_text(frame: Any) -> str:
    """A DataFrame as CSV, with an apostrophe before text that looks like a formula."""
    return str(defused(frame)[0].to_csv(index=False, lineterminator="\n"))


def defused(frame: Any, header: bool = True) -> tuple[Any, list[str]]:
    """A copy with an apostrophe before text that looks like a formula; and each such text."""
    import pandas as pd

    def needs_guard(cell: object) -> bool:
        return isinstance(cell, str) and bool(_FORMULA.match(cell))

    safe, changed = frame.copy(), list[str]()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        if frame[name].astype(str).str.startswith(_OPERATORS).any():  # Seldom, and quick to see.
            changed += filter(needs_guard, cells := frame[name].tolist())
            guarded = [f"'{cell}" if needs_guard(cell) else cell for cell in cells]
            safe[name] = pd.Series(guarded, index=frame.index, dtype=object)
    names = {name: f"'{name}" for name in frame if header and needs_guard(name)}
    return safe.rename(columns=names), [*changed, *names]


def undefused(cell: str) -> str:
    """The text of a cell before `defused`."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell[1:]) else cell
