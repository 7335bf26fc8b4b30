"""The gains chart and the calibration plot of the scores."""

from typing import Any

import plotly.graph_objects as go

from mixatlas._core.wording import shorten
from mixatlas.analysis.gains import Gains
from mixatlas.figures.theme import ACCENT, INK, make_figure, plain

_LOOK: dict[str, Any] = {
    "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    "height": 380,
}


def gains_figure(gains: Gains) -> go.Figure:
    """Draw the share of all cases that is reached by taking rows from the highest score down.

    Examples
    --------
    >>> from mixatlas import analyze, evaluate, examples
    >>> frame = examples.drink()[:120]
    >>> analysis = analyze(frame, target="Class", columns=["N2"], guided=False)
    >>> gains = evaluate(analysis, frame).gains_for("M")
    >>> [trace.name for trace in gains_figure(gains).data]
    ['By score', 'At random', 'At best']
    """
    scores = {
        "type": "scatter",
        "name": "By score",
        "mode": "lines",
        "x": gains.depths,
        "y": gains.reached,
        "line": {"color": ACCENT, "width": 3},
        "hovertemplate": "The top %{x:.0%} of rows hold %{y:.0%}<extra></extra>",
    }
    shares = {"tickformat": ".0%", "range": [0, 1.02]}
    return make_figure(
        [
            scores,
            _guide("At random", [0, 1], [0, 1], "dash"),
            _guide("At best", gains.depths, gains.perfect, "dot"),
        ],
        xaxis=shares | {"title": {"text": "Share of the rows, highest scores first"}},
        yaxis=shares | {"title": {"text": plain(shorten(f"Share of {gains.counted}", 48))}},
        hovermode="x",
        **_LOOK,
    )


def calibration_figure(gains: Gains) -> go.Figure:
    """Draw what happened against what was predicted, for each band of scores.

    Scores that can be read as probabilities lie along the diagonal.

    Examples
    --------
    >>> from mixatlas import analyze, evaluate, examples
    >>> frame = examples.drink()[:120]
    >>> analysis = analyze(frame, target="Class", columns=["N2"], guided=False)
    >>> gains = evaluate(analysis, frame).gains_for("M")
    >>> calibration_figure(gains).layout.xaxis.title.text
    'Predicted share of “M”'
    """
    bands, is_share = gains.bands, gains.label is not None
    form = ".1~%" if is_share else ",.4~r"
    points = {
        "type": "scatter",
        "name": "A band of scores",
        "mode": "markers",
        "x": [band.predicted for band in bands],
        "y": [band.actual for band in bands],
        "error_y": {
            "array": [band.high - band.actual for band in bands],
            "arrayminus": [band.actual - band.low for band in bands],
            "thickness": 1.5,
            "width": 0,
        },
        "marker": {"color": ACCENT, "size": 8},
        "customdata": [band.rows for band in bands],
        "hovertemplate": f"Predicted %{{x:{form}}}, actual %{{y:{form}}}"
        "<br>%{customdata:,} rows<extra></extra>",
    }
    values = [value for band in bands for value in (band.predicted, band.actual)]
    ends = [0 if is_share else min(values), max(values)]
    noun = plain(shorten(f"share of “{gains.label}”", 40)) if is_share else "mean"
    return make_figure(
        [points, _guide("As predicted", ends, ends, "dash")],
        xaxis={"title": {"text": f"Predicted {noun}"}, "tickformat": form},
        yaxis={"title": {"text": f"Actual {noun}"}, "tickformat": form},
        **_LOOK,
    )


def _guide(name: str, x: list[float], y: list[float], dash: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "name": name,
        "mode": "lines",
        "x": x,
        "y": y,
        "line": {"color": INK, "width": 1, "dash": dash},
        "hoverinfo": "skip",
    }
