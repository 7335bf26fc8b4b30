"""Refit a map to a table's next version, report the drift and judge the result."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
