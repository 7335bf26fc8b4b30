"""The map, its segments and its rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np
import plotly.graph_objects as go
from fastapi import Query, Response

from mixatlas.analysis.sampling import MOST_WHOLE_ROWS
from mixatlas.figures import count_figure, map_figure, profile_figure, target_figure, wall
from mixatlas.figures.cells import Geometry
from mixatlas.figures.layers import LAYERS
from mixatlas.insights.rows import Order, RowPage, listed_page, row_page
from mixatlas.reports.briefing import Briefing
from mixatlas.segments import Explorer, Profile
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.explorer import recipes, service
from mixatlas_server.explorer.answers import Answer
from mixatlas_server.explorer.models import SegmentationRevision
from mixatlas_server.explorer.parameters import Choice, RowChoice, UnitChoice
from mixatlas_server.explorer.schemas import (
    Edit,
    LayerRead,
    MapRead,
    PositiveChoice,
    RevisionRead,
    SegmentsRead,
)
from mixatlas_server.exports.service import Export, cells_of
from mixatlas_server.web.figures import Figure
from mixatlas_server.web.paging import Item, Page, Paging, Window
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db
from mixatlas_server.web.waiting import MAY_WAIT

router = Router(prefix="/analyses/{analysis_id}", tags=["explorer"])

MAX_PLANES = 60

Value = Annotated[str | None, Query(description="The category or class whose share to show.")]
ColumnSearch = Annotated[str, Query(description="Part of a column's name, in any letter case.")]
ColumnLimit = Annotated[int, Query(ge=1, le=200, description="How many columns to list.")]


@router.get("/map", response_model=MapRead)
def get_map(answer: Answer) -> Response:
    """The cells, the layers on offer, and whether the rows fall into clear groups."""
    return answer(_map)


@router.get("/map/figure", response_model=Figure, responses=MAY_WAIT)
def get_map_figure(
    answer: Answer,
    export: Export,
    layer: Annotated[str, Query(description=", ".join(LAYERS))] = "overview",
    column: Annotated[str | None, Query(description="The column of the plane layer.")] = None,
    value: Value = None,
    in_sample: Annotated[
        bool, Query(description="Colour spots and pies by all rows, not only held-out ones.")
    ] = False,
    compact: Annotated[bool, Query(description="Put the legend below the map.")] = False,
) -> Response:
    """The map with one layer.

    The trace "units" has each unit's id in `customdata`; `layout.meta` has a title and a caption.
    """
    options = {"column": column, "value": value, "in_sample": in_sample}

    def figure(explorer: Explorer) -> go.Figure:
        if layer == "pockets":
            explorer = recipes.with_pockets(export, answer.analysis, explorer)
        return map_figure(explorer, layer, compact=compact, **options)

    return answer(figure)


@router.get("/map/columns", response_model=Page[wall.MapColumn])
def list_map_columns(answer: Answer, paging: Paging, search: ColumnSearch = "") -> Response:
    """The columns that have a plane: the target, those on the map, then the rest."""
    return answer(lambda explorer: _columns(explorer, paging, search, wall.map_column))


@router.get("/map/planes", response_model=Page[wall.Plane])
def list_planes(answer: Answer, paging: Paging, search: ColumnSearch = "") -> Response:
    """The same columns with a colour and a label for each unit; at most 60 a page."""
    paging = Window(min(paging.limit, MAX_PLANES), paging.offset)
    return answer(lambda explorer: _columns(explorer, paging, search, wall.plane_of))


@router.get("/profile", response_model=Profile)
def get_profile(answer: Answer, choice: UnitChoice, limit: ColumnLimit = 12) -> Response:
    """How the rows of some units, or of a segment, differ from the rest."""
    return answer(lambda explorer: _profile(explorer, choice, limit))


@router.get("/profile/figure", response_model=Figure)
def get_profile_figure(answer: Answer, choice: UnitChoice, limit: ColumnLimit = 12) -> Response:
    """The effect sizes of a profile."""
    return answer(lambda explorer: profile_figure(_profile(explorer, choice, limit)))


@router.get("/rows", response_model=RowPage, responses=MAY_WAIT)
def list_rows(
    answer: Answer, export: Export, choice: RowChoice, paging: Paging, order: Order = "table"
) -> Response:
    """Rows with their unit, segment and anomaly, and the columns responsible for that.

    In a long table, a search or a page far down the list waits for a job.
    """
    analysis, offset, limit = answer.analysis, paging.offset, paging.limit

    def page(explorer: Explorer) -> RowPage:
        if found := _quick_page(explorer, choice, order, offset, limit):
            return found
        view = recipes.View.of(answer.db, analysis, replace(answer.cut, revision=answer.revision))
        recipe = recipes.PageOfRows(
            view=view, choice=choice, order=order, offset=offset, limit=limit
        )
        title = f"Find rows of {analysis.dataset.name}"
        file = export(analysis, recipe, title=title, cells=cells_of(analysis.version))
        return RowPage.model_validate_json(file.read())

    return answer(page)


@router.get("/segments", response_model=SegmentsRead)
def get_segments(answer: Answer) -> Response:
    """Each segment's size, target, rule and the columns that set it apart."""
    return answer(lambda explorer: _segments(explorer, answer.revision))


