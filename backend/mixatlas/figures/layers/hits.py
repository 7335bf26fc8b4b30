"""How many rows each unit holds."""

import numpy as np

from mixatlas.figures.layers.base import Drawing, Layer, LayerOptions
from mixatlas.figures.shading import VALUES, graded
from mixatlas.segments import Explorer


def draw(explorer: Explorer, _: LayerOptions) -> Drawing:
    hits = np.where(explorer.hits > 0, explorer.hits, np.nan)
    shading = graded("Rows in the unit", hits, [""] * len(hits), VALUES, "{:,.0f}".format, finest=1)
    return Drawing(shading, "The darker a cell, the more rows it holds.")


LAYER = Layer("Rows", draw)
