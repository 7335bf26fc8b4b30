"""Each unit's mix of classes."""

import numpy as np

from mixatlas.figures.cells import fill, roundness, wedges
from mixatlas.figures.layers.base import Drawing, Layer, LayerOptions
from mixatlas.figures.layers.spots import Spots, radii, spots
from mixatlas.segments import Explorer


def draw(explorer: Explorer, options: LayerOptions) -> Drawing:
    classes = Spots.of(explorer, options)
    counts, rows = classes.outcomes.weighted, classes.outcomes.weights
    shares = counts / np.where(rows > 0, rows, 1)[:, None]
    starts, largest = shares.cumsum(axis=1) - shares, np.where(rows > 0, counts.argmax(axis=1), -1)
    shown = np.flatnonzero(counts.any(axis=0)).tolist()

    # The largest slice is a whole disc under the others, which takes far fewer points.
    marks = [spots(explorer, largest == code, classes.colours[code]) for code in shown]
    n_corners = roundness(len(rows))
    centres, sizes = explorer.som.positions_, radii(explorer.unit_weights)
    for code in shown:
        at = (counts[:, code] > 0) & (largest != code)
        slices = wedges(centres[at], sizes[at], starts[at, code], shares[at, code], n_corners)
        marks.append(fill(slices, classes.colours[code]))
    name = classes.outcomes.target.name
    caption = f"A pie’s size shows its unit’s rows, and its slices their “{name}”."
    return classes.drawing(marks, shown, caption)


LAYER = Layer("Class pies", draw, needs_target=True)
