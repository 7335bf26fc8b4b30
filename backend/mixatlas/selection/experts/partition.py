"""What the consistency and entropy filters share: rows split into cells by their bins."""

from typing import ClassVar

import numpy as np

from mixatlas._core.compute import kernel
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.experts.base import Expert


class PartitionFilter(Expert):
    """Scores the share of the classes' impurity that the cells of a subset remove."""

    by_entropy: ClassVar[bool]

    def __init__(self, sample: ExpertSample, smooth: bool = False) -> None:
        super().__init__(sample, smooth)
        self._table = np.zeros((sample.bins.max() + 1, sample.n_classes))
        # A row's cell is the sum of its bins times random multipliers, so a column can be taken out
        # again by subtraction.
        self._multipliers = np.random.default_rng(0).integers(2**63, size=(sample.n_columns, 1))
        self._no_split = np.zeros((1, sample.n_rows), np.int16)
        self._whole = max(self._impurity(self._no_split[0], self._no_split)[0], 1e-12)

    def toggled(self, subset: list[int], columns: np.ndarray) -> np.ndarray:
        terms = self.sample.bins[subset] * self._multipliers[subset]
        cells = terms.sum(axis=0)
        impurity = self._impurity(cells, self.sample.bins[columns])
        # Toggling a column that is in the subset drops it, which merges cells instead of splitting
        # them.
        for position, member in zip(*np.nonzero(columns[:, None] == subset), strict=True):
            impurity[position] = self._impurity(cells - terms[member], self._no_split)[0]
        return 1 - impurity / self._whole

    def _impurity(self, cells: np.ndarray, bins: np.ndarray) -> np.ndarray:
        """Return the impurity left when each row of ``bins`` in turn splits the cells."""
        out = np.zeros(len(bins))
        _add_impurity(
            cells.astype(np.int64),
            np.argsort(cells),
            bins,
            self.sample.classes,
            self.sample.weights,
            self.by_entropy,
            self._table,
            np.zeros((len(self._table), 2)),
            out,
        )
        return out


@kernel
def _add_impurity(
    cells: np.ndarray,
    order: np.ndarray,
    bins: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    by_entropy: bool,
    table: np.ndarray,
    margins: np.ndarray,
    out: np.ndarray,
) -> None:
    """``table`` (bins by classes) and ``margins`` (total and majority) come and go as zeros."""
    start, mixed = 0, False
    for stop in range(1, len(order) + 1):
        if stop < len(order) and cells[order[stop]] == cells[order[start]]:
            mixed |= classes[order[stop]] != classes[order[start]]
            continue
        for b in range(len(bins) if mixed else 0):
            for position in range(start, stop):
                row = order[position]
                value, c = bins[b, row], classes[row]
                table[value, c] += weights[row]
                margins[value, 0] += weights[row]
                margins[value, 1] = max(margins[value, 1], table[value, c])
            for position in range(start, stop):
                row = order[position]
                value, c = bins[b, row], classes[row]
                mass, total = table[value, c], margins[value, 0]
                if 0 < mass < total:
                    wrong = 1 - margins[value, 1] / total
                    out[b] += mass * (np.log(total / mass) if by_entropy else wrong)
                table[value, c] = 0
            for position in range(start, stop):
                margins[bins[b, order[position]], 0] = margins[bins[b, order[position]], 1] = 0
        start, mixed = stop, False
