"""The segments, with their borders and names."""

import textwrap
from typing import Any

import numpy as np

from mixatlas.figures.cells import outlines, stroke
from mixatlas.figures.layers.base import Drawing, LayerOptions
from mixatlas.figures.layers.spots import spots
from mixatlas.figures.shading import Key, flat
from mixatlas.figures.theme import plain
from mixatlas.insights import Explorer, Segment
from mixatlas.som import GMixSOM

# A segment with a smaller share of the units has room for its number only.
_ROOM_FOR_A_NAME = 0.04


def draw(explorer: Explorer, _: LayerOptions) -> Drawing:
    som, segments = explorer.som, explorer.segmentation.segments
    positions = explorer.segmentation.positions()
    titles = [f"{segment.id} · {segment.name}" for segment in segments]
    roomy = np.bincount(positions) >= _ROOM_FOR_A_NAME * len(positions)
    keys = [
        Key(label=title, colour=segment.colour)
        for title, segment, named in zip(titles, segments, roomy, strict=True)
        if not named
    ]
    colours = [segment.colour for segment in segments]
    shading = flat("Segments", positions, [titles[at] for at in positions], colours, keys)

    borders = np.vstack(list(outlines(som, positions).values()))
    veil = "rgba(255, 255, 255, 0.22)"
    marks = [spots(explorer, explorer.hits > 0, veil, rim="rgba(0, 0, 0, 0)")]
    marks.append(stroke(borders, "#ffffff", 2))
    depths = _depths(som, positions)
    names = [
        _name(segment, som.positions_[positions == at], depths[positions == at], roomy[at])
        for at, segment in enumerate(segments)
    ]
    caption = "Each colour is a segment: a region of similar rows. A spot’s size shows its rows."
    if not explorer.digest.grouping.clear:
        caption += " The data has no clear groups, so the borders are a convenience."
    return Drawing(shading, caption, marks, annotations=names)


def _depths(som: GMixSOM, groups: np.ndarray) -> np.ndarray:
    """Return how many steps each unit lies inside its group's border."""
    neighbours = som.neighbours_
    depths = np.zeros(len(groups), int)
    inner = ((neighbours >= 0) & (groups[neighbours] == groups[:, None])).all(axis=1)
    while inner.any():
        depths += inner
        inner &= inner[neighbours].all(axis=1)
    return depths


def _name(segment: Segment, centres: np.ndarray, depths: np.ndarray, roomy: bool) -> dict[str, Any]:
    deepest = centres[depths == depths.max()]
    x, y = deepest[np.square(deepest - centres.mean(axis=0)).sum(axis=1).argmin()]
    lines = textwrap.wrap(segment.name, 22, max_lines=3, placeholder="…") if roomy else []
    return {
        "x": x,
        "y": y,
        "text": f"<b>{segment.id}</b> {'<br>'.join(map(plain, lines))}".rstrip(),
        "showarrow": False,
        "font": {"size": 11, "color": "#1c2330"},
        "bgcolor": "rgba(255, 255, 255, 0.9)",
        "borderpad": 3,
    }
