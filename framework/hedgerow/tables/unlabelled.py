"""The old home of `read_blocks`, until its last caller has moved."""

from hedgerow.tables.examples.unlabelled import read_blocks

__all__ = ["read_blocks"]
