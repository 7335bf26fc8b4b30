import plotly.graph_objects as go
import pytest

from mixatlas import ConsensusSelector
from mixatlas.figures import selection as figures

MARKUP = "<b>%{x}</b>"


@pytest.fixture(scope="module")
def frame(planted):
    return planted().rename(columns={"strong": MARKUP})


@pytest.fixture(scope="module", params=["stable", "paper"])
def report(frame, request):
    return ConsensusSelector(3, voting=request.param).fit(frame, "y").report_


def checked(figure):
    """Validate a figure, and see that a column's name appears as markup in no label."""
    figure = go.Figure(figure.to_dict())
    assert "<b>" not in str(go.Figure(figure).update_traces(customdata=None).to_dict())
    return figure


def test_there_is_a_dot_for_every_vote(report):
    dots = checked(figures.votes(report)).data[0]
    drawn = {(report.experts[x].name, c) for x, c in zip(dots.x, dots.customdata, strict=True)}
    assert drawn == {(expert, column.name) for column in report.pool for expert in column.votes}


def test_the_cut_parts_the_chosen_from_the_rest(report):
    figure = checked(figures.preferences(report))
    bars = [bar for t in figure.data for bar in zip(t.customdata, t.x, t.y, strict=True)]
    assert {name: x for name, x, _ in bars} == {c.name: c.preference for c in report.pool}
    assert {name for name, _, y in bars if y < figure.layout.shapes[0].y0} == {*report.columns}


def test_the_curve_adds_the_chosen_columns_in_order(report):
    line = checked(figures.accuracy_curve(report)).data[0]
    assert list(line.customdata) == report.columns
    assert list(line.y) == [point.accuracy for point in report.curve]


def test_the_assessments_figures(frame):
    assessment = ConsensusSelector(experts=["distance"]).assess(frame, "y")
    bars = checked(figures.frequencies(assessment)).data[0]
    assert dict(zip(bars.customdata, bars.x, strict=True))[MARKUP] == 1
    balanced, plain = checked(figures.comparison(assessment)).data
    assert balanced.x[0] + balanced.error_x.array[0] == pytest.approx(
        assessment.balanced_accuracy_interval.high
    )
    assert plain.x[2] == assessment.majority.accuracy
