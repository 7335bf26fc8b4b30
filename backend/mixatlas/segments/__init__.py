"""From a map to an answer: segments, profiles, rules and unusual rows."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
