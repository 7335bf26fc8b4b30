"""Turn a table of numbers and categories into a map.

Public names load on first use, so that importing a light module such as
``mixatlas.options`` does not pay for pandas, scikit-learn and numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