@router.patch("/segments")
def edit_segments(body: Edit, db: Db, user: CurrentUser, analysis: AnalysisAccess) -> SegmentsRead:
    """Recut, rename, annotate, merge, split or restore the segments, for the whole team."""
    revision = service.edit(db, user, analysis, body)
    return _segments(service.explorer_at(db, analysis, revision), revision)


@router.put("/positive")
def choose_positive(
    body: PositiveChoice, db: Db, user: CurrentUser, analysis: AnalysisAccess
) -> PositiveChoice:
    """Choose the class that cards, figures and files are about. Nothing is retrained."""
    service.choose_positive(db, user, analysis, body.positive)
    db.commit()
    return body


@router.get("/segments/figure", response_model=Figure)
def get_segments_figure(answer: Answer, value: Value = None) -> Response:
    """The target in each segment, with intervals. `customdata` has the segment's id."""
    return answer(lambda explorer: target_figure(explorer, value))


@router.get("/segments/counts/figure", response_model=Figure)
def get_counts_figure(answer: Answer) -> Response:
    """Stability and separation by the number of segments: the `grouping.cuts` of `GET /map`."""
    return answer(count_figure)


@router.get("/segments/revisions")
def list_segment_revisions(db: Db, analysis: AnalysisAccess, paging: Paging) -> Page[RevisionRead]:
    """Who changed the segments and how, newest first."""
    return paging.of(db, SegmentationRevision.newest_first(analysis.id), RevisionRead)


def _map(explorer: Explorer) -> MapRead:
    return MapRead(
        **dict(Geometry.of(explorer.som)),
        hits=explorer.hits.tolist(),
        layers=[
            LayerRead(name=name, label=layer.label)
            for name, layer in LAYERS.items()
            if explorer.outcomes or not layer.needs_target
        ],
        grouping=explorer.grouping,
        max_segments=explorer.max_segments,
    )


def _columns(
    explorer: Explorer, paging: Window, search: str, describe: Callable[[Explorer, str], Item]
) -> Page[Item]:
    return paging.cut(wall.column_names(explorer, search), lambda name: describe(explorer, name))


def _quick_page(
    explorer: Explorer, choice: Choice, order: Order, offset: int, limit: int
) -> RowPage | None:
    """Return a page of rows, or None if finding it would take too long for a request."""
    units, pocket = choice.unit_mask(explorer), choice.pocket
    if pocket is not None and not explorer.knows_pockets and explorer.table.is_long:
        return None
    if explorer.analysis.is_long:
        return None if choice.search else listed_page(explorer, units, pocket, order, offset, limit)
    if explorer.analysis.n_rows > MOST_WHOLE_ROWS:  # Not sampled, so it has no shortlist.
        return None
    return row_page(explorer, choice.rows(explorer), order, offset, limit)


def _profile(explorer: Explorer, choice: Choice, limit: int) -> Profile:
    return explorer.profile(np.flatnonzero(choice.unit_mask(explorer)), limit)


def _segments(explorer: Explorer, revision: int) -> SegmentsRead:
    briefing = Briefing(explorer, None, "")
    return SegmentsRead(
        revision=revision,
        headline=briefing.headline,
        backing=briefing.backing,
        grouping=explorer.grouping.sentence,
        units=explorer.segmentation.units,
        segments=explorer.segments(),
        target=briefing.summary,
        labels=explorer.segmentation.labels,
    )
