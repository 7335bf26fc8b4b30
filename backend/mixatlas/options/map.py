"""How a map is trained."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mixatlas._core.records import Record

MAX_UNITS = 10_000
LARGEST_DEFAULT = 500
SPREAD_ROOM = 3
"""A spread factor is there to decide the size, so it may grow a map this many times larger."""

# Each name is a module of mixatlas.hierarchy.distances.
Categories = Literal["profile", "dcul", "cofc", "dilca", "onehot"]
Linkage = Literal["average", "complete", "single", "ward"]
Trainer = Literal["batch", "online"]
LatticeKind = Literal["hex", "rect"]
Scaling = Literal["auto", "range", "standard", "none"]


class ValueGroup(Record):
    """A named group of a column's values, or of smaller groups."""

    name: str
    members: list["str | ValueGroup"]


ExpertHierarchy = list[list[str]] | list[ValueGroup]
"""Rows of value, group, supergroup and so on; or nested groups."""

_Side = Annotated[int, Field(ge=1)]


class MapOptions(Record):
    """The settings of a map."""

    categories: Categories = "profile"
    """How the distance between two values of a category is learned. cofc needs a target."""
    linkage: Linkage = "average"
    """How values are joined into a hierarchy."""
    hierarchies: dict[str, ExpertHierarchy] | None = None
    """Hierarchies given by an expert, by column: rows of value, group, supergroup."""
    scaling: Scaling = "auto"
    """How columns are made comparable. auto resists outliers; range is the paper's."""
    weights: dict[str, Annotated[float, Field(ge=0, le=1000)]] | None = None
    """A factor on each named column's distances. The others have 1; 0 leaves a column out."""
    trainer: Trainer = "batch"
    """batch is fast; online is the published rule, one row at a time."""
    lattice: LatticeKind = "hex"
    """Hexagonal or rectangular units."""
    shape: tuple[_Side, _Side] | None = None
    """Rows and columns of a fixed map. Without it the map grows."""
    max_units: int | None = Field(None, ge=2, le=MAX_UNITS)
    """The size at which a growing map stops. By default it follows the number of rows."""
    spread_factor: float | None = Field(None, gt=0, lt=1)
    """Stop growing earlier, once no unit holds much error. Lower values give smaller maps."""
    epochs: int = Field(30, ge=1, le=1000)
    """Rounds of training at the full size. Early rounds see a sample of the rows."""
    radius: float | None = Field(None, ge=0.1, le=10)
    """The neighbourhood's last width: wider is smoother. By default it follows the map's size."""

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.shape is None:
            return self
        if self.spread_factor is not None:
            raise ValueError("spread_factor is for a growing map, so it cannot be given with shape")
        n_units, limit = self.shape[0] * self.shape[1], self.max_units or MAX_UNITS
        if not 2 <= n_units <= limit:
            raise ValueError(f"a map needs 2 to {limit:,} units, and this shape has {n_units:,}")
        return self
