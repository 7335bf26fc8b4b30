"""The plots of visual mining as Plotly figures. None of them needs WebGL.

The scatter matrix and the parallel coordinates are for notebooks. The browser paints the same
:class:`PlotData` on canvases instead, since it redraws dozens of plots during one drag.
"""

from itertools import combinations
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixatlas._core.wording import shorten
from mixatlas.errors import ColumnError
from mixatlas.figures.theme import axis_of_labels, make_figure, plain
from mixatlas.mining.tree_summary import TreeSummary
from mixatlas.mining.views import MISSING_PLACE, PlotAxis, PlotData

_MOST_NUMBERED_CLASSES = 30
_RIGHT, _WRONG = "rgba(15, 143, 156, 0.45)", "rgba(229, 138, 69, 0.7)"


def scatter_matrix(view: PlotData, size: int = 5) -> go.Figure:
    """Draw every pair of the ``size`` columns that come first in the ranked pairs.

    A ``size`` of 2 enlarges the best pair.

    Examples
    --------
    >>> from mixatlas import Explorer, Workspace, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> analysis = analyze(frame, target="Class", columns=["N1", "N2"], guided=False)
    >>> explorer = Explorer(analysis, frame)
    >>> layout = scatter_matrix(Workspace(explorer).view(), size=2).layout
    >>> sorted([layout.xaxis.title.text, layout.yaxis.title.text])
    ['N1', 'N2']
    """
    names = [axis.column for axis in view.axes]
    leading = dict.fromkeys(name for pair in view.pairs for name in (pair.x, pair.y))
    shown = [names.index(name) for name in leading][:size]
    if len(shown) < 2:
        raise ColumnError("A scatter matrix needs at least two columns.")
    places, classes = np.array(view.points.places), np.array(view.points.classes)
    layout: dict[str, Any] = {"height": 640, "legend": {"title": {"text": plain(view.coloured_by)}}}
    traces, side = [], len(shown) - 1
    for slot in range(side):
        suffix, start = str(slot + 1) if slot else "", slot / side
        across, up = view.axes[shown[slot]], view.axes[shown[slot + 1]]
        bottom = f"y{side}" if side > 1 else "y"
        layout[f"xaxis{suffix}"] = _axis(across, start, side) | {"anchor": bottom}
        layout[f"yaxis{suffix}"] = _axis(up, (side - 1 - slot) / side, side) | {"anchor": "x"}
    for column, row in combinations(range(len(shown)), 2):
        for code, trace in enumerate(_class_traces(view)):
            x, y = places[[shown[column], shown[row]]][:, classes == code]
            cell = {"xaxis": f"x{column + 1}" if column else "x", "showlegend": row == 1}
            cell["yaxis"] = f"y{row}" if row > 1 else "y"
            marker = {"color": view.classes[code].colour, "size": 3 + 4 / side, "opacity": 0.7}
            traces.append(trace | cell | {"x": x, "y": y, "mode": "markers", "marker": marker})
    return make_figure(traces, **layout)


def parallel_coordinates(view: PlotData) -> go.Figure:
    """Draw each row as a line across the columns, each from its lowest value to its highest.

    Examples
    --------
    >>> from mixatlas import Explorer, Workspace, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> analysis = analyze(frame, target="Class", columns=["N1", "N2"], guided=False)
    >>> explorer = Explorer(analysis, frame)
    >>> sorted(parallel_coordinates(Workspace(explorer).view()).layout.xaxis.ticktext)
    ['N1', 'N2']
    """
    # A gap after each row lets one trace hold a whole class.
    places = np.vstack([view.points.places, np.full(len(view.points.rows), np.nan)]).T
    traces = []
    for code, trace in enumerate(_class_traces(view)):
        y = places[np.equal(view.points.classes, code)]
        x, line = np.indices(y.shape)[1], {"color": view.classes[code].colour, "width": 0.5}
        traces.append(trace | {"x": x.ravel(), "y": y.ravel(), "mode": "lines", "line": line})
    names = [plain(axis.column) for axis in view.axes]
    return make_figure(
        traces,
        xaxis={
            "tickvals": [*range(len(names))],
            "ticktext": names,
            "range": [-0.2, len(names) - 0.8],
        },
        yaxis={"tickvals": [MISSING_PLACE, 0, 1], "ticktext": ["missing", "lowest", "highest"]},
    )


def confusion_figure(summary: TreeSummary) -> go.Figure:
    """Draw the confusion matrix, shaded by each cell's share of its true class.

    Examples
    --------
    >>> from mixatlas import Explorer, Workspace, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> analysis = analyze(frame, target="Class", columns=["N1", "N2"], guided=False)
    >>> explorer = Explorer(analysis, frame)
    >>> workspace = Workspace(explorer)
    >>> confusion_figure(workspace.summarise(workspace.start())).layout.yaxis.title.text
    'True class'
    """
    counts, size = np.array(summary.accuracy.confusion), len(summary.classes)
    labels = [plain(shorten(each.label, 24)) for each in summary.classes]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    heatmap = {
        "type": "heatmap",
        "z": np.where(np.eye(size, dtype=bool), shares, -shares).round(3).tolist(),
        "zmin": -1,
        "zmax": 1,
        # Translucent, so that the page's own ink can be read on every cell.
        "colorscale": [[0, _WRONG], [0.5, "rgba(128, 138, 155, 0.06)"], [1, _RIGHT]],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "text": counts.tolist(),
        "hovertemplate": "%{y} taken for %{x}: %{text:,}<extra></extra>",
    }
    true, predicted = np.nonzero(counts * (size <= _MOST_NUMBERED_CLASSES))
    numbers = {
        "type": "scatter",
        "mode": "text",
        "x": predicted.tolist(),
        "y": true.tolist(),
        "text": [f"{rows:,}" for rows in counts[true, predicted]],
        "textfont": {"size": 14 if size < 10 else 10, "weight": 600},
        "hoverinfo": "skip",
    }
    axis = axis_of_labels(labels) | {"ticks": ""}
    return make_figure(
        [heatmap, numbers],
        xaxis=axis
        | {"title": {"text": "Predicted class"}, "side": "top", "range": [-0.5, size - 0.5]},
        yaxis=axis | {"title": {"text": "True class"}, "range": [size - 0.5, -0.5]},
        height=int(np.clip(150 + 30 * size, 220, 600)),
    )


def _class_traces(view: PlotData) -> list[dict[str, Any]]:
    return [
        {
            "type": "scatter",
            "name": plain(each.label),
            "legendgroup": str(code),
            "hoverinfo": "name",
        }
        for code, each in enumerate(view.classes)
    ]


def _axis(axis: PlotAxis, start: float, side: int) -> dict[str, Any]:
    ticks = axis.ticks[: max(8, 40 // side)]
    return {
        "domain": [start + 0.01, start + 1 / side - 0.01],
        "range": [1.5 * MISSING_PLACE * axis.has_missing, 1],
        "title": {"text": plain(axis.column)},
        "tickvals": [tick.place for tick in ticks] + [MISSING_PLACE] * axis.has_missing,
        "ticktext": [plain(tick.label) for tick in ticks] + ["missing"] * axis.has_missing,
    }
