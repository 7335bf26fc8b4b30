"""Gather what the report says, and fill its template."""

from functools import cache
from importlib.metadata import version

import jinja2
import numpy as np
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from mixatlas._core import wording
from mixatlas._core.archive import File
from mixatlas.analysis.evaluation import Evaluation
from mixatlas.analysis.scorecard import metrics
from mixatlas.figures.counts import count_figure
from mixatlas.figures.map import map_figure
from mixatlas.figures.mining import confusion_figure
from mixatlas.figures.segments import target_figure
from mixatlas.insights.rows import Order, RowPage, listed_page, row_page, rows_of
from mixatlas.insights.rows import identifiers as identifier_columns
from mixatlas.mining import Tree, Workspace
from mixatlas.reports.briefing import POCKET_NOTE, ROLE_HEADINGS, SIGNS, TINT_NOTE, Briefing
from mixatlas.reports.export.columns import writing
from mixatlas.segments import Explorer

_PLANES = 9
_TYPICAL_ROWS = 3
_UNUSUAL_ROWS = 8
_COMPARED_COLUMNS = 40
_VALUES_A_COLUMN = 6


def write_report(
    explorer: Explorer,
    file: File,
    evaluation: Evaluation | None = None,
    title: str = "Analysis",
    tree: Tree | None = None,
    *,
    identifiers: bool = False,
) -> None:
    """Write the report. It quotes a few typical and unusual rows, but not the table.

    Those rows go by their numbers, since a report is passed on and an identifier may name a
    person. With ``identifiers``, they go by the table's first identifier.

    Examples
    --------
    >>> import io
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> write_report(explorer, file := io.BytesIO(), title="Drinks")  # Or give a path.
    >>> b"<title>Drinks" in file.getvalue()
    True
    """
    with writing(file) as sink:
        sink.write(report_html(explorer, evaluation, title, tree, identifiers=identifiers).encode())


def report_html(
    explorer: Explorer,
    evaluation: Evaluation | None = None,
    title: str = "Analysis",
    tree: Tree | None = None,
    *,
    identifiers: bool = False,
) -> str:
    """Return as text the page that :func:`write_report` writes.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> "<title>Drinks" in report_html(explorer, title="Drinks")
    True
    """
    briefing = Briefing(explorer, evaluation, title)
    analysis, table = explorer.analysis, explorer.table
    segments, summary = briefing.segments, briefing.summary
    crosstab = briefing.table(_COMPARED_COLUMNS, _VALUES_A_COLUMN)
    typical = {
        segment.id: _first_rows(
            explorer, explorer.segmentation.mask(segment.id), "typical", _TYPICAL_ROWS
        )
        for segment in segments
    }
    weights = explorer.som.column_weights_
    weightiest = sorted(weights, key=lambda name: -weights[name])
    has_map_of_rates = bool(summary and summary.found)
    judged = tree and Workspace(explorer).summarise(tree)
    return _template().render(
        title=title,
        briefing=briefing,
        crosstab=crosstab,
        n_rows=analysis.n_rows,
        n_columns=len(table.kinds),
        n_units=len(explorer.hits),
        analysis=analysis,
        target=summary and briefing.label(str(analysis.options.target)),
        columns=weightiest,
        identifier=next(iter(identifier_columns(table)), None) if identifiers else None,
        grouping=explorer.grouping,
        counts=count_figure(explorer) if explorer.support else None,
        summary=summary,
        segments=segments,
        typical=typical,
        unusual=_first_rows(explorer, None, "unusual", _UNUSUAL_ROWS),
        metrics=metrics(analysis, evaluation),
        notes=[*table.notes, *analysis.notes],
        segment_map=map_figure(explorer, "segments"),
        overview=map_figure(explorer, "overview", compact=has_map_of_rates),
        rates=target_figure(explorer) if briefing.rates else None,
        rate_map=map_figure(explorer, "target", compact=True) if has_map_of_rates else None,
        planes={
            name: map_figure(explorer, "plane", column=name, compact=True)
            for name in weightiest[:_PLANES]
        },
        tree=judged,
        confusion=judged and confusion_figure(judged),
        version=version("mixatlas"),
        plotly=Markup(get_plotlyjs()),
    )


def _figure_json(figure: go.Figure) -> Markup:
    """Return JSON in which no text can close the script element that holds it."""
    return Markup(figure.to_json().replace("<", "\\u003c"))


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mixatlas.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "ROLE_HEADINGS": ROLE_HEADINGS,
        "SIGNS": SIGNS,
        "TINT_NOTE": TINT_NOTE,
        "POCKET_NOTE": POCKET_NOTE,
    }
    environment.filters |= {
        "figure_json": _figure_json,
        "percent": wording.percent,
        "counted": wording.count,
        "listing": wording.listing,
    }
    return environment.get_template("report.html.jinja")


def _first_rows(explorer: Explorer, units: np.ndarray | None, order: Order, limit: int) -> RowPage:
    """Return the first rows under a mask of units, with reasons if they are the unusual ones."""
    explained = order == "unusual"
    page = listed_page(explorer, units, None, order, 0, limit, explained=explained)
    return page or row_page(
        explorer, rows_of(explorer, units), order, 0, limit, explained=explained
    )
