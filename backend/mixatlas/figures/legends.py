"""A map's keys and colour scale. They get the same room on every layer, so the map stays put."""

import re
import textwrap
from typing import Any

import numpy as np

from mixatlas.figures.cells import Trace
from mixatlas.figures.layers.base import Drawing
from mixatlas.figures.shading import Shading
from mixatlas.figures.theme import INK, plain

_MAX_KEYS = 40
_BESIDE, _BELOW = 184, 68
_LINE, _MAX_LINES = 21, 28


def legends(drawing: Drawing, has_empty: bool, compact: bool) -> tuple[list[Trace], dict[str, Any]]:
    """Return the traces that exist only for their legend, and the layout that places them."""
    shading = drawing.shading
    keys = shading.legend[:_MAX_KEYS]
    room = max(1, min(3, _MAX_LINES // max(len(keys), 1)))
    traces = [_key(_wrapped(k.label, compact, room), k.colour, "circle", 11) for k in keys]
    if has_empty and not compact:
        traces.append(_key("no rows", INK, "x-thin", 7))
    if shading.ticks:
        traces.append(_scale(shading, compact))

    legend: dict[str, Any] = {
        "title": {"text": _wrapped(drawing.keys_title, compact), "font": {"size": 12}},
        "itemclick": False,
        "itemdoubleclick": False,
    }
    margin = {"l": 0, "r": 0, "t": 0, "b": 0}
    if compact:
        above = {"y": 1, "yanchor": "bottom"}
        legend |= {"orientation": "h", "x": 0.5, "xanchor": "center"}
        legend |= above if shading.ticks else {"y": -0.01, "yanchor": "top"}
        margin["b"] = _BELOW
    else:
        legend |= {
            "x": 1.015,
            "y": 0.96,
            "yanchor": "top",
            "maxheight": 0.45 if shading.ticks else 0.94,
        }
        margin |= {"r": _BESIDE, "autoexpand": False}  # Expanding would draw everything twice.
    return traces, {"showlegend": True, "legend": legend, "margin": margin}


def _wrapped(text: str, compact: bool, n_lines: int = 3) -> str:
    text = re.sub("([≤≥<=]) ", "\\1\u00a0", text)  # A sign stays with its value.
    lines = textwrap.wrap(
        text, 44 if compact else _LINE, max_lines=1 if compact else n_lines, placeholder="…"
    )
    return "<br>".join(map(plain, lines))


def _unplaced(marker: dict[str, Any], **more: Any) -> Trace:
    nowhere = {"x": [None], "y": [None], "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "markers", "marker": marker, **nowhere, **more}


def _key(name: str, colour: str, symbol: str, size: int) -> Trace:
    rim = {"color": INK, "width": 0.8}
    return _unplaced({"color": colour, "symbol": symbol, "size": size, "line": rim}, name=name)


def _scale(shading: Shading, compact: bool) -> Trace:
    bar = {
        "title": {"text": _wrapped(shading.title, compact), "side": "top", "font": {"size": 12}},
        "tickvals": [tick.position for tick in shading.ticks],
        "ticktext": [plain(tick.label) for tick in shading.ticks],
        "tickfont": {"size": 11},
        "ticks": "outside",
        "ticklen": 4,
        "tickcolor": "rgba(0, 0, 0, 0)",
        "thickness": 10,
        "outlinewidth": 0,
    }
    if compact:
        bar |= {"orientation": "h", "y": 0, "yanchor": "top", "ypad": 8, "len": 0.8, "tickangle": 0}
    else:
        bar |= {"x": 1.015, "xpad": 16, "y": 0.02, "yanchor": "bottom", "len": 0.48}
    stops = np.linspace(0, 1, len(shading.palette)).tolist()
    scale = [list(stop) for stop in zip(stops, shading.palette, strict=True)]
    marker = {"color": [0], "cmin": 0, "cmax": 1, "colorscale": scale, "showscale": True}
    return _unplaced(marker | {"colorbar": bar}, showlegend=False)
