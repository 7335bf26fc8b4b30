from typing import Annotated, Literal

from pydantic import Field

from mixatlas._core.records import Record
from mixatlas.mining import ROOT, Range
from mixatlas.mining.splits import Split
from mixatlas.mining.tree_summary import TreeSummary
from mixatlas_server.explorer.schemas import EditedRevision

_NUMBER_LIMIT = 2**31

NodeId = Annotated[int, Field(description="The root is 1. Node n leads to 2n (yes) and 2n + 1.")]
TreeRevisionId = Annotated[
    int | None, Field(ge=0, lt=_NUMBER_LIMIT, description="Of the tree; by default the latest.")
]


class AtNode(Record):
    node: NodeId = ROOT
    revision: TreeRevisionId = None


class PickRequest(AtNode):
    """A row is picked if it meets everything that is given."""

    ranges: list[Range] = Field([], max_length=100)
    units: list[int] | None = None
    classes: list[int] | None = None
    """Indexes into the view's classes."""


class SplitRequest(AtNode):
    split: Split


class TreeRead(TreeSummary):
    revision: int
    """It is 0 until someone edits the tree."""
    can_undo: bool


class SplitNode(Record):
    action: Literal["split"]
    revision: EditedRevision
    node: NodeId
    split: Split
    """It replaces whatever was under the node."""


class ChangeBranch(Record):
    action: Literal["finish", "prune"]
    """Grow the leaves under the node, or make it a leaf."""
    revision: EditedRevision
    node: NodeId


class UndoTree(Record):
    action: Literal["undo"]
    revision: EditedRevision


class RestoreTree(Record):
    action: Literal["restore"]
    revision: EditedRevision
    to: int = Field(ge=0, lt=_NUMBER_LIMIT)
    """An earlier revision; 0 has no splits."""


TreeEdit = Annotated[
    SplitNode | ChangeBranch | UndoTree | RestoreTree, Field(discriminator="action")
]
