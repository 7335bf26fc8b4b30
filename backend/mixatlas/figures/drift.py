"""Where new rows gather on a map, and how its figures move from run to run."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from mixatlas.figures.layers.base import Drawing
from mixatlas.figures.map import draw_map
from mixatlas.figures.shading import DIVERGING, graded
from mixatlas.figures.theme import ACCENT, INK, make_figure, plain
from mixatlas.retraining.report import Drift, Standing
from mixatlas.segments import Explorer
from mixatlas.segments.tallies import ratio

_DOUBLINGS: dict[float, str] = {
    -2: "a quarter",
    -1: "half",
    0: "the same",
    1: "twice",
    2: "four times",
}
_MARKS = {
    "promoted": ("Promoted", ACCENT, "circle"),
    "held": ("Held", INK, "circle-open"),
    "refused": ("Refused", "#d55e00", "x"),
}


class Point(NamedTuple):
    label: str
    outcome: str
    standing: Standing


def unit_drift(explorer: Explorer, drift: Drift) -> go.Figure:
    """Shade each unit by how its share of the rows has changed, beyond what chance would give."""
    counts = np.array([drift.units_before, drift.units_after])
    # A single unit has too few rows to say much, so each is pooled with its neighbours.
    neighbours = explorer.som.neighbours_
    before, after = counts + (counts[:, neighbours] * (neighbours >= 0)).sum(axis=2)
    pooled, share = before + after, drift.rows_after / (drift.rows_before + drift.rows_after)
    excess = after - share * pooled
    # By chance, the most extreme of n units lies about sqrt(2 ln n) standard deviations out.
    by_chance = np.sqrt(2 * np.log(len(pooled)) * pooled * share * (1 - share))
    excess -= excess.clip(-by_chance, by_chance)
    odds = ratio(share * pooled + excess, (1 - share) * pooled - excess) * (1 - share) / share
    doublings = np.log2(np.where(excess == 0, 1, odds))
    labels = [f"{new:,} of the new rows, {old:,} of the earlier" for old, new in counts.T.tolist()]
    shading = graded(
        "Share of rows", doublings, labels, DIVERGING, _DOUBLINGS.__getitem__, (-2, 2), 1
    )
    caption = "Orange regions take more of the new rows than of the earlier ones, and blue fewer."
    return draw_map(explorer, Drawing(shading, caption))


def trend(points: Sequence[Point]) -> go.Figure:
    """Draw MSE and, with a target, entropy. A line joins the maps that were promoted."""
    if not points:
        return make_figure([])
    measures = {"mse": "MSE, in the first map’s distance"}
    if any(point.standing.entropy is not None for point in points):
        measures["entropy"] = "Entropy of the target, in bits"
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    for panel, (measure, title) in enumerate(measures.items()):
        axis = str(panel + 1) if panel else ""
        for outcome, (name, colour, symbol) in _MARKS.items():
            shown = {at: point for at, point in enumerate(points) if point.outcome == outcome}
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines+markers" if outcome == "promoted" else "markers",
                    "name": name,
                    "showlegend": not panel,
                    "x": list(shown),
                    "y": [getattr(point.standing, measure) for point in shown.values()],
                    "xaxis": f"x{axis}",
                    "yaxis": f"y{axis}",
                    "text": [plain(point.label) for point in shown.values()],
                    "hovertemplate": f"%{{text}}: %{{y:.4g}}<extra>{name}</extra>",
                    "line": {"color": colour, "width": 2},
                    "marker": {"color": colour, "symbol": symbol, "size": 9},
                    "cliponaxis": False,
                }
            )
        left, ticks = 0.54 * panel, range(0, len(points), len(points) // 10 + 1)
        layout[f"xaxis{axis}"] = {
            "domain": [left, left + 0.46 if len(measures) > 1 else 1],
            "anchor": f"y{axis}",
            "tickvals": list(ticks),
            "ticktext": [plain(points[at].label) for at in ticks],
            "showgrid": False,
        }
        highest = max(getattr(point.standing, measure) or 0 for point in points)
        layout[f"yaxis{axis}"] = {"anchor": f"x{axis}", "range": [0, 1.2 * highest or 1]}
        place = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"].append(
            {"text": title, "x": left, "y": 1, "showarrow": False, **place}
        )
    return make_figure(
        traces,
        margin={"l": 8, "r": 8, "t": 28, "b": 8},
        showlegend=True,
        legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": -0.15, "itemclick": False},
        **layout,
    )
