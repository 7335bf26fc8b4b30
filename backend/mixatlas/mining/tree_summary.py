"""A tree in words and figures: its nodes, its rules and its accuracy."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from mixatlas._core.chance import FALSE_FIGURE
from mixatlas._core.ranking import RocArea, gains_curve, roc_area
from mixatlas._core.records import Record
from mixatlas._core.stats import cross_counts, effective_size, wilson
from mixatlas._core.wording import count, percent
from mixatlas.analysis import Analysis
from mixatlas.data.coding import UNSEEN
from mixatlas.data.target import Target
from mixatlas.mining.axes import TreeColumns
from mixatlas.mining.splits import Line, Side, Split, Threshold
from mixatlas.mining.views import PlotClass

_LOPSIDED = 2 / 3
_QUOTED_DEPTH = 0.2


class Branch(Record):
    text: str
    """The condition that leads here."""
    counts: list[int]
    """The training rows of each class."""
    shares: list[float]
    """Each class's share of them, by weight if rows have weights."""
    label: str
    """The commonest class, which a leaf predicts."""


class SplitEffect(Record):
    """What a split would do to a node's training rows."""

    split: Split
    yes: Branch
    no: Branch
    separation: float
    """The share of the class's entropy that it removes."""


class TreeNode(Branch):
    id: int
    depth: int
    split: Split | None


class TreeRule(Record):
    leaf: int
    conditions: list[str]
    """All of them hold for the leaf's rows, and for no others."""
    label: str
    shares: dict[str, float]
    """The probability of each class, which scored rows get. It comes from the training rows."""
    rows: int
    """The rows that it was judged on, as in the tree's accuracy."""
    right: int
    accuracy: float | None
    """The share of them that is right, by weight if rows have weights. None without any."""
    interval_text: str | None
    """A 95% interval for the share that is right. None without held-out rows."""
    rate: float | None
    """The share of the judged rows that have the tree's ``positive`` class. None without any."""
    rate_interval_text: str | None


class TreeAccuracy(Record):
    held_out: bool
    """False if no rows were held out: the figures are then of the training rows, and flatter."""
    rows: int
    accuracy: float
    low: float
    high: float
    """With ``low``, a 95% interval."""
    training: float
    """The accuracy on the training rows."""
    baseline: float
    """The accuracy of always answering the commonest training class."""
    area: RocArea | None
    """How well the leaves' probabilities rank the ``positive`` class. None if no judged row has
    it, or all have."""
    is_lopsided: bool
    """Whether one class has over two thirds of the rows. Accuracy then says little, since a tree
    with no split scores well, so ``sentence`` leaves it out."""
    confusion: list[list[int]]
    """True classes x predicted classes."""
    sentence: str
    basis: str
    """What the figures rest on."""


class TreeSummary(Record):
    target: str
    positive: str
    """The class of interest, or the top fifth of a number."""
    classes: list[PlotClass]
    nodes: list[TreeNode]
    """Each node comes before its "yes" branch, and that before its "no" branch."""
    rules: list[TreeRule]
    accuracy: TreeAccuracy


def conditions_of(columns: TreeColumns, path: list[tuple[Split, Side]]) -> list[str]:
    """Write a path's conditions, but for those that a later one makes needless."""
    return [
        split.text(columns, side)
        for index, (split, side) in enumerate(path)
        if not any(_implies(columns, later, (split, side)) for later in path[index + 1 :])
    ]


def _implies(columns: TreeColumns, *steps: tuple[Split, Side]) -> bool:
    """Say whether the first answer implies the second, by trying a value of every kind."""
    splits = [split for split, _ in steps]
    if any(isinstance(split, Line) or split.column != splits[0].column for split in splits):
        return False
    column = columns[splits[0].column]
    edges = [split.under for split in splits if isinstance(split, Threshold)]
    values = [-np.inf, *edges] if edges else [UNSEEN, *range(len(column.labels))]
    trial = TreeColumns({column.name: replace(column, numbers=np.array([*values, np.nan]))})
    rows = np.arange(len(values) + 1)
    first, second = (split.passes(trial, rows) == (side == "yes") for split, side in steps)
    return bool(second[first].all())


