"""Users' text, made fit for MLflow: one bad key would lose its whole batch."""

import re
from itertools import count

_MAX_KEY = 200
_CODE = re.compile(r"(`[\w .,:=/-]+`)")
_MARKUP = re.compile(r"[\\`*\[\]<>&~|#@]|:(?=\S)|(?<![^\W_])_|_(?![^\W_])")


class Keys:
    """Gives each name a valid key of its own, the same every time."""

    def __init__(self) -> None:
        self._keys: dict[tuple[str, str], str] = {}

    def __call__(self, name: str, role: str = "") -> str:
        """Names that are alike but have different roles get different keys."""
        if (name, role) not in self._keys:
            stem = re.sub(r"[^\w.\- ]|^\.", "_", name)[:_MAX_KEY] or "_"
            taken = {key.casefold() for key in self._keys.values()}
            keys = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
            self._keys[name, role] = next(key for key in keys if key.casefold() not in taken)
        return self._keys[name, role]


def model_name(text: str) -> str:
    """MLflow refuses a few characters here, the dot among them. A number keeps a look-alike."""
    return re.sub(r"""[/:%"']""", "_", text).replace(".", "\N{ONE DOT LEADER}")[:_MAX_KEY]


def markdown(text: str) -> str:
    """Markdown that shows as the text, but for keys and paths in backticks, which show as code."""
    parts = _CODE.split(text)
    parts[::2] = [_MARKUP.sub(lambda found: f"&#{ord(found[0])};", part) for part in parts[::2]]
    return "".join(parts)
