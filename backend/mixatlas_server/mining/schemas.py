from typing import Annotated, Literal

from pydantic import Field

from mixatlas.mining import ROOT, Range
from mixatlas.mining.splits import Split
from mixatlas.mining.summary import TreeSummary
from mixatlas.records import Record
from mixatlas_server.web.schemas import Revision

_NUMBER_LIMIT = 2**31


class AtNode(Record):
    node: int = Field(ROOT, ge=ROOT, lt=_NUMBER_LIMIT)
    """The root is 1; node n sends "yes" to 2n and "no" to 2n + 1."""
    revision: int | None = Field(None, ge=0, lt=_NUMBER_LIMIT)
    """Of the tree; by default the latest."""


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
    revision: Revision
    node: int
    split: Split
    """It replaces whatever was under the node."""


class ChangeBranch(Record):
    action: Literal["finish", "prune"]
    """Grow the leaves under the node, or make it a leaf."""
    revision: Revision
    node: int


class UndoTree(Record):
    action: Literal["undo"]
    revision: Revision


class RestoreTree(Record):
    action: Literal["restore"]
    revision: Revision
    to: int = Field(ge=0, lt=_NUMBER_LIMIT)
    """An earlier revision; 0 has no splits."""


TreeEdit = Annotated[
    SplitNode | ChangeBranch | UndoTree | RestoreTree, Field(discriminator="action")
]
