"""What the overview and the pies share: a disc on each unit, over the distances."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mixatlas._core.wording import count
from mixatlas.data.colours import class_colours
from mixatlas.figures.cells import LARGE_MAP, Trace, discs, fill, roundness
from mixatlas.figures.layers import distances
from mixatlas.figures.layers.base import Drawing, LayerOptions
from mixatlas.figures.shading import Key
from mixatlas.segments import Explorer
from mixatlas.segments.outcomes import Outcomes

UNKNOWN = "#ffffff"

_SMALLEST, _LARGEST = 0.1, 0.44


@dataclass(frozen=True)
class Spots:
    """The classes that colour a map's discs."""

    explorer: Explorer
    outcomes: Outcomes
    basis: str
    unknown: str
    """The legend of a unit in which no row that counts has a class."""

    @classmethod
    def of(cls, explorer: Explorer, options: LayerOptions) -> Self:
        outcomes, every = explorer.outcomes, explorer.totals.labelled
        assert outcomes
        assert every
        if outcomes.rows.any() and not options.in_sample:
            basis = f"Colours come from {count(outcomes.rows.sum(), 'held-out row')}."
            return cls(explorer, outcomes, basis, "no held-out row")
        basis = (
            "Colours come from the rows that shaped the map, "
            "so classes look better separated than they are, even by chance."
        )
        return cls(explorer, every, basis, "not known")

    @cached_property
    def colours(self) -> list[str]:
        return class_colours(self.outcomes.target)

    def drawing(self, marks: list[Trace], shown: Iterable[int], caption: str) -> Drawing:
        """Add the discs whose class is unknown, the legend of the classes ``shown``, and labels."""
        explorer, target = self.explorer, self.outcomes.target
        keys = [Key(label=target.labels[code], colour=self.colours[code]) for code in shown]
        unknown = (explorer.hits > 0) & (self.outcomes.rows == 0)
        if unknown.any():
            marks = [*marks, spots(explorer, unknown, UNKNOWN, rim="#8a93a3")]
            keys.append(Key(label=self.unknown, colour=UNKNOWN))
        counts = self.outcomes.counts
        commonest = np.argsort(-counts, axis=1, kind="stable")[:, :3].tolist()
        labels = [
            ", ".join(f"{target.labels[code]}: {own[code]:,}" for code in codes if own[code])
            for codes, own in zip(commonest, counts.tolist(), strict=True)
        ]
        changes = {"legend": keys, "labels": labels}
        shading = distances.shading(explorer).model_copy(update=changes)
        return Drawing(shading, f"{distances.CAPTION} {caption} {self.basis}", marks, target.name)


def radii(weights: np.ndarray) -> np.ndarray:
    """Let area follow the rows' weight, up to a cap, so that no crowded unit shrinks the rest."""
    full = np.quantile(weights[weights > 0], 0.98)
    return np.clip(_LARGEST * np.sqrt(weights / full), _SMALLEST, _LARGEST)


def spots(explorer: Explorer, units: np.ndarray, colour: str, rim: str | None = "#ffffff") -> Trace:
    """Return discs on a mask of units."""
    centres, sizes = explorer.som.positions_[units], radii(explorer.unit_weights)[units]
    rim = rim if len(units) <= LARGE_MAP else None
    return fill(discs(centres, sizes, roundness(len(units))), colour, rim)