@dataclass(frozen=True)
class Judged:
    """The rows that a tree is judged on: those held out or, failing any, its training rows."""

    target: Target
    """The target of these rows alone."""
    held_out: bool
    dependence: float
    """The design effect: how many rows are worth one independent row."""

    @property
    def weights(self) -> np.ndarray:
        given = self.target.weights
        return np.ones(len(self.target.codes)) if given is None else given

    @property
    def positive(self) -> int:
        """The code of the class of interest, or of a number's top fifth."""
        labels, positive = self.target.labels, self.target.positive
        return len(labels) - 1 if positive is None else labels.index(positive)

    def take(self, rows: np.ndarray) -> "Judged":
        return replace(self, target=self.target.take(rows))

    def share(self, codes: np.ndarray | int) -> float | None:
        """Return the share of the rows whose class is one given for all, or for each."""
        hits = self.target.codes == codes
        return float(np.average(hits, weights=self.weights)) if len(hits) else None

    def interval(self, share: float, z: float = 1.96) -> tuple[float, float]:
        low, high = wilson(share, max(1, effective_size(self.weights) / self.dependence), z)
        return float(low), float(high)

    def interval_text(self, code: int) -> str | None:
        """Write the 95% interval of a class's share. There is none for training rows."""
        if (share := self.share(code)) is None or not self.held_out:
            return None
        return " to ".join(map(percent, self.interval(share)))


def accuracy_of(
    analysis: Analysis,
    judged: Judged,
    predicted: np.ndarray,
    chances: np.ndarray,
    training: float,
    commonest: int,
) -> TreeAccuracy:
    """Sum up each judged row's predicted class, and its chance of the class of interest."""
    target, held_out, weights = judged.target, judged.held_out, judged.weights
    accuracy, baseline = judged.share(predicted) or 0, judged.share(commonest) or 0
    low, high = judged.interval(accuracy)
    cases, n_classes = target.codes == judged.positive, len(target.labels)
    area = roc_area(chances, cases, weights, target.subject_codes)
    rows = count(len(cases), "held-out row" if held_out else "training row")

    if area and baseline > _LOPSIDED:
        reached = gains_curve(chances, cases, weights, np.array([_QUOTED_DEPTH]))[0]
        sentence = (
            f"Of {rows}, the {percent(_QUOTED_DEPTH)} that the tree finds likeliest to be "
            f"“{target.labels[judged.positive]}” hold {percent(reached)} of those that are. "
            f"Its ROC area is {area.text if held_out else f'{area.value:.2f}'}; guessing gives 0.5."
        )
    else:
        among = f"{rows} (plausibly {percent(low)} to {percent(high)})"
        among = among if held_out else f"its own {rows}"
        surely, _ = judged.interval(accuracy, stats.norm.isf(FALSE_FIGURE))
        doubt = " The gap may be chance." if held_out and surely <= baseline < accuracy else ""
        sentence = (
            f"The tree is right for {percent(accuracy)} of {among}. Always answering "
            f"“{target.labels[commonest]}” is right for {percent(baseline)}.{doubt}"
        )
    sampled = f" It is built and judged in {sample_words(analysis)}." if analysis.is_long else ""
    return TreeAccuracy(
        held_out=held_out,
        rows=len(cases),
        accuracy=accuracy,
        low=low,
        high=high,
        training=training,
        baseline=baseline,
        area=area,
        is_lopsided=bool(area and baseline > _LOPSIDED),
        confusion=cross_counts(target.codes, predicted, n_classes, n_classes).tolist(),
        sentence=sentence,
        basis=_basis(analysis, held_out) + sampled,
    )


def sample_words(analysis: Analysis) -> str:
    return f"a random {len(analysis.units):,} of the table’s {count(analysis.n_rows, 'row')}"


def _basis(analysis: Analysis, held_out: bool) -> str:
    if not held_out:
        also = ", which also helped choose the columns" if analysis.selection else ""
        return (
            "No rows were held out, so the tree is judged on the rows that it was built from"
            f"{also}. Expect it to do worse on new rows."
        )
    basis = "The plots never show the held-out rows, and no split was fitted to them. "
    if analysis.selection:
        return basis + "Their class played no part in choosing the columns."
    return basis + "If a person chose the columns by looking at these rows, the figure flatters."
