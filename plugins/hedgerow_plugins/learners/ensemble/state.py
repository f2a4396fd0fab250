"""Fitted parts as the plain data that a model file holds, and back."""

from dataclasses import dataclass, fields
from typing import Any, dataclass_transform

_PARTS: dict[str, type["Part"]] = {}


@dataclass_transform(frozen_default=True, eq_default=False)
@dataclass(frozen=True, eq=False)
class Part:
    """A frozen dataclass that can be saved. Its name and its fields are part of the file format."""

    def __init_subclass__(cls) -> None:
        _PARTS[cls.__name__] = dataclass(frozen=True, eq=False)(cls)


def pack(value: Any) -> Any:
    """Replace each `Part` in a value by a dict of its name and its fields."""
    if isinstance(value, Part):
        own = {field.name: pack(getattr(value, field.name)) for field in fields(value)}
        return {"part": type(value).__name__, "fields": own}
    return [pack(item) for item in value] if isinstance(value, list) else value


def unpack(value: Any) -> Any:
    """Undo `pack`."""
    match value:
        case {"part": name, "fields": own}:
            return _PARTS[name](**{field: unpack(item) for field, item in own.items()})
        case list():
            return [unpack(item) for item in value]
    return value
