"""The map, with one of its layers."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixatlas._core.wording import count, listing
from mixatlas.errors import MixatlasError, TargetError
from mixatlas.figures.cells import LARGE_MAP, Trace, crosses, fill, in_one_loop, outlines, stroke
from mixatlas.figures.layers import LAYERS, LayerOptions
from mixatlas.figures.layers.base import Drawing
from mixatlas.figures.legends import legends
from mixatlas.figures.shading import NO_VALUE, Shading
from mixatlas.figures.theme import make_figure, plain
from mixatlas.segments import Explorer

_BLANK = "rgba(128, 138, 155, 0.12)"
_RIM = "rgba(128, 138, 155, 0.45)"
_CLEAR = "rgba(0, 0, 0, 0)"


def map_figure(explorer: Explorer, layer: str = "overview", **options: Any) -> go.Figure:
    """Draw the map with one of ``LAYERS``; ``options`` are the fields of :class:`LayerOptions`.

    The last trace, "units", is invisible. It has a point for each unit, with the unit's id in
    ``customdata``, for hover, click and lasso. ``layout.meta`` holds a ``title`` and a ``caption``
    as plain text.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> map_figure(explorer, "plane", column="N1").layout.meta["title"]
    'Mean N1'
    """
    if layer not in LAYERS:
        raise MixatlasError(f"There is no layer {layer!r}; choose {listing(list(LAYERS), 'or')}.")
    if LAYERS[layer].needs_target and not explorer.outcomes:
        raise TargetError(f"The layer {layer!r} needs a target, and this analysis has none.")
    chosen = LayerOptions(**options)
    return draw_map(explorer, LAYERS[layer].draw(explorer, chosen), chosen.compact)


def draw_map(explorer: Explorer, drawing: Drawing, compact: bool = False) -> go.Figure:
    """Turn any drawing into a figure, as :func:`map_figure` does a layer's."""
    som, shading, empty = explorer.som, drawing.shading, explorer.hits == 0
    low, high = som.positions_.min(axis=0) - 0.65, som.positions_.max(axis=0) + 0.65

    # Shapes overlap by about half a pixel, or antialiasing would let the page show between them.
    shapes = outlines(som, np.array(shading.shades), bleed=min(max(high - low) / 1100, 0.06))
    traces = [
        fill(points, _BLANK if shade == NO_VALUE else shading.palette[shade])
        for shade, points in shapes.items()
    ]
    traces.append(stroke(outlines(som, np.zeros(len(empty), int))[0], _RIM, 1))
    traces += drawing.marks
    if empty.any():
        marks = crosses(som.positions_[empty])  # Dark on a light halo, to show on any colour.
        traces += [stroke(marks, "rgba(255, 255, 255, 0.5)", 2.4), stroke(marks, "#4a5262", 0.9)]
    if len(empty) > LARGE_MAP:
        traces = [in_one_loop(trace) for trace in traces]
    keys, placing = legends(drawing, bool(empty.any()), compact)
    caption = drawing.caption
    if compact and empty.any():  # Its legend has no room for the cross.
        caption += " A cross marks a unit with no rows."

    axis = {"visible": False, "constrain": "range"}
    return make_figure(
        [*traces, *drawing.labels, *keys, _units(explorer, shading)],
        xaxis=axis | {"range": [low[0], high[0]]},
        yaxis=axis | {"range": [low[1], high[1]], "scaleanchor": "x"},
        **placing,
        # The pointer must reach a unit's centre from anywhere in its cell.
        hoverdistance=int(max(20, 600 / max(high - low))),
        hoverlabel={"bgcolor": "#1c2330", "bordercolor": "#566074", "font": {"color": "#ffffff"}},
        meta={"title": shading.title, "caption": caption},
    )


def _units(explorer: Explorer, shading: Shading) -> Trace:
    x, y = np.ascontiguousarray(explorer.som.positions_.T, np.float32)
    labels = {label: label and f"<b>{plain(label)}</b><br>" for label in set(shading.labels)}
    return {
        "type": "scatter",
        "name": "units",
        "mode": "markers",
        "x": x,
        "y": y,
        "customdata": list(range(len(x))),
        "hovertext": [
            f"{labels[label]}{count(rows, 'row')} in unit {unit}"
            for unit, (label, rows) in enumerate(
                zip(shading.labels, explorer.hits.tolist(), strict=True)
            )
        ],
        "hoverinfo": "text",
        # Hover and lasso work on the data, so the invisible points need not even be drawn.
        "marker": {"color": _CLEAR, "size": 4, "maxdisplayed": 1},
        "showlegend": False,
    }
