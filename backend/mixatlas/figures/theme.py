"""The look that all figures share, and the escaping that keeps users' text as text."""

import html
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from mixatlas.data.colours import PALETTE

FONT = "Inter Variable, Inter, system-ui, sans-serif"

# Backgrounds are transparent and these inks are mid-tones, so that one figure suits a light and
# a dark page.
INK = "#7b8494"
RULE = "rgba(128, 138, 155, 0.22)"
ACCENT = "#0f8f9c"


def plain(text: object) -> str:
    """Escape text for a Plotly label, which would otherwise read tags, ``%{`` and ``$`` in it."""
    return html.escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def axis_of_labels(labels: Sequence[str]) -> dict[str, Any]:
    """Return an axis with escaped ``labels`` at 0, 1, 2...

    Marks are placed by position, since Plotly would read a label such as "2024" as a number.
    """
    return {"tickvals": list(range(len(labels))), "ticktext": list(labels), "showgrid": False}


def make_figure(traces: list[dict[str, Any]], **layout: Any) -> go.Figure:
    """Build a figure from plain nested dictionaries, in the shared look.

    Plotly's validation is skipped because it takes longer than everything else in a request;
    the tests validate instead. So spell properties in full: no ``marker_size`` shorthand.
    """
    axis = {"gridcolor": RULE, "linecolor": RULE, "zeroline": False, "automargin": True}
    look = {
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "colorway": list(PALETTE),
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"font": {"family": FONT}, "namelength": -1},
        "xaxis": axis,
        "yaxis": axis,
    }
    return go.Figure(
        {"data": traces, "layout": {"template": {"layout": look}, **layout}}, _validate=False
    )
