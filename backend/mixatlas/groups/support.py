"""Segments' stabilities and rows' confidences, worked out from the mixture models."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import row_blocks, thread_map
from mixatlas._core.stats import cross_counts
from mixatlas.groups.lens import Groups
from mixatlas.groups.mixtures import Mixtures
from mixatlas.groups.stability import stabilities
from mixatlas.som import FittedMap

_BLOCK_ROWS = 16_384  # Bounds the memory of a probability for every row and group.


@dataclass(frozen=True)
class Support:
    """Relates segments, edited by hand or not, to the mixture that is most like them."""

    groups: Groups
    position: int
    """That mixture's position among the mixtures."""
    ties: np.ndarray
    """Its groups x segments: the share of each group's rows in each segment."""

    @classmethod
    def of(
        cls, groups: Groups, unit_groups: np.ndarray, unit_segments: np.ndarray, hits: np.ndarray
    ) -> Self:
        """``unit_groups`` is mixtures x units, and ``unit_segments`` counts from 0."""
        n_segments = unit_segments.max() + 1
        tables = [
            cross_counts(labels, unit_segments, count, n_segments, hits)
            for labels, count in zip(unit_groups, groups.mixtures.counts, strict=True)
        ]
        best = int(np.argmax([table.max(0).sum() + table.max(1).sum() for table in tables]))
        return cls(groups, best, tables[best] / tables[best].sum(axis=1, keepdims=True).clip(1))

    def stabilities(self) -> np.ndarray:
        """Return each segment's stability, from 0 to 1."""
        return stabilities(self.groups.overlaps[self.position], self.ties).round(3)

    def confidences(self, frame: pd.DataFrame, segments: np.ndarray) -> np.ndarray:
        """Return the probability that each row belongs to its segment, which counts from 0.

        It is the mean over the first fit and the refits, so it falls both near a border and
        where another sample would draw the border elsewhere.
        """
        mixtures, belonging = self._fits
        frame = frame.reindex(columns=self.groups.columns)

        def measure(block: slice) -> np.ndarray:
            probabilities = mixtures.probabilities(self.groups.reducer.read(frame.iloc[block]))
            return (probabilities * belonging[segments[block]]).sum(axis=1) / len(mixtures.counts)

        blocks = thread_map(measure, row_blocks(len(frame), _BLOCK_ROWS))
        return np.concatenate([np.empty(0), *blocks]).round(3)

    @cached_property
    def _fits(self) -> tuple[Mixtures, np.ndarray]:
        """Every fit of this count, and segments x their groups: how far each belongs to each."""
        groups = self.groups
        fits = [each.take([self.position]) for each in (groups.mixtures, *groups.refits)]
        counts, terms = [fit.counts for fit in fits], [fit.terms for fit in fits]
        # A refit's group stands for the first fit's group that it overlaps most.
        ties = np.vstack([self.ties, *self.ties[groups.overlaps[self.position].argmax(axis=2)]])
        belonging = ties / ties.max(axis=1, keepdims=True).clip(1e-9)
        return Mixtures(np.concatenate(counts), np.hstack(terms)), belonging.T.copy()

    def to_state(self) -> State:
        """Return all but the groups, which the map holds."""
        return {"position": self.position, "ties": self.ties}

    @classmethod
    def from_state(cls, state: State, som: FittedMap) -> Self:
        if not isinstance(groups := som.space_.lens, Groups):
            raise ValueError("The map has no groups.")
        return cls(groups, **state)
