"""What layers take and give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from mixatlas._core.records import Record
from mixatlas.figures.cells import Trace
from mixatlas.figures.shading import Shading
from mixatlas.segments import Explorer


class LayerOptions(Record):
    column: str | None = None
    """The column of the plane layer; by default the first on the map."""
    value: str | None = None
    """Show the share of this category of the column, or of this class of the target; or only
    the pocket with this number."""
    in_sample: bool = False
    """Colour spots and pies by all rows, not only held-out ones. This overstates the fit."""
    compact: bool = False
    """Put the legend below the map instead of beside it, for a narrow space."""


@dataclass(frozen=True)
class Drawing:
    shading: Shading
    caption: str
    """How to read it, in plain text."""
    marks: list[Trace] = field(default_factory=list)
    """Drawn over the cells."""
    keys_title: str = ""
    labels: list[Trace] = field(default_factory=list)
    """Drawn over everything."""


class Layer(NamedTuple):
    label: str
    draw: Callable[[Explorer, LayerOptions], Drawing]
    needs_target: bool = False
