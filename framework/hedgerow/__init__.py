"""Learning from data that comes with error bars, intervals or replicates.

The names in `__init__.pyi` and those of `hedgerow.testing` are public. Every other module is
internal. Names are imported on first use, so the command line starts without NumPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
