"""A tree in words and figures: its nodes, its rules and its accuracy."""

from dataclasses import replace

import numpy as np
from scipy import stats

from mixatlas.analysis import Analysis
from mixatlas.chance import FALSE_FIGURE
from mixatlas.coding import UNSEEN
from mixatlas.mining.columns import Columns
from mixatlas.mining.splits import Line, Side, Split, Threshold
from mixatlas.mining.views import PlotClass
from mixatlas.records import Record
from mixatlas.stats import wilson
from mixatlas.wording import count, percent


class Branch(Record):
    text: str
    """The condition that leads here."""
    counts: list[int]
    """The training rows of each class."""
    label: str
    """The commonest class, which a leaf predicts."""


class Candidate(Record):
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
    rows: int
    """The rows that it was judged on, as in the tree's accuracy."""
    right: int
    interval_text: str | None
    """A 95% interval for the share that is right. None without held-out rows."""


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
    confusion: list[list[int]]
    """True classes x predicted classes."""
    sentence: str
    basis: str
    """What the figures rest on."""


class TreeSummary(Record):
    target: str
    classes: list[PlotClass]
    nodes: list[TreeNode]
    """Each node comes before its "yes" branch, and that before its "no" branch."""
    rules: list[TreeRule]
    accuracy: TreeAccuracy


def conditions_of(columns: Columns, path: list[tuple[Split, Side]]) -> list[str]:
    """Write a path's conditions, but for those that a later one makes needless."""
    return [
        split.text(columns, side)
        for index, (split, side) in enumerate(path)
        if not any(_implies(columns, later, (split, side)) for later in path[index + 1 :])
    ]


def _implies(columns: Columns, *steps: tuple[Split, Side]) -> bool:
    """Say whether the first answer implies the second, by trying a value of every kind."""
    splits = [split for split, _ in steps]
    if any(isinstance(split, Line) or split.column != splits[0].column for split in splits):
        return False
    column = columns[splits[0].column]
    edges = [split.under for split in splits if isinstance(split, Threshold)]
    values = [-np.inf, *edges] if edges else [UNSEEN, *range(len(column.labels))]
    trial = Columns({column.name: replace(column, numbers=np.array([*values, np.nan]))})
    rows = np.arange(len(values) + 1)
    first, second = (split.passes(trial, rows) == (side == "yes") for split, side in steps)
    return bool(second[first].all())


def range_text(right: int, rows: int, dependence: float) -> str:
    """Write the 95% interval of a share of rows, of which ``dependence`` are worth one."""
    low, high = map(float, wilson(right / rows, max(1, rows / dependence)))
    return f"{percent(low)} to {percent(high)}"


def accuracy_of(
    analysis: Analysis, confusion: np.ndarray, training: float, commonest: int, dependence: float
) -> TreeAccuracy:
    """Sum up a confusion matrix, of which ``dependence`` rows are worth one independent row."""
    rows, held_out = int(confusion.sum()), bool(analysis.unbiased.any())
    accuracy, baseline = np.trace(confusion) / rows, confusion[commonest].sum() / rows
    low, high = map(float, wilson(accuracy, max(1, rows / dependence)))
    judged = f"{count(rows, 'held-out row')} (plausibly {percent(low)} to {percent(high)})"
    basis = "The plots never show the held-out rows, and no split was fitted to them. "
    if not held_out:
        judged = f"its own {count(rows, 'training row')}"
        also = ", which also helped choose the columns" if analysis.selection else ""
        basis = (
            "No rows were held out, so the tree is judged on the rows that it was built from"
            f"{also}. Expect it to do worse on new rows."
        )
    elif analysis.selection:
        basis += "Their class played no part in choosing the columns."
    else:
        basis += "If a person chose the columns by looking at these rows, the figure flatters."
    surely, _ = wilson(accuracy, max(1, rows / dependence), stats.norm.isf(FALSE_FIGURE))
    doubt = " The gap may be chance." if held_out and surely <= baseline < accuracy else ""
    assert analysis.target
    return TreeAccuracy(
        held_out=held_out,
        rows=rows,
        accuracy=accuracy,
        low=low,
        high=high,
        training=training,
        baseline=baseline,
        confusion=confusion.tolist(),
        sentence=f"The tree is right for {percent(accuracy)} of {judged}. Always answering "
        f"“{analysis.target.labels[commonest]}” is right for {percent(baseline)}.{doubt}",
        basis=basis,
    )
