"""A model file's envelope: its format version, its checksum, and the plugins that it needs."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hedgerow.errors import InputError
from hedgerow.models.encoding import Encoder, decode
from hedgerow.models.migrations import MIGRATIONS
from hedgerow.plugin.origins import Origin
from hedgerow.plugin.registry import default_registry

FORMAT = "hedgerow-model"
FORMAT_VERSION = 3
MAX_BYTES = 1 << 30


def dump_parts(parts: Mapping[str, Any]) -> str:
    """The text of a file that holds a model's parts."""
    encoder, origin = Encoder(), default_registry().origin
    model = encoder.encode(parts)
    model["plugins"] = [
        {"kind": cls.kind, "name": cls.name, "origin": str(origin(cls))}
        for cls in dict.fromkeys(type(plugin) for plugin in encoder.plugins)
    ]
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "hedgerow": version("hedgerow")}
    return json.dumps({**header, "sha256": _checksum(model), "model": model}) + "\n"


def parse_parts(text: str | bytes) -> dict[str, Any]:
    """The parts in the text of a file of any format version."""
    document = json.loads(text)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("It is not a Hedgerow model. Pass a file from a run's `models` folder.")
    if document["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"It has format version {document['format_version']}, from a newer Hedgerow; this one"
            f" reads up to {FORMAT_VERSION}. Upgrade Hedgerow."
        )
    model = document["model"]
    if _checksum(model) != document["sha256"]:
        raise ValueError("its checksum does not match")
    for older in range(document["format_version"], FORMAT_VERSION):
        model = MIGRATIONS[older](model)
    _require_plugins(model.pop("plugins"))
    parts: dict[str, Any] = decode(model)
    return parts


@contextmanager
def reading(path: Path) -> Iterator[bytes]:
    """The file's content. Whatever goes wrong with it in the block gets a message that names it."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"It is larger than the limit of {MAX_BYTES >> 20} MiB.")
        yield path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"Cannot load the model {path}. {error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(
            f"Cannot load the model {path}. It is damaged ({error}). Copy or save it again."
        ) from None


def _require_plugins(needed: list[dict[str, str]]) -> None:
    """A built-in does not stand in for a third party's plugin of the same name."""
    loaded = {
        (e.plugin.kind, e.plugin.name, e.origin.built_in) for e in default_registry().entries()
    }
    absent = dict.fromkeys(
        f"the {plugin['kind']} plugin '{plugin['name']}' from {plugin['origin']}"
        for plugin in needed
        if (plugin["kind"], plugin["name"], Origin(plugin["origin"].split()[0]).built_in)
        not in loaded
    )
    if absent:
        raise InputError(
            f"It needs {' and '.join(absent)}, not loaded here. Install or register each, or pass"
            " its file with `--plugin`."
        )


def _checksum(model: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(model, sort_keys=True).encode()).hexdigest()
