"""Visual mining: plots of the chosen columns, and a decision tree that a person builds in them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
