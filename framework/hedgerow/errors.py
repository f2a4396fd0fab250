"""Everything that Hedgerow raises or warns on purpose."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

KeyPath = tuple[str | int, ...]


class HedgerowError(Exception):
    """A failure whose message is complete without a traceback."""


class InputError(HedgerowError, ValueError):
    """A mistake in the command, the config or the data.

    `path` leads to the offending key, so that a config can add its file and line.
    """

    def __init__(self, message: str, path: KeyPath = ()) -> None:
        super().__init__(message, path)
        self.message = message
        self.path = path

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.path))}: {self.message}" if self.path else self.message

    def under(self, *keys: str | int) -> "InputError":
        """Place the mistake under more keys of the config.

        Parameters
        ----------
        *keys : the keys that lead to `path`.

        Returns
        -------
        An error with the longer path.
        """
        return InputError(self.message, (*keys, *self.path))


class NotAvailableError(InputError):
    """The quantity has no meaning for this model, such as a Gaussian risk under a kernel."""


class PluginError(HedgerowError):
    """A plugin broke its interface."""


class SolverError(HedgerowError):
    """A solver produced no hyperplane."""


class TrackingError(HedgerowError):
    """MLflow could not be reached or written to."""


class CollapsedModelWarning(UserWarning):
    """The fit gives every training example the same label."""


class DataWarning(UserWarning):
    """The data is usable, but probably not what was meant."""


class PluginWarning(UserWarning):
    """An installed plugin could not be loaded."""


@contextmanager
def under(*keys: str) -> Iterator[None]:
    """Place any mistake in the block under these keys of the config."""
    try:
        yield
    except InputError as error:
        raise error.under(*keys) from None


def suggest(word: object, choices: Iterable[str]) -> str:
    """Word the cure for an unknown name, for an error message.

    Parameters
    ----------
    word : the name that was given.
    choices : the names that exist.

    Returns
    -------
    A sentence that offers the nearest of them, or else lists them all.
    """
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := difflib.get_close_matches(str(word).casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[near[0]]}'?"
    names = list(by_folded.values())
    if not names:
        return "Remove it: there are none to choose from."
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else '.'}"
