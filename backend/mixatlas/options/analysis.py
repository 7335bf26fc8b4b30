"""Options of the whole analysis."""

from numbers import Real
from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from mixatlas.data.kinds import TargetKind
from mixatlas.options.map import MapOptions
from mixatlas.options.selection import SelectionOptions

DEFAULT_HOLDOUT = 0.3
MAX_SEGMENTS = 100

Label = Annotated[str, StringConstraints(max_length=40)]


class AnalysisOptions(MapOptions, SelectionOptions):
    """Everything that decides an analysis, besides the table."""

    target: str | None = None
    """The column to explain. Without one, the map is unsupervised."""
    target_kind: TargetKind = "auto"
    """Under auto, whole numbers are classes if there are at most 12, or if they look like codes."""
    positive: str | None = None
    """The class of interest, which cards and reports are about. By default a yes, an event such
    as churn, or else the rarer class."""
    key: str | None = None
    """A column that names each row's subject, such as a customer. A subject's rows are held out
    together, and the column is not mapped. By default a repeating identifier is looked for."""
    row_weights: str | None = None
    """A column that says how much each row counts, such as a survey weight. It weights training,
    shares, rates and tests, and is not mapped. A missing weight counts as 0."""
    columns: list[str] | None = Field(None, min_length=1)
    """Map exactly these columns, instead of letting the experts choose."""
    n_segments: int | None = Field(None, ge=1, le=MAX_SEGMENTS)
    """How many segments to start with. By default a number is suggested."""
    labels: dict[str, Label] | None = None
    """By column, a short label to use for it in segments' names, tables and slides."""
    guided: bool | None = None
    """Lay the map out around a model: by default of the target, or else of the rows' groups.
    Off gives the papers' plain map, cut by Ward's method. On needs a target."""
    holdout: float = Field(DEFAULT_HOLDOUT, ge=0, le=0.5)
    """The share of rows whose target is hidden from the map, and backs every claim about it."""
    sample_size: int | None = Field(None, ge=100)
    """Learn from a random sample of about this many rows; all are then placed and counted. By
    default a stored table of over a million rows gives 500,000, and any other is used whole."""
    random_state: int = Field(0, ge=0, lt=2**32)
    """One seed gives one result."""

    @field_validator("positive", mode="before")
    @classmethod
    def _as_label(cls, value: object) -> object:
        """Let 1 and True name the classes that are written so."""
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return str(value) if isinstance(value, Real) else value
