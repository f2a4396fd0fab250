"""Printing users' text where the output's encoding lacks a character of it."""

import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def any_text_printable(encoding: str | None = None) -> Iterator[None]:
    """Escape what cannot be encoded. With an `encoding`, redirected output gets that one.

    Windows would otherwise write redirected output in its legacy code page.
    """
    with ExitStack() as stack:
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                stack.callback(stream.reconfigure, encoding=stream.encoding, errors=stream.errors)
                chosen = None if stream.isatty() else encoding
                stream.reconfigure(encoding=chosen, errors="backslashreplace")
        yield
