"""Figures of a column selection. Where a mark stands for a column, ``customdata`` names it.

Examples
--------
>>> from mixatlas import ConsensusSelector, examples
>>> frame = examples.drink()[:200]
>>> report = ConsensusSelector().fit(frame[["N1", "N2"]], frame["Class"]).report_
>>> sorted(preferences(report).layout.yaxis.ticktext)
['N1', 'N2']
"""

from collections.abc import Collection
from typing import Any

import plotly.graph_objects as go

from mixatlas._core.wording import shorten
from mixatlas.data.colours import colour_of
from mixatlas.figures.theme import ACCENT, INK, RULE, axis_of_labels, make_figure, plain
from mixatlas.selection.report import Assessment, PoolColumn, SelectionReport

_MUTED = "rgba(128, 138, 155, 0.45)"
_STANDINGS = {
    "pinned": ("Pinned", colour_of(0)),
    "elected": ("Elected", ACCENT),
    "informative": ("Kept: informative alone", colour_of(4)),
    "needed": ("Kept: a model needs it", colour_of(2)),
    "conflict": ("Tied at the cut", colour_of(1)),
    "copy": ("Dropped: a copy", colour_of(3)),
    "noise": ("Dropped: no clear link", colour_of(5)),
    "outvoted": ("Outvoted", _MUTED),
}
_ROW_HEIGHT = 20
_N_RUNNERS_UP = 12
_N_FREQUENCIES = 30
_MAX_LABEL = 24
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}


def votes(report: SelectionReport) -> go.Figure:
    """Who voted for what: a dot for each expert and column, larger for a steadier vote."""
    pool = _shown(report)
    cells = [
        (x, y, expert, column, column.votes[expert.name])
        for x, expert in enumerate(report.experts)
        for y, column in enumerate(pool)
        if expert.name in column.votes
    ]
    how_often = " in {:.0%} of its searches" if report.method == "stable" else ""
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": [x for x, *_ in cells],
        "y": [y for _, y, *_ in cells],
        "customdata": [column.name for *_, column, _ in cells],
        "hovertext": [
            plain(f"{expert.label} chose {column.name}{how_often.format(share)}")
            for *_, expert, column, share in cells
        ],
        "hoverinfo": "text",
        "marker": {
            "size": [max(15 * share**0.5, 3) for *_, share in cells],
            "color": [ACCENT if column.chosen else _MUTED for *_, column, _ in cells],
            "opacity": 1,
            "line": {"width": 0},
        },
    }
    labels = [f"{expert.label}<br>{expert.weight:.0%}" for expert in report.experts]
    xaxis = {**_ticks(labels), "side": "top", "range": [-0.5, len(labels) - 0.5]}
    xaxis["tickfont"] = {"size": 11}  # Six names must fit beside the longest labels.
    return _by_column([dots], [c.name for c in pool], xaxis=xaxis, **_cut_line(report, pool))


def preferences(report: SelectionReport) -> go.Figure:
    """Each column's preference, with the cut and the columns that tied at it."""
    pool = _shown(report)
    bars = []
    for standing, (status, colour) in _STANDINGS.items():
        rows = [y for y, column in enumerate(pool) if _standing(column) == standing]
        if rows:
            names, lengths = [pool[y].name for y in rows], [pool[y].preference for y in rows]
            bars.append({**_bars(rows, names, lengths, colour, ".3~g"), "name": status})
    return _by_column(
        bars,
        [column.name for column in pool],
        xaxis={"title": {"text": "Preference"}, "rangemode": "tozero"},
        barmode="overlay",
        legend=_LEGEND,
        **_cut_line(report, pool),
    )


