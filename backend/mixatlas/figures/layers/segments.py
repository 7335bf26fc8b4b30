"""The segments, with their borders, numbers and names."""

import numpy as np

from mixatlas.figures.cells import outlines, stroke
from mixatlas.figures.layers.base import Drawing, Layer, LayerOptions
from mixatlas.figures.layers.spots import spots
from mixatlas.figures.shading import Key, flat
from mixatlas.segments import Explorer
from mixatlas.som import GMixSOM


def draw(explorer: Explorer, options: LayerOptions) -> Drawing:
    som, segments = explorer.som, explorer.segmentation.segments
    positions = explorer.segmentation.positions()
    keys = [Key(label=f"{s.id} · {s.name}", colour=s.colour) for s in segments]
    labels, colours = [keys[at].label for at in positions], [key.colour for key in keys]
    shading = flat("Segments", positions, labels, colours, [] if options.compact else keys)

    x, y = middles(som, positions).T
    badges = {
        "type": "scatter",
        "mode": "markers+text",
        "x": x,
        "y": y,
        "text": [str(segment.id) for segment in segments],
        "textfont": {"color": "#1c2330", "size": 12, "weight": 600},
        "marker": {"color": "#ffffff", "size": 24 if len(segments) < 30 else 18},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    marks = [
        spots(explorer, explorer.hits > 0, "rgba(255, 255, 255, 0.25)", rim=None),
        stroke(np.vstack(list(outlines(som, positions).values())), "#ffffff", 2),
    ]
    caption = "Each colour is a segment: a region of similar rows. Larger spots hold more rows."
    if not (explorer.digest.grouping.clear or som.guide_):
        caption += " The data has no clear groups, so the borders are a convenience."
    return Drawing(shading, caption, marks, labels=[badges])


def middles(som: GMixSOM, groups: np.ndarray) -> np.ndarray:
    """Return for each group the most central of its units that lie deepest inside its border."""
    neighbours, depths = som.neighbours_, np.zeros(len(groups), int)
    inner = ((neighbours >= 0) & (groups[neighbours] == groups[:, None])).all(axis=1)
    while inner.any():
        depths += inner
        inner &= inner[neighbours].all(axis=1)
    found = []
    for group in range(groups.max() + 1):
        own = som.positions_[groups == group]
        off_centre = np.square(own - own.mean(axis=0)).sum(axis=1)
        found.append(own[np.lexsort((off_centre, -depths[groups == group]))[0]])
    return np.array(found)


LAYER = Layer("Segments", draw)
