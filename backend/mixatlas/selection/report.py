"""What a selection and its assessment tell the user. Accuracies are shares from 0 to 1."""

from typing import Literal, Self

from pydantic import Field

from mixatlas._core.records import Record

Standing = Literal["pinned", "elected", "informative", "needed", "outvoted", "copy", "noise"]
Method = Literal["stable", "paper", "lvf", "stepclass", "structure", "all"]


class Criteria(Record):
    """The paper's four criteria for a wrapper's subset, cross-validated on the rows searched."""

    correctness: float
    """The share of rows classified rightly."""
    accuracy: float
    """How near the class probabilities lie to the true class: 1 is perfect, 0 an even guess."""
    separation: float
    """How near they lie to the predicted class, on the same scale."""
    confidence: float
    """The mean probability of the predicted class."""


class ExpertReport(Record):
    """What one expert chose."""

    name: str
    label: str
    kind: Literal["filter", "wrapper"]
    columns: list[str]
    """Its subset. Under stable voting, the columns that it chose most often."""
    score: float
    """Its own measure of that subset; not comparable between experts."""
    criteria: Criteria | None
    """Wrappers only."""
    ers: float
    """Expert relevance score: the share of its columns that lie in the consensus."""
    weight: float
    """Its share of the vote."""
    held_out_accuracy: float | None
    """Balanced accuracy of its subsets on rows that it did not search. Stable voting only."""
    held_out_probability: float | None
    """The mean probability that they gave those rows' true class. This sets the weight."""


class Substitute(Record):
    """A column that says much the same as another."""

    name: str
    similarity: float
    """From 0 to 1: absolute correlation, the correlation ratio or Cramér's V."""


class PoolColumn(Record):
    """A column that was chosen or voted for."""

    name: str
    preference: float
    votes: dict[str, float]
    """By expert's name, the share of its searches that chose the column. Zeros are left out."""
    chosen: bool
    pinned: bool
    standing: Standing
    """Why it is in or out. Stable voting makes four exceptions to the order of preference. While
    there is room, it keeps an `informative` column, which is clearly related to the target, and
    one that is `needed` by a boosted model. It
    drops a `copy` of a chosen column, and `noise`, which shows no link with the target."""
    conflict: bool
    """Whether it tied with others at the cut, so that ERS had to decide."""
    substitutes: list[Substitute]
    """For a chosen column, the closest others, chosen or not."""


class CurvePoint(Record):
    """Balanced accuracy with the first few columns.

    The columns were ranked on these same rows, so the level is optimistic: read the shape.
    """

    n_columns: int
    column: str
    """The column that this point adds."""
    accuracy: float


class ColumnWarning(Record):
    """A column that would win for the wrong reason."""

    column: str
    reason: Literal["leak", "identifier"]
    set_aside: bool
    """Whether it was kept out of the selection. Pinning a column keeps it in."""
    message: str


class SelectionReport(Record):
    """The chosen columns and the reasons. Its size does not grow with the table.

    Examples
    --------
    >>> from mixatlas import ConsensusSelector, examples
    >>> report = ConsensusSelector().fit(examples.subscribers().head(500), "left").report_
    >>> [(warning.column, warning.reason) for warning in report.warnings]
    [('subscriber id', 'identifier')]
    """

    method: Method
    """With no target: `all` if every usable column fitted, and `structure` otherwise."""
    columns: list[str]
    """The chosen columns: pinned ones, then the best first."""
    summary: str
    """What was done, in plain words."""
    n_columns: int
    """How many columns could have been chosen."""
    n_searched: int
    """How many of them passed screening."""
    n_rows: int
    """How many rows were used; a sample of a long table."""
    experts: list[ExpertReport] = Field(default_factory=list)
    pool: list[PoolColumn] = Field(default_factory=list)
    """The chosen columns in order, then the runners-up by preference."""
    cut: float | None = None
    """The lowest preference that was elected, where some column was outvoted."""
    curve: list[CurvePoint] = Field(default_factory=list)
    warnings: list[ColumnWarning] = Field(default_factory=list)


class Interval(Record):
    """A 95% interval."""

    low: float
    high: float


class Performance(Record):
    """How well one way of predicting did on rows that it had not seen."""

    accuracy: float
    accuracy_interval: Interval
    balanced_accuracy: float
    """The mean over classes of the share of its rows classified rightly."""
    balanced_accuracy_interval: Interval


class ColumnFrequency(Record):
    """How often a column was chosen when the selection was repeated."""

    name: str
    share: float


class Assessment(Performance):
    """The accuracy of nearest neighbours on columns that were selected anew in each fold."""

    all_columns: Performance
    """The same classifier with no selection."""
    majority: Performance
    """Always guessing the commonest class. Its balanced accuracy is chance."""
    found_signal: bool
    """Whether the chosen columns clearly beat chance."""
    verdict: str
    """The finding, in plain words."""
    frequencies: list[ColumnFrequency]
    """The columns that any fold chose, and those of the map, in falling order."""
    stability: float
    """The share of one fold's columns that another fold chose too, on average."""
    n_folds: int
    n_rows: int
    """How many rows were tested."""

    def listing(self, columns: list[str]) -> Self:
        """Return the assessment with a frequency of 0 for those of ``columns`` that it lacks."""
        chosen = {column.name for column in self.frequencies}
        never = [ColumnFrequency(name=name, share=0) for name in columns if name not in chosen]
        return self.model_copy(update={"frequencies": [*self.frequencies, *never]})
