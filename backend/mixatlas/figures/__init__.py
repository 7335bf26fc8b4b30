"""Every figure, as a Plotly figure: notebooks, the report and the web application share them.

Examples
--------
>>> from mixatlas import Explorer, analyze, examples
>>> frame = examples.drink()[:200]
>>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
>>> from mixatlas import figures
>>> figure = figures.map_figure(explorer, "segments")  # In a notebook, it shows itself.
>>> "plotly" in figure.to_html(include_plotlyjs=False)
True
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
