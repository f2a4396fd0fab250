"""Fitted parts, which the framework now saves itself."""

from typing import Any

from hedgerow import State as Part

__all__ = ["Part", "pack", "unpack"]


def pack(value: Any) -> Any:
    return value


unpack = pack
