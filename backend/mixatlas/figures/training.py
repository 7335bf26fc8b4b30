"""How a map's error fell while it trained."""

from typing import TYPE_CHECKING

import plotly.graph_objects as go

from mixatlas.data.colours import colour_of
from mixatlas.figures.theme import make_figure

if TYPE_CHECKING:
    from mixatlas.som import GMixSOM

_PHASES = {"grow": "Growing", "order": "Ordering", "tune": "Fine-tuning"}


def training_curve(som: "GMixSOM") -> go.Figure:
    """Draw the MSE of each epoch, coloured by phase."""
    traces = []
    for index, (phase, name) in enumerate(_PHASES.items()):
        epochs = {n: epoch for n, epoch in enumerate(som.history_, 1) if epoch.phase == phase}
        if not epochs:
            continue
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": name,
                "x": list(epochs),
                "y": [epoch.mse for epoch in epochs.values()],
                "customdata": [[e.units, e.radius, e.rows] for e in epochs.values()],
                "line": {"color": colour_of(index), "width": 2},
                "marker": {"size": 5},
                "hovertemplate": "Epoch %{x}: MSE %{y:.4g}<br>%{customdata[0]:,} units, radius "
                "%{customdata[1]:.2f}<br>%{customdata[2]:,} rows<extra></extra>",
            }
        )
    return make_figure(
        traces,
        xaxis={"title": {"text": "Epoch"}, "showgrid": False},
        yaxis={"title": {"text": "MSE"}, "rangemode": "tozero"},
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        showlegend=True,
    )
