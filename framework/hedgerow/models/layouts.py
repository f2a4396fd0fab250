"""Which columns of a table a model reads."""

from collections.abc import Collection
from typing import Any, cast

from hedgerow.data.inputs import Inputs
from hedgerow.plugin.validation import build
from hedgerow.tables import Layout


def layout_of(inputs: Inputs, columns: Collection[Any] = ()) -> Layout:
    """The training table's layout; or the standard one, if it is all that fits the `columns`."""
    standard = Layout.standard(inputs.names, inputs.knowledge, inputs.extras)
    own = cast(Layout | None, inputs.layout)
    return standard if not own or (_fits(standard, columns) and not _fits(own, columns)) else own


def layout_from(spec: dict[str, Any] | None) -> Layout | None:
    return build(Layout, spec) if spec else None


def _fits(layout: Layout, columns: Collection[Any]) -> bool:
    return all(name in columns for name in layout.columns() if name != layout.id)
