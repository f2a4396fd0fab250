"""`State`: fitted quantities that a model file can hold."""

from dataclasses import dataclass, fields
from typing import Any, dataclass_transform

#: As a field's metadata, this keeps the field out of the file. It needs a default.
UNSAVED = {"saved": False}

_CLASSES: dict[str, type["State"]] = {}


@dataclass_transform(frozen_default=True, eq_default=False)
@dataclass(frozen=True, eq=False)
class State:
    """A frozen dataclass that a saved model can hold, for a plugin that learns more than arrays.

    A subclass lists its fields as a dataclass does. Each holds what `get_state` may return, or
    another `State`. The class's name and its fields become part of the file's format.
    """

    def __init_subclass__(cls, kw_only: bool = False, eq: bool = False) -> None:
        dataclass(frozen=True, eq=eq, kw_only=kw_only)(cls)
        _CLASSES[_name(cls)] = cls


def fields_of(state: State) -> tuple[str, dict[str, Any]]:
    """The name under which the state is saved, and the fields that are."""
    saved = [field.name for field in fields(state) if field.metadata.get("saved", True)]
    return _name(type(state)), {name: getattr(state, name) for name in saved}


def state_from(name: str, saved: dict[str, Any]) -> State:
    """Undo `fields_of`. Only a class that is already defined can be built."""
    return _CLASSES[name](**saved)


def _name(cls: type) -> str:
    """The class's name within its package. A script or a loose file has no lasting package."""
    package = cls.__module__.partition(".")[0]
    return cls.__name__ if package.startswith("_") else f"{package}.{cls.__name__}"
