"""Charts of segments and profiles."""

import plotly.graph_objects as go

from mixatlas._core.wording import count, shorten
from mixatlas.errors import TargetError
from mixatlas.figures.shading import DIVERGING, NEUTRAL
from mixatlas.figures.theme import INK, axis_of_labels, make_figure, plain
from mixatlas.segments import Explorer, Profile

_VERDICTS = {"higher": "clearly higher", "lower": "clearly lower", "unclear": "may be chance"}


def target_figure(explorer: Explorer, label: str | None = None) -> go.Figure:
    """Draw a class's rate, or a numeric target's mean, in each segment, with its interval.

    A dot is hollow where the segment may differ from the rest by chance. ``customdata`` has its id.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> analysis = analyze(frame, target="Class", columns=["N1", "N2"], guided=False)
    >>> explorer = Explorer(analysis, frame)
    >>> target_figure(explorer, "M").layout.xaxis.title.text
    'Share with Class = M'
    """
    outcomes = explorer.outcomes
    if not outcomes:
        raise TargetError("This analysis has no target.")
    name, code = outcomes.target.name, outcomes.focus(label)
    is_mean = label is None and outcomes.target.kind == "numeric"
    rows = [
        (claim.headline if is_mean else claim.classes[code], segment, claim.rows)
        for segment, claim in zip(explorer.segmentation.segments, explorer.claims(), strict=True)
        if claim.headline
    ]
    rows.sort(key=lambda row: row[0].value)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": [estimate.value],
            "y": [position],
            "customdata": [segment.id],
            "error_x": {
                "array": [estimate.high - estimate.value],
                "arrayminus": [estimate.value - estimate.low],
                "color": segment.colour,
                "width": 0,
                "thickness": 2.5,
            },
            "marker": {
                "color": segment.colour,
                "symbol": "circle-open" if estimate.verdict == "unclear" else "circle",
                "line": {"color": segment.colour, "width": 2},
                "size": 12,
            },
            "hovertext": plain(
                f"{estimate.text} ({estimate.interval_text}) from {count(n_rows, 'held-out row')}: "
                f"{_VERDICTS[estimate.verdict]}"
            ),
            "hoverinfo": "text",
            "cliponaxis": False,
        }
        for position, (estimate, segment, n_rows) in enumerate(rows)
    ]
    title = f"Mean {name}" if is_mean else f"Share with {name} = {outcomes.target.labels[code]}"
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    line |= {"line": {"color": INK, "width": 1, "dash": "dot"}}
    note = {"text": "overall", "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    overall = [estimate.overall for estimate, _, _ in rows[:1]]
    return make_figure(
        traces,
        xaxis={"title": {"text": plain(shorten(title, 48))}}
        | ({} if is_mean else {"tickformat": ".3~%", "rangemode": "tozero"}),
        yaxis=_listed([f"{segment.id} · {segment.name}" for _, segment, _ in rows]),
        shapes=[line | {"x0": x, "x1": x} for x in overall],
        annotations=[note | {"x": x} for x in overall],
        showlegend=False,
        margin={"t": 24, "r": 16},
        height=80 + 32 * len(rows),
    )


def profile_figure(profile: Profile) -> go.Figure:
    """Draw the effect size of each column of a profile; those that are not notable are grey.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> len(profile_figure(explorer.profile([0, 1], limit=3)).data[0].x)  # A bar for each column.
    3
    """
    shown = profile.differences[::-1]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [difference.effect for difference in shown],
        "y": list(range(len(shown))),
        "marker": {
            "color": [DIVERGING[-5 if d.effect > 0 else 4] if d.notable else NEUTRAL for d in shown]
        },
        "hovertext": [plain(difference.text) for difference in shown],
        "hoverinfo": "text",
    }
    return make_figure(
        [bars],
        xaxis={"title": {"text": "Standard deviations from the rest"}},
        yaxis=_listed([d.column if d.value is None else f"{d.column} = {d.value}" for d in shown]),
        height=64 + 26 * len(shown),
    )


def _listed(labels: list[str]) -> dict[str, object]:
    axis = axis_of_labels([plain(shorten(label, 50)) for label in labels])
    return axis | {"range": [-0.6, len(labels) - 0.4], "ticklabelstandoff": 8}
