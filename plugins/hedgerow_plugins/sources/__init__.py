"""Data sources: options -> labelled examples."""

from hedgerow_plugins.sources.wdbc import WDBC

__all__ = ["WDBC"]
