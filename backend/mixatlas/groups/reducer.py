"""From a table's cells to the few numbers and the codes that mixtures are fitted to."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.linear import project
from mixatlas.data.tally import Rows, tally
from mixatlas.groups.embedding import principal_axes, without_missing_values
from mixatlas.groups.informative import InformativeColumns
from mixatlas.groups.kmeans import k_means
from mixatlas.som.search import Codebook
from mixatlas.som.space import Axis, Space

_COMPONENTS = 16  # A Gaussian's cost grows with the square of this number.
_TYPICAL_ROWS = 64  # The model file holds them all, and each row with a gap is compared with them.
_FEWEST_MEMBERS = 4  # A mean of fewer rows could reveal one of them in the model file.
_FARTHEST = 1e6  # In standard deviations. The square of an unscaled outlier must not overflow.


@dataclass(frozen=True)
class Reducer:
    """Codes the informative columns, fills in unknown numbers and keeps their main components."""

    space: Space
    means: np.ndarray
    shares: np.ndarray
    """Some typical rows, as the means and the shares of values of small clusters."""
    centres: np.ndarray
    basis: np.ndarray
    """Numeric columns x components."""

    @classmethod
    def of(
        cls, informative: InformativeColumns, points: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """Fit to the first rows of ``informative``, which lie at ``points``."""
        rows, centres = informative.filled[: len(points)], informative.embedding.centres
        count = min(_TYPICAL_ROWS, len(points) // _FEWEST_MEMBERS)
        sums = tally(rows, k_means(points, count, 1, rng), count)
        typical = replace(sums, cells=sums.cells[sums.sizes >= _FEWEST_MEMBERS])
        means, shares = typical.means(), typical.counts / typical.sizes[:, None]
        basis = np.zeros((0, 0), np.float32)
        if len(centres):
            factors = informative.factors[: len(centres)]
            basis = factors[:, None] * principal_axes(rows.numbers * factors, _COMPONENTS, rng)
            basis /= np.sqrt((rows.numbers @ basis).var(axis=0).mean()) or 1
        return cls(informative.space, means.astype("f4"), shares.astype("f4"), centres, basis)

    def read(self, frame: pd.DataFrame) -> Rows:
        """Reduce a table's rows."""
        return self.reduce(without_missing_values(self.space, self.space.encode(frame)))

    def reduce(self, rows: Rows) -> Rows:
        """Reduce coded rows. An unknown number is taken from the nearest typical row."""
        numbers, unknown = rows.numbers, np.isnan(rows.numbers)
        if unknown.any():
            gappy = np.flatnonzero(unknown.any(axis=1))
            typical = self.means[self._typical.search(self.space.placeable(rows[gappy])).units]
            numbers = numbers.copy()
            numbers[gappy] = np.where(unknown[gappy], typical, numbers[gappy])
        components = project(numbers, self.centres, self.basis).clip(-_FARTHEST, _FARTHEST)
        return Rows(components, rows.codes, rows.starts)

    @cached_property
    def _typical(self) -> Codebook:
        return self.space.codebook(self.means, self.shares)

    def to_state(self) -> State:
        arrays = {name: getattr(self, name) for name in ("means", "shares", "centres", "basis")}
        return {"axes": [axis.model_dump(mode="json") for axis in self.space.axes], **arrays}

    @classmethod
    def from_state(cls, state: State) -> Self:
        arrays = dict(state)
        return cls(Space([Axis(**axis) for axis in arrays.pop("axes")]), **arrays)
