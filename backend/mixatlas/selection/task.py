"""Every selection method takes a Task and returns an Outcome."""

from dataclasses import dataclass, field

import numpy as np

from mixatlas._core.progress import Progress
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.report import Standing


@dataclass(frozen=True)
class Task:
    """A choice to make. The sample's pinned columns come first, then the most relevant."""

    sample: ExpertSample
    evidence: np.ndarray
    """For each column, a z-score from a test of its independence from the class."""
    n_pinned: int
    max_features: int
    experts: list[str]
    rng: np.random.Generator
    progress: Progress

    @property
    def pinned(self) -> list[int]:
        return list(range(self.n_pinned))


@dataclass(frozen=True)
class Ballot:
    """One expert's vote."""

    expert: str
    subset: list[int]
    shares: dict[int, float]
    """By column, the share of the expert's searches that chose it."""
    weight: float
    ers: float
    """Expert relevance score: the share of its subset that lies in the consensus."""
    held_out_accuracy: float | None = None
    held_out_probability: float | None = None


@dataclass(frozen=True)
class Outcome:
    """The chosen columns, best first, and the vote behind them."""

    chosen: list[int]
    n_searched: int
    """How many columns passed screening."""
    ballots: list[Ballot] = field(default_factory=list)
    preferences: dict[int, float] = field(default_factory=dict)
    conflicts: list[int] = field(default_factory=list)
    """Columns that tied at the cut, under the published vote."""
    exceptions: dict[int, Standing] = field(default_factory=dict)
    """Columns that are in or out for another reason than their preference."""
