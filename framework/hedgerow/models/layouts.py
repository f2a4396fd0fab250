"""Which columns of a table a model reads."""

from collections.abc import Collection
from typing import Any, cast

from hedgerow.data.annotated import column_names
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


def with_table_columns(
    inputs: Inputs, X: Any, y: Any, about_y: dict[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """y and what is known of it, with whatever the caller left to the columns of a table X."""
    layout = cast(Layout | None, inputs.layout)
    if not (layout and _fits(layout, column_names(X))):
        return y, about_y
    from hedgerow.tables import read_about_y

    given = {name: value for name, value in about_y.items() if value is not None}
    found, errors = read_about_y(X, layout, y), {"y_std", "y_minus", "y_plus"}
    overruled = errors if errors & given.keys() else ()
    kept = {name: value for name, value in found.items() if name not in overruled}
    return kept.pop("y", y), kept | given


def _fits(layout: Layout, columns: Collection[Any]) -> bool:
    return all(name in columns for name in layout.columns() if name != layout.id)
