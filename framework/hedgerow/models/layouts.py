"""Which columns of a table a model reads.

This is the one module of its layer that imports `tables`, and it does so late: a model reads
DataFrames, but tables are built on the layers below.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, cast

from hedgerow.data.inputs import Inputs
from hedgerow.plugin.validation import build

if TYPE_CHECKING:
    from hedgerow.tables import Layout


def layout_of(inputs: Inputs, columns: Collection[Any] = ()) -> "Layout":
    """The training table's layout; or the standard one, if it is all that fits the `columns`."""
    from hedgerow.tables import Layout

    standard = Layout.standard(inputs.names, inputs.knowledge, inputs.extras)
    own = cast("Layout | None", inputs.layout)
    return standard if not own or (_fits(standard, columns) and not _fits(own, columns)) else own


def layout_from(spec: dict[str, Any] | None) -> "Layout | None":
    from hedgerow.tables import Layout

    return build(Layout, spec) if spec else None


def _fits(layout: "Layout", columns: Collection[Any]) -> bool:
    return all(name in columns for name in layout.columns() if name != layout.id)
