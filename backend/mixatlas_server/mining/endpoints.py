"""Plots of the chosen columns, and the decision tree."""

from typing import Annotated

from fastapi import Depends

from mixatlas.figures.mining import confusion_figure
from mixatlas.mining import ROOT, Tree, Workspace
from mixatlas.mining.tree_summary import SplitEffect
from mixatlas.mining.views import Picked, PlotData
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.analyses.endpoints import AnalysisAccess, AnalysisViewed
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.explorer.models import TreeRevision
from mixatlas_server.explorer.parameters import CutQuery
from mixatlas_server.explorer.schemas import RevisionRead
from mixatlas_server.explorer.service import explorer_at
from mixatlas_server.explorer.trees import saved
from mixatlas_server.exports.service import Export
from mixatlas_server.mining import service
from mixatlas_server.mining.schemas import (
    AtNode,
    NodeId,
    PickRequest,
    SplitRequest,
    TreeEdit,
    TreeRead,
    TreeRevisionId,
)
from mixatlas_server.web.figures import Figure
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db
from mixatlas_server.web.waiting import MAY_WAIT

router = Router(prefix="/analyses/{analysis_id}", tags=["visual mining"])


async def _at_node(node: NodeId = ROOT, revision: TreeRevisionId = None) -> AtNode:
    return AtNode(node=node, revision=revision)


NodeQuery = Annotated[AtNode, Depends(_at_node)]


def _workspace(db: Db, analysis: AnalysisViewed, cut: CutQuery) -> Workspace:
    return service.workspace_of(analysis.id, explorer_at(db, analysis, cut.revision, cut.count))


Working = Annotated[Workspace, Depends(_workspace)]


def _tree(db: Db, analysis: Analysis, workspace: Workspace, at: AtNode) -> Tree:
    return saved(db, analysis, at.revision).tree or workspace.start()


@router.get("/plots")
def get_plots(at: NodeQuery, db: Db, analysis: AnalysisViewed, workspace: Working) -> PlotData:
    """A node's training rows, or a sample of them, on each axis, and the pairs of axes ranked."""
    return workspace.view(saved(db, analysis, at.revision).tree, at.node)


@router.post("/plots/pick")
def pick_rows(body: PickRequest, db: Db, analysis: AnalysisViewed, workspace: Working) -> Picked:
    """A node's training rows within some ranges, units or classes, and the units that hold them."""
    tree = saved(db, analysis, body.revision).tree
    return workspace.pick(
        tree, body.node, ranges=body.ranges, units=body.units, classes=body.classes
    )


@router.get("/tree")
def get_tree(db: Db, analysis: AnalysisViewed, workspace: Working) -> TreeRead:
    """The saved tree: its nodes, its rules and its accuracy on the held-out rows."""
    return service.read(analysis, workspace, saved(db, analysis))


@router.patch("/tree", responses=MAY_WAIT)
def edit_tree(
    body: TreeEdit,
    db: Db,
    user: CurrentUser,
    analysis: AnalysisAccess,
    workspace: Working,
    export: Export,
) -> TreeRead:
    """Split, finish or prune a node, undo, or restore a revision, for the whole team."""
    edited = service.edit(db, user, analysis, workspace, body, export)
    return service.read(analysis, workspace, edited)


@router.get("/tree/figure")
def get_confusion_figure(db: Db, analysis: AnalysisViewed, workspace: Working) -> Figure:
    """The confusion matrix."""
    return confusion_figure(get_tree(db, analysis, workspace))


@router.get("/tree/revisions")
def list_tree_revisions(db: Db, analysis: AnalysisViewed, paging: Paging) -> Page[RevisionRead]:
    """Who changed the tree and how, newest first."""
    return paging.of(db, TreeRevision.newest_first(analysis.id), RevisionRead)


@router.get("/tree/suggestions")
def suggest_splits(
    at: NodeQuery, db: Db, analysis: AnalysisViewed, workspace: Working
) -> list[SplitEffect]:
    """Up to five splits of a node, best first."""
    return workspace.suggest(_tree(db, analysis, workspace, at), at.node)


@router.post("/tree/preview")
def preview_split(
    body: SplitRequest, db: Db, analysis: AnalysisViewed, workspace: Working
) -> SplitEffect:
    """What a split would do to a node's training rows. Nothing is saved."""
    return workspace.preview(_tree(db, analysis, workspace, body), body.node, body.split)


@router.post("/tree/improve")
def improve_split(
    body: SplitRequest, db: Db, analysis: AnalysisViewed, workspace: Working
) -> SplitEffect:
    """The line, threshold or set of values, fitted to a node's training rows. Nothing is saved."""
    return workspace.improve(_tree(db, analysis, workspace, body), body.node, body.split)
