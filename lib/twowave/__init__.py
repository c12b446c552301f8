"""Does a baseline help to forecast its follow-up? Locked analyses of two-wave cohorts."""

import lazy_loader

__version__ = "0.4.0"

# The names are in __init__.pyi. Each loads on first use, so that a command starts without NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
