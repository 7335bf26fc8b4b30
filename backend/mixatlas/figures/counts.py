"""How stable and how well separated the segments are, at each count."""

from typing import Any

import plotly.graph_objects as go

from mixatlas.data.colours import colour_of
from mixatlas.errors import MixatlasError
from mixatlas.figures.theme import ACCENT, INK, RULE, make_figure
from mixatlas.segments import Explorer


def count_figure(explorer: Explorer) -> go.Figure:
    """Draw stability and separation against the number of segments, and mark the suggested one.

    Separation is the share of the variation between rows that lies between segments. A dotted line
    shows the same for tables without groups.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> [trace.name for trace in count_figure(explorer).data]
    ['Separation', 'Separation by chance']
    """
    grouping = explorer.digest.grouping
    if not grouping.cuts:
        raise MixatlasError(
            "Comparing numbers of segments needs enough rows, and a map that no target guides."
        )
    counts = [cut.count for cut in grouping.cuts]

    def line(name: str, values: list[Any], colour: str, dash: str = "solid") -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "lines+markers" if dash == "solid" else "lines",
            "name": name,
            "x": counts,
            "y": values,
            "line": {"color": colour, "width": 2, "dash": dash},
            "marker": {"size": 7},
            "hovertemplate": f"{name}: %{{y:.0%}}<extra></extra>",
        }

    traces = [
        line("Separation", [cut.explained for cut in grouping.cuts], colour_of(1)),
        line("Separation by chance", [cut.by_chance for cut in grouping.cuts], INK, "dot"),
    ]
    if grouping.cuts[0].stability is not None:
        traces.insert(0, line("Stability", [cut.stability for cut in grouping.cuts], ACCENT))
    band = {"x0": grouping.suggested - 0.3, "x1": grouping.suggested + 0.3, "y0": 0, "y1": 1}
    look = {"fillcolor": RULE, "line": {"width": 0}, "layer": "below"}
    label = {"text": "suggested", "showarrow": False, "yanchor": "bottom"}
    return make_figure(
        traces,
        xaxis={"title": {"text": "Segments"}, "dtick": 1, "showgrid": False},
        yaxis={"range": [0, 1.04], "tickformat": ".0%"},
        shapes=[{"type": "rect", "yref": "paper", **band, **look}],
        annotations=[{"x": grouping.suggested, "y": 0.02, **label}],
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        showlegend=True,
        hovermode="x unified",
        height=260,
    )
