"""From tables to examples.

    file or DataFrame -> `Table` -> (options) -> `Layout` -> `Rows` -> UncertainData, labels, groups

The modules imported here are light: pyarrow and pandas load when a table is first read.
"""

from hedgerow.data.uncertain import FrameReader, UncertainData
from hedgerow.tables.layout import Layout
from hedgerow.tables.reader import TableReader, data_from_frame

__all__ = ["Layout", "TableReader", "UncertainData"]

FrameReader.read = data_from_frame
