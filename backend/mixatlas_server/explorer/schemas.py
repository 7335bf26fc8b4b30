from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from mixatlas._core.records import Record
from mixatlas.figures.cells import Geometry
from mixatlas.groups.verdict import Grouping
from mixatlas.options.analysis import Label
from mixatlas.segments import SegmentProfile
from mixatlas.segments.segmentation import Name, Note
from mixatlas.segments.summary import TargetSummary
from mixatlas_server.web.schemas import Schema

EditedRevision = Annotated[
    int,
    Field(description="The revision that you edited. If a later edit clashes, the answer is 409."),
]


class LayerRead(Record):
    name: str
    label: str


class MapRead(Geometry):
    """What never changes about a map."""

    hits: list[int]
    """The rows in each unit."""
    layers: list[LayerRead]
    """The layers that this map can show."""
    grouping: Grouping
    max_segments: int


class SegmentsRead(Record):
    revision: int
    """Of the saved segments. It is 0 until someone edits the suggested ones."""
    headline: str
    """The answer in one line, as it opens the report and the slides."""
    backing: str
    """A sentence to go under the headline."""
    grouping: str
    """Whether the rows fall into clear groups, with the figures of these segments."""
    units: list[int]
    """The id of each unit's segment."""
    segments: list[SegmentProfile]
    target: TargetSummary | None
    labels: dict[str, str]
    """By column, the short label that people gave it."""


class PositiveChoice(Record):
    positive: str
    """One of the target's classes."""


class RevisionRead(Schema):
    revision: int
    change: str
    author: str | None
    created_at: datetime


class _Edit(Record):
    revision: EditedRevision
    count: int | None = Field(None, ge=1)
    """First cut the map into this many segments, and save that cut too."""


class Recut(_Edit):
    action: Literal["recut"]
    count: int = Field(ge=1)


class RenameSegment(_Edit):
    action: Literal["rename"]
    segment: int
    name: Name
    """An empty name brings the suggested one back."""


class AnnotateSegment(_Edit):
    action: Literal["annotate"]
    segment: int
    note: Note


class LabelColumns(_Edit):
    action: Literal["label"]
    labels: dict[str, Label] = Field(min_length=1)
    """By column, a short label. An empty one removes it, and other columns keep theirs."""


class MergeSegments(_Edit):
    action: Literal["merge"]
    segments: list[int] = Field(min_length=2)
    """The first keeps its id and colour."""


class SplitSegment(_Edit):
    action: Literal["split"]
    units: list[int] = Field(min_length=1)
    """These become a new segment."""


class RestoreSegments(_Edit):
    action: Literal["restore"]
    to: int = Field(ge=0, lt=2**31)
    """An earlier revision; 0 is the suggestion."""


Edit = Annotated[
    Recut
    | RenameSegment
    | AnnotateSegment
    | LabelColumns
    | MergeSegments
    | SplitSegment
    | RestoreSegments,
    Field(discriminator="action"),
]
