"""Data sources: options -> labelled examples."""

from hedgerow_plugins.sources.synthetic import Synthetic
from hedgerow_plugins.sources.table import Table
from hedgerow_plugins.sources.uci import Ionosphere, Sonar, Wisconsin
from hedgerow_plugins.sources.wdbc import WDBC

__all__ = ["WDBC", "Ionosphere", "Sonar", "Synthetic", "Table", "Wisconsin"]
