"""A heatmap of the columns that mark the segments."""

import numpy as np
import plotly.graph_objects as go

from mixatlas._core.wording import shorten
from mixatlas.figures.shading import DIVERGING
from mixatlas.figures.theme import axis_of_labels, make_figure, plain
from mixatlas.segments import Explorer
from mixatlas.segments.markers import ranked_markers
from mixatlas.segments.tallies import ratio

_LINES = 40
_REACH = 1.5


def marker_figure(explorer: Explorer, segment: int | None = None, search: str = "") -> go.Figure:
    """Draw up to 40 markers: each segment's best in turn, or those of one ``segment``.

    A cell's colour is the segment's mean or share, in standard deviations from the overall one.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> sorted(marker_figure(explorer, search="N").layout.yaxis.ticktext)[-2:]
    ['N1', 'N2']
    """
    tallies, contrasts = explorer.digest.tallies, explorer.contrasts()
    segments = explorer.segmentation.segments
    lines, groups = ranked_markers(explorer, contrasts, segment, search)
    places = np.empty(len(lines), int)
    for group in np.unique(groups):
        places[groups == group] = np.arange(np.count_nonzero(groups == group))
    best = np.argsort(places, kind="stable")[:_LINES]
    lines = lines[best[np.argsort(groups[best], kind="stable")]]

    labels, spreads, called = [], [], explorer.labels
    for line in lines:
        position, overall = contrasts.positions[line], contrasts.overall[line]
        name = called.get(tallies.columns[position], tallies.columns[position])
        if contrasts.bins[line] < 0:
            labels.append(name)
            spreads.append(tallies.spreads[tallies.measure(position)])
        else:
            labels.append(f"{shorten(name, 20)} = {tallies.labels[contrasts.bins[line]]}")
            spreads.append((overall * (1 - overall)) ** 0.5)
    gaps = contrasts.estimates[lines] - contrasts.overall[lines, None]
    gaps = ratio(gaps, np.array(spreads)[:, None])
    heatmap = {
        "type": "heatmap",
        "z": gaps.round(2).tolist(),
        "zmin": -_REACH,
        "zmax": _REACH,
        "colorscale": [[at / (len(DIVERGING) - 1), colour] for at, colour in enumerate(DIVERGING)],
        "colorbar": {"title": {"text": "sd"}, "thickness": 10, "outlinewidth": 0}
        | {"lenmode": "pixels", "len": 140, "y": 1, "yanchor": "top"},
        "text": [
            [plain(f"{label} in {each.id} · {each.name}") for each in segments] for label in labels
        ],
        "hovertemplate": "%{text}: %{z:+.2f} sd<extra></extra>",
        "hoverongaps": False,
        "xgap": 1,
        "ygap": 1,
    }
    return make_figure(
        [heatmap],
        xaxis={"title": {"text": "Segment"}, "side": "top"}
        | _ticks([str(each.id) for each in segments]),
        yaxis={"autorange": "reversed"} | _ticks(labels),
        height=max(72 + 17 * len(lines), 210),
    )


def _ticks(labels: list[str]) -> dict[str, object]:
    return axis_of_labels([plain(shorten(label, 32)) for label in labels]) | {"ticks": ""}
