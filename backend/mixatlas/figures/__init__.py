"""Every figure, as a Plotly figure: notebooks, the report and the web application share them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
