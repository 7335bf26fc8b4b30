"""The groups that were found in a table, as a function of a row and as a lens for a map."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import row_blocks
from mixatlas.groups.mixtures import Mixtures
from mixatlas.groups.reducer import Reducer
from mixatlas.groups.verdict import Grouping

_BLOCK_ROWS = 2048  # Bounds the memory of a score for every row and group.


@dataclass(frozen=True)
class Groups:
    """A mixture for each of several counts of groups, and its refits to resamples of the rows.

    As a lens, it gives one point to all the rows that share their groups. A map's units then
    stay within groups, so that segments made of whole units lose little.
    """

    kind: ClassVar[str] = "groups"

    reducer: Reducer
    mixtures: Mixtures
    refits: list[Mixtures]
    overlaps: list[np.ndarray]
    """For each mixture, refits x their groups x its groups: the rows in both."""
    places: np.ndarray
    """Groups x dimensions, for the mixtures that shape the map. A row lies at its groups' sum."""
    shaping: list[int]
    """The positions of those mixtures."""
    variances: np.ndarray
    grouping: Grouping

    @property
    def columns(self) -> list[str]:
        return self.reducer.space.columns

    def labels(self, frame: pd.DataFrame) -> np.ndarray:
        """Return rows x mixtures: each row's likeliest group."""
        return self._labels(self.mixtures, frame)

    def project(self, frame: pd.DataFrame) -> np.ndarray:
        labels = self._labels(self._shaping, frame) + self._shaping.bounds[:-1]
        points = np.zeros((len(frame), len(self.variances)), np.float32)
        for groups in labels.T:
            points += self.places.take(groups, axis=0)
        return points

    def _labels(self, mixtures: Mixtures, frame: pd.DataFrame) -> np.ndarray:
        rows = self.reducer.read(frame)
        labels = np.empty((len(rows), len(mixtures.counts)), np.int16)
        for block in row_blocks(len(rows), _BLOCK_ROWS):
            labels[block] = mixtures.labels(rows[block])
        return labels

    @cached_property
    def _shaping(self) -> Mixtures:
        return self.mixtures.take(self.shaping)

    def to_state(self) -> State:
        return {
            "reducer": self.reducer.to_state(),
            "counts": self.mixtures.counts,
            "terms": [mixtures.terms for mixtures in (self.mixtures, *self.refits)],
            "overlaps": self.overlaps,
            "places": self.places,
            "shaping": self.shaping,
            "variances": self.variances,
            "grouping": self.grouping.model_dump(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        mixtures, *refits = (Mixtures(state["counts"], terms) for terms in state["terms"])
        return cls(
            reducer=Reducer.from_state(state["reducer"]),
            mixtures=mixtures,
            refits=refits,
            overlaps=state["overlaps"],
            places=state["places"],
            shaping=state["shaping"],
            variances=state["variances"],
            grouping=Grouping(**state["grouping"]),
        )
