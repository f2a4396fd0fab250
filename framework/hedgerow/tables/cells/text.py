"""A text file, compressed or not, as blocks of whole lines."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hedgerow.errors import InputError

MAX_LINE = 1 << 24
_ENCODING_CURE = (
    "Save it as UTF-8, or set `encoding`: Windows programs often write cp1252 or utf-16."
)


def _only_member(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search("^__MACOSX/|/$", name)]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files. Unpack the table from it.")
        try:
            return archive.open(names[0])
        except RuntimeError as error:  # It is encrypted, or packed by an unknown method.
            raise InputError(f"Cannot read {path}: {error}. Unpack the table from it.") from None


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


@dataclass
class TextFile:
    path: Path
    stream: io.TextIOWrapper
    #: The number of the next line.
    line: int = 1

    @classmethod
    @contextmanager
    def opened(cls, path: Path, encoding: str) -> Iterator["TextFile"]:
        opener = _OPENERS.get(path.suffix.lower(), partial(Path.open, mode="rb"))
        try:
            # Bad bytes are let through, for `block` to refuse with their line.
            with io.TextIOWrapper(opener(path), encoding, errors="surrogateescape") as stream:
                yield cls(path, stream)
        except UnicodeError:
            raise InputError(f"{path} is not {encoding} text. {_ENCODING_CURE}") from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise InputError(f"Cannot read {path}: {error}. Copy or save it again.") from None

    def block(self, size: int) -> str:
        """The fewest whole lines that have `size` characters; "" at the end of the file."""
        text, rest = self.stream.read(size - 1), self.stream.readline(MAX_LINE)
        if len(rest) == MAX_LINE:
            raise InputError(f"{self.path} has a line over the limit of {MAX_LINE:,} characters.")
        text = (text + rest).removeprefix("\ufeff")
        try:
            text.isascii() or text.encode()
        except UnicodeEncodeError as error:
            line = self.line + text.count("\n", 0, error.start)
            raise InputError(
                f"{self.path}, line {line}: This is not {self.stream.encoding} text."
                f" {_ENCODING_CURE}"
            ) from None
        if text and not text.endswith("\n"):
            text += "\n"
        self.line += text.count("\n")
        return text
