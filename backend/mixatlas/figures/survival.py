"""Kaplan-Meier curves by segment."""

from typing import Any

import plotly.graph_objects as go

from mixatlas._core.wording import shorten
from mixatlas.figures.theme import INK, make_figure, plain
from mixatlas.segments.survival import Survival, SurvivalCurve

_MOST_BANDS = 4  # More intervals would hide each other, and the curves.


def survival_figure(survival: Survival) -> go.Figure:
    """Draw each segment's curve. Up to four have their 95% intervals shaded.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> from mixatlas.segments import survival_of
    >>> frame = examples.drink()[:200].assign(ended=[0, 1] * 100)
    >>> explorer = Explorer(analyze(frame, columns=["N1"], guided=False), frame)
    >>> survival_figure(survival_of(explorer, time="N2", event="ended")).layout.xaxis.title.text
    'N2'
    """
    curves = survival.curves
    bands = (
        [edge for curve in curves for edge in _band(curve)] if len(curves) <= _MOST_BANDS else []
    )
    lines = [
        _steps(curve, curve.survival, 2.5)
        | {
            "name": plain(shorten(f"{curve.segment} · {curve.name}", 40)),
            "customdata": [*zip(curve.low, curve.high, strict=True)],
            "hovertemplate": "%{y:.0%} at %{x} (%{customdata[0]:.0%} to %{customdata[1]:.0%})",
        }
        for curve in curves
    ]
    half = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0.5, "y1": 0.5}
    return make_figure(
        bands + lines,
        xaxis={
            "title": {"text": plain(shorten(survival.time, 48))},
            "tickvals": survival.ticks,
            "rangemode": "tozero",
        },
        yaxis={"title": {"text": "Without the event"}, "range": [0, 1.02], "tickformat": ".0%"},
        shapes=[half | {"layer": "below", "line": {"color": INK, "width": 1, "dash": "dot"}}],
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "tracegroupgap": 0},
        showlegend=True,
        height=440,
    )


def _steps(curve: SurvivalCurve, heights: list[float], width: float) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": curve.times,
        "y": heights,
        "line": {"shape": "hv", "color": curve.colour, "width": width},
        "legendgroup": str(curve.segment),
    }


def _band(curve: SurvivalCurve) -> list[dict[str, Any]]:
    quiet = {"showlegend": False, "hoverinfo": "skip"}
    red, green, blue = bytes.fromhex(curve.colour[1:])
    fill = {"fill": "tonexty", "fillcolor": f"rgba({red}, {green}, {blue}, 0.14)"}
    return [_steps(curve, curve.low, 0) | quiet, _steps(curve, curve.high, 0) | quiet | fill]
