"""The look that all figures share, and the escaping that keeps users' text as text."""

import html
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go

if TYPE_CHECKING:
    from mixatlas.target import Target

FONT = "Inter Variable, Inter, system-ui, sans-serif"

# Backgrounds are transparent and these inks are mid-tones, so that one figure suits a light and
# a dark page.
INK = "#7b8494"
RULE = "rgba(128, 138, 155, 0.22)"
ACCENT = "#0f8f9c"

# Okabe and Ito's colours, then Tol's muted ones: both sets are made for colour-blind readers.
_PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#999933", "#882255", "#44aa99", "#ddcc77", "#aa4499", "#117733", "#cc6677"),
)
_COLD_TO_WARM = ("#245f9e", "#56b4e9", "#f0e442", "#e69f00", "#ad4612")


def colour_of(index: int) -> str:
    """Return the colour of a class, value or segment, the same in every view."""
    return _PALETTE[index % len(_PALETTE)]


def class_colours(target: "Target") -> list[str]:
    """Return each class's colour. The bins of a numeric target run from cold to warm."""
    n_classes = len(target.labels)
    if target.kind == "class":
        return [colour_of(code) for code in range(n_classes)]
    last = len(_COLD_TO_WARM) - 1
    return [_COLD_TO_WARM[round(last * code / (n_classes - 1))] for code in range(n_classes)]


def plain(text: object) -> str:
    """Escape text for a Plotly label, which would otherwise read tags, ``%{`` and ``$`` in it."""
    return html.escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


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
        "colorway": list(_PALETTE),
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"font": {"family": FONT}, "namelength": -1},
        "xaxis": axis,
        "yaxis": axis,
    }
    return go.Figure(
        {"data": traces, "layout": {"template": {"layout": look}, **layout}}, _validate=False
    )
