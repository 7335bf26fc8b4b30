"""Join, roll up and filter tables with DuckDB. Steps and their SQL load without it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
