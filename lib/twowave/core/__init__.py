"""The numerical core: arrays in, arrays out. No files, plans or plots."""

import lazy_loader

# The main names are in __init__.pyi. Each loads on first use, so that `crps` needs no pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
