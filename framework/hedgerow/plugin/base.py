"""What all plugins have in common."""

from abc import ABC
from collections.abc import Iterator
from typing import Any, ClassVar

from hedgerow.plugin.declared import Declared


class Plugin(Declared, ABC):
    """A named implementation of one kind's interface. Its docstring is its documentation."""

    #: What configs call it.
    name: ClassVar[str]
    #: What the data must have: any of "spread", "bounds" and "replicates".
    needs: ClassVar[tuple[str, ...]] = ()

    #: Set by each kind: its key in the registry, and its name in a sentence.
    kind: ClassVar[str]
    noun: ClassVar[str]

    def spec(self) -> dict[str, Any]:
        """The name and the parameters as plain data, as a config would give them."""
        return {"name": self.name, **super().spec()}

    def _saved_params(self) -> dict[str, Any]:
        """The parameters that a saved model needs in order to predict."""
        return self.get_params()


class Product:
    """An object that a plugin makes, such as its sets. A bug in one is blamed on its package."""

    noun: ClassVar[str]


def plugins_in(value: Any) -> Iterator[Plugin]:
    """Every plugin in some parameters, those inside other plugins included."""
    if isinstance(value, Plugin):
        yield value
    if isinstance(value, Declared):
        value = value.get_params()
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from plugins_in(item)
