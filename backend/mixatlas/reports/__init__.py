"""Files that explain an analysis to someone who never saw the tool: a page, slides, a workbook."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
