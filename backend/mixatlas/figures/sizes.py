"""How large each segment has been, from one scoring to the next."""

from collections.abc import Sequence

import plotly.graph_objects as go

from mixatlas._core.wording import shorten
from mixatlas.figures.theme import make_figure, plain
from mixatlas.retraining.report import SegmentSize

_MOST_TICKS = 8


def sizes_over_time(history: Sequence[tuple[str, Sequence[SegmentSize]]]) -> go.Figure:
    """Draw a line for each segment, under its latest name. ``history`` has (label, sizes) pairs."""
    latest = {segment.id: segment for _, sizes in history for segment in sizes}
    counts = [{segment.id: segment.size for segment in sizes} for _, sizes in history]
    labels = [plain(label) for label, _ in history]
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": plain(f"{segment.id}. {shorten(segment.name, 40)}"),
            "x": list(range(len(history))),
            "y": [sizes.get(segment.id) for sizes in counts],
            "text": labels,
            "hovertemplate": "%{text}: %{y:,}",
            "line": {"color": segment.colour, "width": 2},
            "marker": {"color": segment.colour, "size": 7},
            "cliponaxis": False,
        }
        for _, segment in sorted(latest.items())
    ]
    ticks = range(0, len(history), len(history) // _MOST_TICKS + 1)
    return make_figure(
        traces,
        xaxis={
            "tickvals": list(ticks),
            "ticktext": [labels[at] for at in ticks],
            "showgrid": False,
        },
        yaxis={"rangemode": "tozero", "tickformat": ",d"},
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1.04, "yanchor": "bottom"},
    )
