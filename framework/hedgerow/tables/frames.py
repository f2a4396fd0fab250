"""A DataFrame -> `UncertainData`."""

from typing import Any

from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.tables.first_reading import FirstReading
from hedgerow.tables.formats import frame_table
from hedgerow.tables.layout import Layout
from hedgerow.tables.missing import settle_missing
from hedgerow.tables.options import ColumnOptions
from hedgerow.tables.pivot import pivoted
from hedgerow.tables.rows import Rows
from hedgerow.tables.sentinels import Watch, warn_of_sentinels


def first_examples_in(frame: Any, options: ColumnOptions) -> UncertainData:
    """The examples that the options describe, with the layout that reads more like them."""
    if options.missing == "drop":
        problem = "The labels would no longer match the rows. Use `frame.dropna()` first."
        raise InputError(problem, ("missing",))
    rows = FirstReading(frame_table(frame), options).rows()
    settle_missing(rows, options.missing, can_drop=False)
    data = rows.data(frame)
    data.layout = rows.layout
    return data


def examples_in(frame: Any, layout: Layout) -> tuple[UncertainData, Any]:
    """The examples that a saved layout reads, and their ids."""
    watch = Watch(layout.usual)
    rows = Rows.read(pivoted(frame_table(frame), layout.pivot), layout, watch)
    cure = "make those cells NaN, or train with `flags: {}`"
    warn_of_sentinels(watch.judged()[0], layout.owners(), cure)
    settle_missing(rows, "keep", can_drop=False)
    return rows.data(frame), rows.ids()
