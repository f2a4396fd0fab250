"""From tables to examples, in three steps, each of which imports only those before it.

    cells/      a file or a frame        -> `RawTable`, `Cells`
    roles/      options and the header   -> `ColumnRoles`
    examples/   the cells, by those      -> `UncertainData`, labels or targets, a `Layout` to save
    guessing/   the first rows           -> the options, for `hedgerow init`

Other packages use only the names in `__init__.pyi`. Each is imported on first use, so pyarrow and
pandas load only when a table is read.
"""

import lazy_loader

from hedgerow.data.uncertain import FrameReader
from hedgerow.tables.reader import data_from_frame

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

FrameReader.read = data_from_frame
