"""Plugins that learn from data, and what a saved model keeps of them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from hedgerow.plugin.base import Plugin
from hedgerow.plugin.checks import fault
from hedgerow.plugin.validation import build


class Stateful(Plugin):
    """A plugin that keeps what it learns in attributes whose names end in an underscore."""

    #: Attributes that the framework sets, and that a saved model does without.
    _transient: ClassVar[tuple[str, ...]] = ()

    def get_state(self) -> dict[str, Any]:
        """Collect what the plugin has learned, for a saved model.

        Override this and `set_state` to keep attributes of types that a file cannot hold.

        Returns
        -------
        The attributes by name. Each is None, a number, text, an array, a `State`, a fitted plugin,
        or a list, tuple or dict of these.
        """
        given = {*vars(build(type(self), self)), *self._transient}
        state = {
            name: value
            for name, value in vars(self).items()
            if name not in given and not isinstance(getattr(type(self), name, 0), cached_property)
        }
        for name in state:
            if not name.endswith("_"):
                raise fault(self, f"keeps `{name}`, which a saved model loses. Call it `{name}_`")
        return state

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Restore what the plugin had learned.

        Parameters
        ----------
        state : what `get_state` returned.
        """
        vars(self).update(state)
