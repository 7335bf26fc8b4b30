"""The map, with one of its layers."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixatlas.errors import MixatlasError, TargetError
from mixatlas.figures.cells import Trace, crosses, fill, outlines, stroke
from mixatlas.figures.layers import LAYERS, LayerOptions
from mixatlas.figures.shading import NO_VALUE, Shading
from mixatlas.figures.theme import INK, make_figure, plain
from mixatlas.insights import Explorer
from mixatlas.insights.wording import count, listing, shorten

_BLANK = "rgba(128, 138, 155, 0.12)"
_RIM = "rgba(128, 138, 155, 0.45)"
_CLEAR = "rgba(0, 0, 0, 0)"
_MAX_KEYS = 16
_SCALE_HEIGHT = 66


def map_figure(explorer: Explorer, layer: str = "overview", **options: Any) -> go.Figure:
    """Draw the map with one of ``LAYERS``; ``options`` are the fields of :class:`LayerOptions`.

    The last trace, "units", is invisible. It has a point for each unit, with the unit's id in
    ``customdata``, for hover, click and lasso. ``layout.meta`` holds a ``title`` and a ``caption``
    as plain text.
    """
    if layer not in LAYERS:
        raise MixatlasError(f"There is no layer {layer!r}; choose {listing(list(LAYERS), 'or')}.")
    if LAYERS[layer].needs_target and not explorer.outcomes:
        raise TargetError(f"The layer {layer!r} needs a target, and this analysis has none.")
    drawing = LAYERS[layer].draw(explorer, LayerOptions(**options))
    som, shading, empty = explorer.som, drawing.shading, explorer.hits == 0

    traces = [
        fill(points, _BLANK, width=0) if shade == NO_VALUE else fill(points, shading.palette[shade])
        for shade, points in outlines(som, np.array(shading.shades)).items()
    ]
    traces.append(stroke(outlines(som, np.zeros(len(empty), int))[0], _RIM, 1))
    traces += drawing.marks
    traces += [_key(key.label, key.colour, "circle") for key in shading.legend[:_MAX_KEYS]]
    if empty.any():
        marks = crosses(som.positions_[empty])  # Dark on a light halo, to show on any colour.
        traces += [stroke(marks, "rgba(255, 255, 255, 0.5)", 2.4), stroke(marks, "#4a5262", 0.9)]
        traces.append(_key("no rows", INK, "x-thin"))
    if shading.ticks:
        traces.append(_scale(shading))

    low, high = som.positions_.min(axis=0) - 0.65, som.positions_.max(axis=0) + 0.65
    axis = {"visible": False, "constrain": "range"}
    return make_figure(
        [*traces, _units(explorer, shading)],
        xaxis=axis | {"range": [low[0], high[0]]},
        yaxis=axis | {"range": [low[1], high[1]], "scaleanchor": "x"},
        annotations=drawing.annotations,
        showlegend=True,
        legend={
            "title": {"text": plain(shorten(drawing.keys_title, 30))},
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            # Below, unless the scale is there, so that the map keeps its size between layers.
            **({"y": 1, "yanchor": "bottom"} if shading.ticks else {"y": -0.01, "yanchor": "top"}),
            "itemclick": False,
            "itemdoubleclick": False,
        },
        margin={"l": 4, "r": 4, "t": 32, "b": _SCALE_HEIGHT},
        # The pointer must reach a unit's centre from anywhere in its cell.
        hoverdistance=int(max(20, 600 / max(high - low))),
        hoverlabel={"bgcolor": "#1c2330", "bordercolor": "#566074", "font": {"color": "#ffffff"}},
        meta={"title": shading.title, "caption": drawing.caption},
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
        "marker": {"color": _CLEAR, "size": 4},
        "showlegend": False,
    }


def _unplaced(marker: dict[str, Any], **more: Any) -> Trace:
    """Return a trace without a point, which exists for its legend."""
    nowhere = {"x": [None], "y": [None], "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "markers", "marker": marker, **nowhere, **more}


def _key(label: str, colour: str, symbol: str) -> Trace:
    rim = {"color": INK, "width": 1 if symbol == "x-thin" else 0.5}
    marker = {"color": colour, "symbol": symbol, "size": 11 if symbol == "circle" else 7}
    return _unplaced(marker | {"line": rim}, name=plain(shorten(label, 44)))


def _scale(shading: Shading) -> Trace:
    stops = np.linspace(0, 1, len(shading.palette)).tolist()
    bar = {
        "orientation": "h",
        "title": {"text": plain(shorten(shading.title, 60)), "side": "top", "font": {"size": 12}},
        "tickvals": [tick.position for tick in shading.ticks],
        "ticktext": [plain(tick.label) for tick in shading.ticks],
        "tickangle": 0,
        "tickfont": {"size": 11},
        "y": 0,
        "yanchor": "top",
        "ypad": 8,
        "lenmode": "pixels",
        "len": 360 if max(len(tick.label) for tick in shading.ticks) > 7 else 280,
        "thickness": 9,
        "outlinewidth": 0,
    }
    scale = [list(stop) for stop in zip(stops, shading.palette, strict=True)]
    marker = {"color": [0], "cmin": 0, "cmax": 1, "colorscale": scale, "showscale": True}
    return _unplaced(marker | {"colorbar": bar}, showlegend=False)
