"""The rows, their weight and their target, by unit."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mixatlas._core.archive import State
from mixatlas.analysis import Analysis
from mixatlas.segments.outcomes import Outcomes


@dataclass(frozen=True)
class Totals:
    hits: np.ndarray
    weights: np.ndarray
    """What the rows weigh; without row weights, ``hits``."""
    held_out: Outcomes | None
    """The target of the held-out rows. None without a target."""
    labelled: Outcomes | None
    """The target of all rows."""

    @classmethod
    def of(cls, analysis: Analysis, dependence: float) -> Self:
        """Add up an analysis that holds all of its table's rows."""
        target, units, n_units = analysis.target, analysis.units, analysis.som.n_units_
        return cls(
            np.bincount(units, minlength=n_units),
            analysis.unit_weights(),
            Outcomes.of(target, analysis.unbiased, units, n_units, dependence) if target else None,
            Outcomes.of(target, target.known, units, n_units, 1) if target else None,
        )

    def about(self, positive: str | None) -> Self:
        """Return the same with another class of interest; None keeps the present one."""
        held_out, labelled = (
            own and replace(own, target=own.target.about(positive))
            for own in (self.held_out, self.labelled)
        )
        return replace(self, held_out=held_out, labelled=labelled)

    def to_state(self) -> State:
        outcomes = {"held_out": self.held_out, "labelled": self.labelled}
        return vars(self) | {name: own and own.to_state() for name, own in outcomes.items()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        held_out, labelled = (
            state[name] and Outcomes.from_state(state[name]) for name in ("held_out", "labelled")
        )
        return cls(state["hits"], state["weights"], held_out, labelled)
