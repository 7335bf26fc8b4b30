"""What each stage of an analysis found: the selection, the hierarchies and the training."""

from typing import Literal

from mixatlas.figures import hierarchy as hierarchy_figures
from mixatlas.figures import selection as selection_figures
from mixatlas.figures.training import training_curve
from mixatlas.hierarchy import Hierarchy
from mixatlas.hierarchy.expert import expert_groups
from mixatlas.options.map import ExpertHierarchy
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.analyses.schemas import HierarchyView, SelectionView
from mixatlas_server.analyses.service import evaluation_of, load_result
from mixatlas_server.errors import NotFound
from mixatlas_server.web.figures import Figure
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router

router = Router(prefix="/analyses/{analysis_id}", tags=["analyses"])

_MATRICES = {"distances": hierarchy_figures.distance_heatmap, "cpm": hierarchy_figures.cpm_heatmap}


@router.get("/selection")
def get_selection(analysis: AnalysisAccess) -> SelectionView:
    """The columns that the experts chose, and who voted for what."""
    report, evaluation = load_result(analysis).selection, evaluation_of(analysis)
    figures = {}
    if report and report.experts:
        figures["votes"] = selection_figures.votes(report)
        figures["preferences"] = selection_figures.preferences(report)
    if report and len(report.curve) > 1:
        figures["accuracy_curve"] = selection_figures.accuracy_curve(report)
    if evaluation and evaluation.assessment:
        figures["comparison"] = selection_figures.comparison(evaluation.assessment)
        figures["frequencies"] = selection_figures.frequencies(
            evaluation.assessment, analysis.columns
        )
    return SelectionView(report=report, figures=figures)


@router.get("/hierarchies")
def list_hierarchies(analysis: AnalysisAccess, paging: Paging) -> Page[HierarchyView]:
    """The hierarchy of each categorical column on the map; last those with only two values."""
    trees = load_result(analysis).som.hierarchies_.values()
    given = analysis.options.hierarchies or {}
    return paging.cut(
        sorted(trees, key=lambda tree: len(tree.labels) < 3),
        lambda tree: _hierarchy_view(tree, given.get(tree.column)),
    )


def _hierarchy_view(tree: Hierarchy, given: ExpertHierarchy | None) -> HierarchyView:
    groups = expert_groups(tree, given) if given else tree.groups()
    dendrogram = hierarchy_figures.dendrogram(tree)
    return HierarchyView(hierarchy=tree, groups=groups, dendrogram=dendrogram)


@router.get("/hierarchies/{matrix}")
def get_hierarchy_matrix(
    analysis: AnalysisAccess, matrix: Literal["distances", "cpm"], column: str
) -> Figure:
    """A heat map of the distances between a column's values, or of their CPM matrix."""
    trees = load_result(analysis).som.hierarchies_
    if column not in trees:
        raise NotFound(f"This map has no hierarchy for {column!r}.")
    return _MATRICES[matrix](trees[column])


@router.get("/training-curve")
def get_training_curve(analysis: AnalysisAccess) -> Figure:
    return training_curve(load_result(analysis).som)
