"""A column's hierarchy: as a tree, as distances and as the paper's CPM matrix."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixatlas._core.wording import shorten
from mixatlas.data.colours import colour_of
from mixatlas.figures.theme import ACCENT, INK, axis_of_labels, make_figure, plain
from mixatlas.hierarchy import Hierarchy

_ROW_HEIGHT = 20
_CHARACTER_WIDTH = 7
_LEFT = -0.04
_LONGEST_LABEL = 32
_COLOURED_BELOW = 0.7
_MOST_CELLS_WITH_TEXT = 12
_MOST_TICKS = 60


def dendrogram(hierarchy: Hierarchy) -> go.Figure:
    """Draw the tree with its leaves on the left. Each group of close values has a colour.

    Examples
    --------
    >>> from mixatlas import GMixSOM, examples
    >>> tree = GMixSOM(shape=(2, 2)).fit(examples.drink()[:200]).hierarchies_["Drink"]
    >>> len(dendrogram(tree).data[-1].y) == len(tree.labels)  # A dot for each value.
    True
    """
    nodes = hierarchy.nodes()
    heights = [(node.start + node.stop - 1) / 2 for node in nodes]
    colours = [INK] * len(nodes)
    lines: dict[str, list[tuple[float | None, float | None]]] = {}
    n_groups = 0
    for index, node in enumerate(nodes[1:], 1):
        inherited, parent = colours[node.parent], nodes[node.parent]
        colours[index] = inherited
        if inherited == INK and node.stop - node.start > 1 and node.width < _COLOURED_BELOW:
            colours[index] = colour_of(n_groups)
            n_groups += 1
        elbow = [(node.width, heights[index]), (parent.width, heights[index])]
        elbow.append((parent.width, heights[node.parent]))
        lines.setdefault(inherited, []).extend([*elbow, (None, None)])

    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [x for x, _ in points],
            "y": [y for _, y in points],
            "line": {"color": colour, "width": 1.6},
            "hoverinfo": "skip",
        }
        for colour, points in lines.items()
    ]
    leaf_colours = {n.start: c for n, c in zip(nodes, colours, strict=True) if n.stop - n.start < 2}
    counts = np.array(hierarchy.counts)[hierarchy.order]
    traces.append(
        {
            "type": "scatter",
            "mode": "markers",
            "x": [0] * len(counts),
            "y": list(range(len(counts))),
            "marker": {
                "color": [leaf_colours[leaf] for leaf in range(len(counts))],
                "size": (5 + 11 * np.sqrt(counts / counts.max())).round(1).tolist(),
                "opacity": 1,
                "line": {"width": 0},
            },
            "text": _labels(hierarchy),
            "customdata": counts.tolist(),
            "hovertemplate": "%{text}<br>%{customdata:,} rows<extra></extra>",
        }
    )
    axis = _value_axis(hierarchy)
    ticks = [f"{text} ({count:,})" for text, count in zip(axis["ticktext"], counts, strict=True)]
    axis |= {"ticktext": ticks, "range": [len(counts) - 0.4, -0.6]}
    margin = {}
    if len(ticks) > _MOST_TICKS:  # Plotly takes seconds to measure hundreds of ticks.
        axis = {"visible": False, "range": axis["range"]}
        texts = {"mode": "text", "text": ticks, "textposition": "middle left", "cliponaxis": False}
        places = {"x": [_LEFT] * len(ticks), "y": list(range(len(ticks))), "hoverinfo": "skip"}
        traces.append({"type": "scatter", **texts, **places})
        margin = {"l": _CHARACTER_WIDTH * min(max(map(len, ticks)), _LONGEST_LABEL + 10)}
    return make_figure(
        traces,
        xaxis={"title": {"text": "Distance between values"}, "range": [_LEFT, 1.03], "side": "top"},
        yaxis=axis,
        margin=margin,
        height=80 + _ROW_HEIGHT * max(len(counts), 4),
        showlegend=False,
    )


def distance_heatmap(hierarchy: Hierarchy) -> go.Figure:
    """Draw the distance between each two values, in the order of the leaves."""
    return _heatmap(hierarchy, hierarchy.distances, "Distance", 1, darkest_at_zero=True)


def cpm_heatmap(hierarchy: Hierarchy) -> go.Figure:
    """Draw the depth of each two values' lowest common ancestor.

    Examples
    --------
    >>> from mixatlas import GMixSOM, examples
    >>> tree = GMixSOM(shape=(2, 2)).fit(examples.drink()[:200]).hierarchies_["Drink"]
    >>> len(cpm_heatmap(tree).data[0].z) == len(tree.labels)  # A row for each value.
    True
    """
    return _heatmap(hierarchy, hierarchy.cpm, "Shared depth", 0.5, darkest_at_zero=False)


def _heatmap(
    hierarchy: Hierarchy, matrix: np.ndarray, title: str, top: float, darkest_at_zero: bool
) -> go.Figure:
    """In both matrices, the more alike two values are, the stronger their colour."""
    labels = _labels(hierarchy)
    trace = {
        "type": "heatmap",
        "z": matrix[np.ix_(hierarchy.order, hierarchy.order)].round(3).tolist(),
        "zmin": 0,
        "zmax": top,
        "colorscale": [[0, "#eef5f6"], [1, ACCENT]],
        "reversescale": darkest_at_zero,
        "colorbar": {"title": {"text": title}, "thickness": 10, "outlinewidth": 0},
        "hovertemplate": f"{title} %{{z}}<extra></extra>",
    }
    axis = _value_axis(hierarchy) | {"constrain": "domain"}
    if len(labels) <= _MOST_TICKS:
        trace["text"] = [[f"{row} and {column}" for column in labels] for row in labels]
        trace["hovertemplate"] = "%{text}<br>" + trace["hovertemplate"]
        trace["xgap"] = trace["ygap"] = 1
    else:
        step = -(-len(labels) // _MOST_TICKS)
        axis |= {name: axis[name][::step] for name in ("tickvals", "ticktext")}
    if len(labels) <= _MOST_CELLS_WITH_TEXT:
        trace["texttemplate"] = "%{z:.2f}"
    return make_figure(
        [trace],
        xaxis=axis | {"tickangle": -45},
        yaxis=axis | {"autorange": "reversed", "scaleanchor": "x"},
        height=min(260 + _ROW_HEIGHT * len(labels), 900),
    )


def _labels(hierarchy: Hierarchy) -> list[str]:
    return [plain(hierarchy.labels[value]) for value in hierarchy.order]


def _value_axis(hierarchy: Hierarchy) -> dict[str, Any]:
    texts = [plain(shorten(hierarchy.labels[value], _LONGEST_LABEL)) for value in hierarchy.order]
    return axis_of_labels(texts)