def accuracy_curve(report: SelectionReport) -> go.Figure:
    """Balanced accuracy as the chosen columns are added, on the rows that chose them."""
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [point.n_columns for point in report.curve],
        "y": [point.accuracy for point in report.curve],
        "customdata": [point.column for point in report.curve],
        "text": [plain(point.column) for point in report.curve],
        "hovertemplate": "%{y:.1%} after adding %{text}<extra></extra>",
        "line": {"color": ACCENT},
    }
    # A tight range would make a point or two of noise look like a cliff.
    lowest = min((point.accuracy for point in report.curve), default=0)
    return make_figure(
        [line],
        height=280,
        xaxis={"title": {"text": "Columns"}, "dtick": 1 + len(report.curve) // 21},
        yaxis={
            "title": {"text": "Balanced accuracy, in-sample"},
            "tickformat": ".0%",
            "range": [max(lowest - 0.2, 0), 1.02],
        },
    )


def frequencies(assessment: Assessment, mapped: Collection[str] = ()) -> go.Figure:
    """How often each column was chosen when the selection was repeated on other rows.

    The most frequent columns are shown, and every one of ``mapped`` however seldom it was chosen.
    """
    shown = [
        column
        for rank, column in enumerate(assessment.frequencies)
        if rank < _N_FREQUENCIES or column.name in mapped
    ]
    names = [column.name for column in shown]
    bars = _bars(list(range(len(shown))), names, [column.share for column in shown], ACCENT, ".0%")
    # A bar of zero length would look like a gap in the figure.
    bars |= {"text": ["" if c.share else "0%" for c in shown], "textposition": "outside"}
    xaxis = {"title": {"text": "Folds that chose it"}, "tickformat": ".0%", "range": [0, 1.02]}
    return _by_column([bars], names, xaxis=xaxis)


def comparison(assessment: Assessment) -> go.Figure:
    """Accuracy on unseen rows, with intervals, beside all columns and the commonest class."""
    rivals = (assessment, assessment.all_columns, assessment.majority)
    measures = {
        "Balanced accuracy": [(r.balanced_accuracy, r.balanced_accuracy_interval) for r in rivals],
        "Accuracy": [(r.accuracy, r.accuracy_interval) for r in rivals],
    }
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [value for value, _ in points],
            "y": [row + shift for row in range(len(points))],
            "marker": {"color": colour, "size": 9, "symbol": symbol},
            "error_x": {
                "array": [interval.high - value for value, interval in points],
                "arrayminus": [value - interval.low for value, interval in points],
                "width": 0,
            },
            "hovertemplate": "%{x:.1%}",
        }
        for (name, points), shift, colour, symbol in zip(
            measures.items(), (-0.15, 0.15), (ACCENT, INK), ("circle", "diamond"), strict=True
        )
    ]
    labels = ["Chosen columns", "All columns", "Commonest class"]
    return make_figure(
        traces,
        height=220,
        xaxis={"tickformat": ".0%", "range": [0, 1.02]},
        yaxis={**_ticks(labels), "range": [2.5, -0.5]},
        legend=_LEGEND,
    )


def _shown(report: SelectionReport) -> list[PoolColumn]:
    last = len(report.columns) + _N_RUNNERS_UP
    return [column for y, column in enumerate(report.pool) if y < last or column.conflict]


def _standing(column: PoolColumn) -> str:
    return "conflict" if column.conflict else column.standing


def _bars(
    rows: list[int], names: list[str], lengths: list[float], colour: str, number_format: str
) -> dict[str, Any]:
    return {
        "type": "bar",
        "orientation": "h",
        "x": lengths,
        "y": rows,
        "width": 0.7,
        "customdata": names,
        "hovertext": [plain(name) for name in names],
        "hovertemplate": f"%{{hovertext}}: %{{x:{number_format}}}<extra></extra>",
        "marker": {"color": colour},
    }


def _cut_line(report: SelectionReport, pool: list[PoolColumn]) -> dict[str, Any]:
    if len(pool) == len(report.columns):
        return {}
    y = len(report.columns) - 0.5
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    label = {"text": "cut", "xref": "paper", "x": 1, "y": y, "yanchor": "top", "showarrow": False}
    return {
        "shapes": [{**line, "line": {"color": INK, "width": 1, "dash": "dash"}}],
        "annotations": [label],
    }


def _by_column(traces: list[dict[str, Any]], names: list[str], **layout: Any) -> go.Figure:
    """Return a figure with the columns' names down the side."""
    yaxis = {
        **_ticks([plain(shorten(name, _MAX_LABEL)) for name in names]),
        "range": [len(names) - 0.5, -0.5],
        "gridcolor": RULE,
        "showgrid": any(trace["type"] != "bar" for trace in traces),
        "ticklabelstandoff": 6,
    }
    return make_figure(traces, height=80 + _ROW_HEIGHT * len(names), yaxis=yaxis, **layout)


def _ticks(labels: list[str]) -> dict[str, Any]:
    return axis_of_labels(labels) | {"fixedrange": True}
