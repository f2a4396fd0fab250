"""Where a plugin came from, and a digest of its code."""

import functools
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


@dataclass(frozen=True)
class Origin:
    """A distribution and its version; or, with no version, a file or module."""

    name: str
    version: str | None = None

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


def code_digest(cls: type) -> str:
    """A digest that changes whenever the code behind the class may have.

    It covers the whole package of the class and of each base, since helpers matter too. Code with
    no file, as in a notebook, can change unseen, and so never has the same digest twice.
    """
    packages = {package_of(base.__module__) for base in cls.__mro__}
    digests = []
    for name in sorted(packages - sys.stdlib_module_names):
        file = getattr(sys.modules.get(name), "__file__", None)
        found = file is not None and Path(file).is_file()
        digests.append(_package_digest(name, str(file)) if found else uuid.uuid4().hex)
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()


@functools.cache
def _package_digest(name: str, file: str) -> str:
    """Cached, because the code that a process runs is the code that it first imported."""
    path = Path(file)
    sources = sorted(path.parent.rglob("*.py")) if path.name == "__init__.py" else [path]
    return hashlib.sha256(b"\0".join(source.read_bytes() for source in sources)).hexdigest()
