"""Workspaces of stored analyses, and the saving of their trees."""

from typing import BinaryIO, ClassVar
from uuid import UUID

from sqlalchemy.orm import Session

from mixatlas._core.progress import Progress
from mixatlas._core.wording import count, listing
from mixatlas.errors import MixatlasError
from mixatlas.mining import Tree, Workspace
from mixatlas.mining.tree_summary import TreeSummary
from mixatlas.segments import Explorer
from mixatlas_server.accounts.models import User
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.caching import cached
from mixatlas_server.explorer import revisions
from mixatlas_server.explorer.models import TreeRevision
from mixatlas_server.explorer.service import explorer_at
from mixatlas_server.explorer.trees import Saved, saved
from mixatlas_server.exports.recipes import Recipe
from mixatlas_server.exports.service import Export, cells_of
from mixatlas_server.mining import schemas
from mixatlas_server.mining.merging import merge


def _identity(analysis_id: UUID, explorer: Explorer) -> tuple[UUID, str | None]:
    # Without a target, the segments colour the rows.
    target = explorer.analysis.target
    return analysis_id, target.positive if target else explorer.segmentation.model_dump_json()


@cached(key=_identity)
def workspace_of(analysis_id: UUID, explorer: Explorer) -> Workspace:
    return Workspace(explorer)


def read(analysis: Analysis, workspace: Workspace, state: Saved) -> schemas.TreeRead:
    summary = dict(_summary(workspace, state.tree, analysis.id, state.revision))
    return schemas.TreeRead(**summary, revision=state.revision, can_undo=state.undo_to is not None)


@cached(key=lambda workspace, _tree, *identity: (workspace.analysis.options.positive, *identity))
def _summary(workspace: Workspace, tree: Tree | None, _id: UUID, _revision: int) -> TreeSummary:
    return workspace.summarise(tree or workspace.start())


class FinishedTree(Recipe):
    """A revision of the tree with one branch grown, as JSON. Nothing is saved."""

    stage: ClassVar = "Growing the branch"

    revision: int
    node: int

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        workspace = workspace_of(analysis.id, explorer_at(db, analysis))
        tree = saved(db, analysis, self.revision).tree or workspace.start()
        file.write(workspace.finish(tree, self.node, progress).model_dump_json().encode())


def edit(
    db: Session,
    user: User,
    analysis: Analysis,
    workspace: Workspace,
    change: schemas.TreeEdit,
    export: Export,
) -> Saved:
    """Apply an edit to the latest tree, unless it clashes, and return the new revision."""

    def build(revision: int) -> TreeRevision:
        seen = saved(db, analysis, change.revision)
        is_stale = revision != seen.revision
        # Refuse a stale undo or restore: it replaces the whole tree, with edits that its author has
        # not seen.
        if is_stale and isinstance(change, schemas.UndoTree | schemas.RestoreTree):
            raise revisions.Clash("changed the tree")
        new, undo_to, description = _apply(db, analysis, workspace, seen, change, export)
        if is_stale:
            latest, empty = saved(db, analysis, revision), workspace.start()
            new, undo_to = merge(seen.tree or empty, new, latest.tree or empty), revision
        return TreeRevision(tree=new.model_dump(mode="json"), undo_to=undo_to, change=description)

    row = revisions.append(db, user, analysis, TreeRevision, change.revision, build)
    return saved(db, analysis, row.revision)


def carried_over(analysis: Analysis, tree: Tree, explorer: Explorer) -> TreeRevision:
    """Return the tree of the analysis that ``analysis`` started from, as its first revision."""
    assert analysis.start_from
    adopted = Workspace(explorer).adopt(tree)
    splits = f"{len(adopted.splits)} of {count(len(tree.splits), 'split')}"
    return TreeRevision(
        project_id=analysis.project_id,
        analysis_id=analysis.id,
        revision=1,
        tree=adopted.model_dump(mode="json"),
        undo_to=0,
        change=f"carried {splits} over from “{analysis.start_from.name}”",
    )


def _apply(
    db: Session,
    analysis: Analysis,
    workspace: Workspace,
    old: Saved,
    change: schemas.TreeEdit,
    export: Export,
) -> tuple[Tree, int | None, str]:
    """Return the edited tree, the revision that undoing it leads to, and what was done."""
    tree = old.tree or workspace.start()
    undo_to: int | None = old.revision
    match change:
        case schemas.SplitNode(node=node, split=split):
            new = workspace.split(tree, node, split)
            description = (
                f"split tree node {node} by {listing([f'“{name}”' for name in split.names])}"
            )
        case schemas.ChangeBranch(action="prune", node=node):
            new, description = workspace.prune(tree, node), f"removed the split of tree node {node}"
        case schemas.ChangeBranch(node=node):
            tree.path(node)  # Refuses a node that the tree lacks.
            recipe, title = FinishedTree(revision=old.revision, node=node), "Finish a tree"
            file = export(analysis, recipe, title=title, cells=cells_of(analysis.version))
            new = Tree.model_validate_json(file.read())
            if not (grown := len(new.splits) - len(tree.splits)):
                raise MixatlasError(
                    "No further split of this branch tells the classes apart better than luck. "
                    "Suggested splits may still be worth trying."
                )
            description = f"finished tree node {node} with {count(grown, 'split')}"
        case schemas.RestoreTree(to=revision):
            new = saved(db, analysis, revision).tree or workspace.start()
            description = f"restored the tree of revision {revision}"
        case schemas.UndoTree():
            if old.undo_to is None:
                raise MixatlasError("There is nothing to undo.")
            earlier, _, undo_to = saved(db, analysis, old.undo_to)
            new, description = earlier or workspace.start(), "undid an edit of the tree"
    return new, undo_to, description
