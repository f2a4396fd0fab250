"""Where a plugin came from, and a digest of its code."""

import hashlib
import sys
import traceback
import uuid
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from hedgerow.errors import PluginError

#: Starts the module name of a loose file.
LOOSE_PREFIX = "_hedgerow_file_"

_FIRST_SEEN: dict[tuple[str, Path], str] = {}


@dataclass(frozen=True)
class Origin:
    """A distribution and its version; or, with no version, a file or module."""

    name: str
    version: str | None = None

    @property
    def built_in(self) -> bool:
        return self.name == "hedgerow"

    def __str__(self) -> str:
        return f"{self.name} {self.version}" if self.version else self.name


def package_of(module: str) -> str:
    return module.partition(".")[0]


def origin_of(cls: type) -> Origin:
    """The origin of a class that no entry point vouches for."""
    if cls.__module__.startswith(LOOSE_PREFIX):
        return Origin(f"the file {cls.__module__.removeprefix(LOOSE_PREFIX).partition('_')[2]}.py")
    return Origin(f"the module {cls.__module__}")


def origin_of_entry_point(entry_point: metadata.EntryPoint) -> Origin:
    dist = entry_point.dist
    return Origin(dist.name, dist.version) if dist else Origin(entry_point.value)


def cause(error: BaseException, package: str) -> str:
    """An exception in words, with the last line of `package` that it passed through."""
    if isinstance(error, PluginError):
        return str(error)
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if package_of(frame.f_globals.get("__name__", "")) == package
    ]
    return f"{type(error).__name__}: {str(error).strip()}{places[-1] if places else ''}"


def code_digest(*classes: type) -> str:
    """A digest that changes whenever the code behind the classes may have.

    It covers the whole package of each class and of its bases, since helpers matter too.
    """
    packages = {package_of(base.__module__) for cls in classes for base in cls.__mro__}
    digests = map(_package_digest, sorted(packages - sys.stdlib_module_names))
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()


def _package_digest(name: str) -> str:
    """Never the same twice if the code that runs is unknown.

    That is so if it has no file, as in a notebook, or if its files have changed since this process
    first saw them, for it may or may not have been reloaded.
    """
    path = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    if path.is_file():
        sources = path.parent.rglob("*.py") if path.name == "__init__.py" else [path]
        # In the same order and with the same line ends on Windows as on its Linux workers.
        code = b"\0".join(source.read_bytes() for source in sorted(sources, key=Path.as_posix))
        digest = hashlib.sha256(code.replace(b"\r\n", b"\n")).hexdigest()
        if _FIRST_SEEN.setdefault((name, path), digest) == digest:
            return digest
    return uuid.uuid4().hex
