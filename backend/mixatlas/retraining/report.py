"""What a retraining found. The service stores these records as they are."""

from typing import Literal

from pydantic import AliasChoices, Field

from mixatlas._core.records import Record

DEFAULT_TOLERANCE = 0.05

Verdict = Literal["passed", "refused", "undecided"]


class Bin(Record):
    label: str
    before: float
    """The share of the earlier rows."""
    after: float
    """The share of the new rows."""


class Shift(Record):
    """How the new rows differ from the earlier ones in one respect."""

    name: str
    psi: float
    """The population stability index, less what chance alone gives at these numbers of rows."""
    shifted: bool
    """Whether it is both large and beyond chance."""
    bins: list[Bin]
    sentence: str


class ColumnShift(Shift):
    role: Literal["map", "target", "other"]
    """A shift in a column that is neither on the map nor the target raises no alarm."""


class LinkShift(Shift):
    faded: bool = False
    """Whether the map predicts the target under half as well in the new rows, beyond chance."""


class NewValues(Record):
    """Categories of a column that no earlier row had. Of a long table, those in its sample."""

    column: str
    n_values: int
    rows: int
    commonest: list[str]


class Drift(Record):
    """The new rows against those that the current map was made from."""

    drifting: bool
    sentence: str
    rows_before: int
    """How many earlier rows were compared."""
    rows_after: int
    columns: list[ColumnShift]
    """Shifted ones first, then by size."""
    segments: Shift
    """The segments' shares."""
    fit: Shift
    """How far rows lie from their unit. This notices new combinations of usual values."""
    link: LinkShift | None
    """The target within each segment. None without a target."""
    units_before: list[int]
    """The compared rows in each unit of the current map."""
    units_after: list[int]
    new_values: list[NewValues]
    # Stored reports may have it as "clocks".
    time_columns: list[str] = Field([], validation_alias=AliasChoices("time_columns", "clocks"))
    """The dates and counters in which the new rows are merely later."""


class Check(Record):
    """One error, measured for both maps on the same rows."""

    name: str
    current: float
    candidate: float
    change: float
    """The candidate's error over the current map's, less 1."""
    margin: float
    """Half the width of the change's 95% interval."""
    verdict: Verdict


class Gate(Record):
    verdict: Literal[Verdict, "held"]
    sentence: str
    tolerance: float
    new_rows: int
    """Of a long table, an estimate from its sample."""
    test_rows: int
    """The new rows that were kept out of the candidate's training, to judge both maps on."""
    checks: list[Check]
    holds: list[str] = Field(default_factory=list)
    """What the table or the candidate's segments lack. With any of these, the verdict is held."""


class SegmentMoves(Record):
    id: int
    name: str
    colour: str
    rows: int
    """The rows that the current map puts in this segment."""
    moved: dict[int, int]
    """By segment id, those of them that the candidate puts elsewhere."""
    rows_after: int
    new_name: str | None = None
    """Its name on the candidate, where the suggested one was no longer true."""


class Moves(Record):
    """The new version's rows, as placed by the current map and by the candidate."""

    kept: float
    """The share that stays in its segment."""
    segments: list[SegmentMoves]
    sample: int | None = None
    """If the counts are estimates for a long table, the rows of the sample that they come from."""


class Standing(Record):
    """A map on the rows of its own version."""

    mse: float | None
    """In the yardstick's distance. None if the table has lost one of the yardstick's columns."""
    entropy: float | None


class RunReport(Record):
    """What :func:`retrain` found: the gate's verdict, the drift, and how segments changed.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples, retrain
    >>> frame = examples.drink()[:300]
    >>> current = Explorer(analyze(frame[:200], columns=["N1", "N2"], guided=False), frame[:200])
    >>> report = retrain(current, frame).report
    >>> report.gate.new_rows, report.drift.drifting
    (100, False)
    """

    gate: Gate
    drift: Drift
    moves: Moves
    current: Standing
    candidate: Standing
    columns_added: list[str]
    columns_dropped: list[str]


class SegmentSize(Record):
    id: int
    name: str
    colour: str
    size: int


class Flow(Record):
    """The subjects that were in one segment before, and are in one after."""

    before: int | None
    """None for those who came."""
    after: int | None
    """None for those who left."""
    size: int


class Movement(Record):
    """How the subjects went from one scoring's segments to the next one's."""

    key: str
    stayed: int
    moved: int
    came: int
    left: int
    without_key: int
    """The later rows whose key is missing. They are not counted elsewhere."""
    before: list[SegmentSize]
    after: list[SegmentSize]
    flows: list[Flow]
    """The cells of the from-to table that are not empty."""
