"""Options of column selection."""

from typing import Literal

from pydantic import Field

from mixatlas._core.records import Record

# Each name is a module of mixatlas.selection.experts. Listing it here registers it.
ExpertName = Literal["consistency", "entropy", "distance", "lda", "qda", "knn"]
Voting = Literal["stable", "paper"]
Selector = Literal["consensus", "lvf", "stepclass"]


class SelectionOptions(Record):
    """How the columns of a map are chosen."""

    max_features: int = Field(20, ge=1, le=200)
    """The most columns to choose, pinned ones included."""
    selector: Selector = "consensus"
    """The experts' consensus, or a baseline to compare it with: LVF or stepclass."""
    voting: Voting = "stable"
    """`stable` weighs the experts by held-out accuracy; `paper` is the published rule."""
    experts: list[ExpertName] | None = Field(None, min_length=1)
    """The experts that vote; all by default. Name one to use it alone."""
    pinned: list[str] = Field(default_factory=list)
    """Columns that are always chosen."""
    excluded: list[str] = Field(default_factory=list)
    """Columns that are never chosen."""
    groups: str | None = None
    """A column, such as a site or a batch, whose rows are held out together. It is not chosen."""
